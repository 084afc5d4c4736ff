/* Two talkers, mixed and then bent by sensors that saturate: FastICA, and the refiner after it. */
#include <math.h>

#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"
#include "numeric/level.h"
#include "numeric/score.h"

enum { TALKERS = 2 };
static const double mixing[TALKERS][TALKERS] = {{1, 0.6}, {-0.5, 0.9}};
static const double SATURATION = 4 * UN_DEMO_LEVEL, TRAINED_SHARE = 0.3;

typedef struct {
    double *rows[TALKERS];
} pair;

static size_t trained_frames(const un_demo *demo) {
    return (size_t)(TRAINED_SHARE * (double)demo->count);
}

static un_scores held_out_scores(const un_demo *demo, const double *clean, const double *estimate) {
    size_t from = trained_frames(demo);
    return un_score(clean + from, estimate + from, demo->count - from, demo->rate);
}

/* Parts interleaved samples, and puts them in the talkers' order. */
static un_status match(un_demo *demo, const pair *truth, const double *samples, pair *out,
                       un_error *err) {
    double **rows = un_demo_rows(demo, TALKERS), likeness[TALKERS] = {0};
    if (!rows) return UN_OUT_OF_MEMORY(err);
    for (size_t k = 0; k < TALKERS; k++) {
        for (size_t n = 0; n < demo->count; n++) rows[k][n] = samples[n * TALKERS + k];
        for (size_t t = 0; t < TALKERS; t++)
            likeness[t != k] +=
                fabs(un_score(truth->rows[t], rows[k], trained_frames(demo), 0).correlation);
    }
    bool swapped = likeness[1] > likeness[0];
    *out = (pair){{rows[swapped], rows[!swapped]}};
    return UN_OK;
}

/* Adds a row of means over both talkers, and gives their SNR. */
static un_status judge(un_demo *demo, const char *name, const pair *truth, const double *samples,
                       pair *result, double *snr_db, un_error *err) {
    UN_TRY(match(demo, truth, samples, result, err));
    double correlation = 0, amplitude_error = 0;
    *snr_db = 0;
    for (size_t t = 0; t < TALKERS; t++) {
        un_scores scores = held_out_scores(demo, truth->rows[t], result->rows[t]);
        correlation += fabs(scores.correlation) / TALKERS;
        amplitude_error += fabs(scores.amplitude_ratio - 1) / TALKERS;
        *snr_db += scores.snr_db / TALKERS;
    }
    un_demo_row(demo, "%s\t%.5f\t%.2f\t%.1f", name, correlation, 100 * amplitude_error, *snr_db);
    return UN_OK;
}

enum { FASTICA, OURS, TRAINING, REFINED, STEPS };
enum { MIXED = TRAINING }; /* Training has no output, so the sensors' takes its place. */
typedef struct {
    const un_trial *trials[STEPS];
    pair results[STEPS];
    double snr_db[STEPS];
} outcome;

static un_status run_methods(un_demo *demo, const double *sensors, const double *targets,
                             const un_trial **trials, un_error *err) {
    un_trial separate = {.job = "separate",
                         .sources = {{sensors, demo->count, TALKERS, NULL}},
                         .settings = {{"sources", "2"}, {"method", "fastica"}},
                         .reported = true};
    UN_TRY(un_demo_try(demo, &separate, &trials[FASTICA], err));
    separate.settings[1].name = NULL;
    separate.reported = false;
    UN_TRY(un_demo_try(demo, &separate, &trials[OURS], err));
    un_trial_source estimates = {trials[FASTICA]->output, demo->count, TALKERS, NULL};
    un_trial train = {.job = "refine train",
                      .sources = {estimates, {targets, trained_frames(demo), TALKERS, NULL}},
                      .settings = {{"output", "wanted"}},
                      .reported = true};
    UN_TRY(un_demo_try(demo, &train, &trials[TRAINING], err));
    un_trial apply = {.job = "refine apply",
                      .sources = {estimates},
                      .settings = {{"model", un_task_document(trials[TRAINING]->task, "output")}}};
    return un_demo_try(demo, &apply, &trials[REFINED], err);
}

static un_status run_scene(un_demo *demo, const pair *truth, bool saturates, outcome *out,
                           un_error *err) {
    double **both = un_pool_rows(&demo->page.pool, 2, TALKERS * demo->count);
    if (!both) return UN_OUT_OF_MEMORY(err);
    double *sensors = both[0], *targets = both[1];
    for (size_t n = 0; n < demo->count; n++) {
        for (size_t k = 0; k < TALKERS; k++) {
            double heard = 0;
            for (size_t t = 0; t < TALKERS; t++)
                heard += mixing[k][t] / mixing[0][t] * truth->rows[t][n];
            sensors[n * TALKERS + k] = saturates ? SATURATION * tanh(heard / SATURATION) : heard;
            targets[n * TALKERS + k] = truth->rows[k][n];
        }
    }
    UN_TRY(run_methods(demo, sensors, targets, out->trials, err));
    static const struct {
        const char *name;
        int step;
    } rows[] = {
        {"none", MIXED}, {"FastICA", FASTICA}, {"FastICA + refiner", REFINED}, {"default", OURS}};
    un_demo_row(demo, "method\tcorrelation\tamplitude error (%%)\tSNR (dB)");
    for (size_t r = 0; r < UN_COUNT(rows); r++) {
        int step = rows[r].step;
        UN_TRY(judge(demo, rows[r].name, truth, step == MIXED ? sensors : out->trials[step]->output,
                     &out->results[step], &out->snr_db[step], err));
    }
    un_demo_table(demo, saturates ? "Sensors that saturate" : "Linear sensors");
    return UN_OK;
}

static void remove_mean(double *samples, size_t count) {
    double mean = un_measure_level(samples, count, un_isa_best()).mean;
    for (size_t n = 0; n < count; n++) samples[n] -= mean;
}

un_status un_demo_separation(un_demo *demo, un_error *err) {
    double **second = un_demo_rows(demo, 1);
    if (!second) return UN_OUT_OF_MEMORY(err);
    pair truth = {{demo->signal, second[0]}}; /* Each talker as the first sensor would hear them. */
    un_make_voice(truth.rows[1], demo->count, demo->rate, demo->seed + 1ULL);
    un_scale_to_rms(truth.rows[1], demo->count, mixing[0][1] * UN_DEMO_LEVEL);
    for (size_t t = 0; t < TALKERS; t++) remove_mean(truth.rows[t], demo->count);
    outcome linear, bent;
    UN_TRY(run_scene(demo, &truth, false, &linear, err));
    UN_TRY(run_scene(demo, &truth, true, &bent, err));

    un_verdict *verdict = &demo->task->verdict;
    un_say(verdict,
           "Two talkers through sensors that saturate: FastICA reaches %.1f dB, and the "
           "refiner %.1f dB.",
           bent.snr_db[FASTICA], bent.snr_db[REFINED]);
    un_say(verdict,
           "The refiner is shown the true talkers for the first %.3g s. Every figure comes "
           "from the rest.",
           (double)trained_frames(demo) / demo->rate);
    const un_demo_sound sounds[] = {
        {"mixed", "A sensor that saturates", bent.results[MIXED].rows[0]},
        {"fastica-1", "FastICA: talker 1", bent.results[FASTICA].rows[0]},
        {"fastica-2", "FastICA: talker 2", bent.results[FASTICA].rows[1]},
        {"refined-1", "Refined: talker 1", bent.results[REFINED].rows[0]},
        {"refined-2", "Refined: talker 2", bent.results[REFINED].rows[1]},
        {"clean-1", "Talker 1 alone", truth.rows[0]},
        {"clean-2", "Talker 2 alone", truth.rows[1]}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_show(demo, bent.trials[FASTICA], "The report of separate --method fastica", true);
    un_demo_show(demo, bent.trials[TRAINING], "The report of refine train", false);
    return UN_OK;
}
