/* The two published experiments with ADALINE. In both, the signal peaks at 1, and uniform white
 * noise reaches the primary unfiltered and the reference alone. */
#include <math.h>

#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"
#include "numeric/score.h"

static const double LAST_HALF = 0.5;

typedef struct {
    double *primary, *reference;
} scene;

static un_status make_scene(un_demo *demo, double noise_peak, double gain, scene *s,
                            un_error *err) {
    double **rows = un_demo_rows(demo, 2);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    *s = (scene){rows[0], rows[1]};
    un_scale_to_peak(demo->signal, demo->count, 1);
    un_make_uniform(s->reference, demo->count, noise_peak, demo->seed);
    un_demo_mix(demo, s->primary, demo->signal, gain, s->reference);
    return UN_OK;
}

static un_trial default_plan(const un_demo *demo, const scene *s) {
    return (un_trial){
        .job = "cancel",
        .sources = {un_demo_mono(demo, s->primary), un_demo_mono(demo, s->reference)}};
}

/* A `step` of NULL asks for the weights to be solved directly. */
static un_trial textbook_plan(const un_demo *demo, const scene *s, const char *step) {
    un_trial plan = default_plan(demo, s);
    un_trial_set(&plan, "method", step ? "adaline" : "wiener");
    un_trial_set(&plan, "taps", "5");
    un_trial_set(&plan, "bias", "true");
    if (step) un_trial_set(&plan, "step", step);
    return plan;
}

/* When the error first comes within 3 dB of its level in the last half. */
static double settling_ms(const un_demo *demo, const double *estimate) {
    enum { BLOCK = 16 };
    size_t half = demo->count / 2, at = 0;
    double settled = sqrt(2) * un_score(demo->signal + half, estimate + half, half, 0).error_rms;
    while (at < half && un_score(demo->signal + at, estimate + at, BLOCK, 0).error_rms > settled)
        at += BLOCK;
    return 1000 * (double)at / demo->rate;
}

static void add_headings(un_demo *demo, const scene *s) {
    un_demo_row(demo, "method\tsettles in (ms)\tSNR (dB)\tin the last half");
    un_demo_row(demo, "none\t-\t%.1f\t%.1f", un_demo_snr_db(demo, s->primary, 0),
                un_demo_snr_db(demo, s->primary, LAST_HALF));
}

/* Adds the row. A filter that diverges is a finding, not a failure: its output is NULL. */
static un_status try_filter(un_demo *demo, const char *name, const un_trial *plan, bool learns,
                            const un_trial **done, un_error *err) {
    un_status status = un_demo_try(demo, plan, done, err);
    const double *output = (*done)->output;
    if (status == UN_EDIVERGED) un_demo_row(demo, "%s\tnever\tdiverges\tdiverges", name);
    if (status != UN_OK) return status == UN_EDIVERGED ? UN_OK : status;
    un_demo_row(demo, "%s\t%s\t%.1f\t%.1f", name,
                learns ? un_page_format(&demo->page, "%.0f", settling_ms(demo, output)) : "-",
                un_demo_snr_db(demo, output, 0), un_demo_snr_db(demo, output, LAST_HALF));
    return UN_OK;
}

enum { STEPS = 6, SONG_TRIALS };
/* The published steps, then one past the limit of stability. */
static const char *const steps[STEPS] = {"0.001", "0.003", "0.01", "0.1", "0.3", "0.5"};
static const un_key song_keys[SONG_TRIALS] = {
    {"step 0.001", UN_BEFORE, UN_CURVE}, {"step 0.003", UN_THIRD, UN_CURVE},
    {"step 0.01", UN_FOURTH, UN_CURVE},  {"step 0.1", UN_GREY, UN_CURVE},
    {"step 0.3", UN_SIXTH, UN_CURVE},    {"step 0.5", UN_SEVENTH, UN_CURVE},
    {"default", UN_AFTER, UN_CURVE}};

static un_status run_song(un_demo *demo, double gain, scene *s, const un_trial **trials,
                          un_error *err) {
    UN_TRY(make_scene(demo, 1, gain, s, err));
    add_headings(demo, s);
    for (size_t i = 0; i < SONG_TRIALS; i++) {
        un_trial plan = i < STEPS ? textbook_plan(demo, s, steps[i]) : default_plan(demo, s);
        if (i < STEPS) un_trial_set(&plan, "random-start", "true");
        plan.reported = i == 0;
        UN_TRY(try_filter(demo, song_keys[i].name, &plan, i < STEPS, &trials[i], err));
    }
    un_demo_table(demo, un_page_format(&demo->page, "Music plus %g times the noise", gain));
    return UN_OK;
}

/* Names the smallest step that does harm on the quiet noise, and the smallest that diverges. */
static void warn_of_steps(un_demo *demo, const scene *quiet, const un_trial **trials) {
    double unfiltered = un_demo_snr_db(demo, quiet->primary, LAST_HALF);
    size_t i = 0;
    while (i < STEPS && trials[i]->output &&
           un_demo_snr_db(demo, trials[i]->output, LAST_HALF) >= unfiltered)
        i++;
    if (i < STEPS && trials[i]->output)
        un_say(&demo->task->verdict, "On the quiet noise, step %s is already worse than no filter.",
               steps[i]);
    while (i < STEPS && trials[i]->output) i++;
    if (i < STEPS)
        un_say(&demo->task->verdict, "Step %s diverges: its weights grow without end.", steps[i]);
}

un_status un_demo_song(un_demo *demo, un_error *err) {
    const double quiet_gain = 0.1, loud_gain = 0.9;
    scene quiet_scene, loud_scene;
    const un_trial *quiet[SONG_TRIALS], *loud[SONG_TRIALS];
    UN_TRY(run_song(demo, quiet_gain, &quiet_scene, quiet, err));
    UN_TRY(run_song(demo, loud_gain, &loud_scene, loud, err));
    un_verdict *verdict = &demo->task->verdict;
    un_say(verdict, "ADALINE on a song: a larger step learns sooner, but leaves more error.");
    un_say(verdict,
           "It has 5 taps, a bias and random starting weights. The default needs no step.");
    warn_of_steps(demo, &quiet_scene, quiet);

    const un_demo_sound sounds[] = {{"noisy", "Music plus 0.9 times the noise", loud_scene.primary},
                                    {"step-0.001", "ADALINE, step 0.001", loud[0]->output},
                                    {"step-0.1", "ADALINE, step 0.1", loud[3]->output},
                                    {"cleaned", "The default", loud[STEPS]->output},
                                    {"clean", "The music alone", demo->signal}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_plot_errors(demo, "Speed against error, at 0.9 times the noise", song_keys, loud,
                        SONG_TRIALS);
    un_demo_show(demo, loud[0], "The report of cancel --method adaline --step 0.001", true);
    return UN_OK;
}

un_status un_demo_telephone(un_demo *demo, un_error *err) {
    enum { PLAIN, DECAYING, SOLVED, SMOOTHED, OURS, TRIALS };
    static const un_key keys[TRIALS] = {{"ADALINE", UN_BEFORE, UN_CURVE},
                                        {"decaying step", UN_THIRD, UN_CURVE},
                                        {"solved directly", UN_FOURTH, UN_CURVE},
                                        {"ADALINE + low-pass", UN_GREY, UN_CURVE},
                                        {"default", UN_AFTER, UN_CURVE}};
    scene s;
    UN_TRY(make_scene(demo, 2, 1, &s, err));
    un_trial plans[TRIALS] = {[PLAIN] = textbook_plan(demo, &s, "0.001"),
                              [DECAYING] = textbook_plan(demo, &s, "0.02"),
                              [SOLVED] = textbook_plan(demo, &s, NULL),
                              [SMOOTHED] = textbook_plan(demo, &s, "0.001"),
                              [OURS] = default_plan(demo, &s)};
    plans[PLAIN].reported = true;
    un_trial_set(&plans[DECAYING], "step-decay", "100");
    un_trial_set(&plans[SMOOTHED], "lowpass", "3400");
    const un_trial *trials[TRIALS];
    add_headings(demo, &s);
    for (size_t i = 0; i < TRIALS; i++)
        UN_TRY(
            try_filter(demo, keys[i].name, &plans[i], i != SOLVED && i != OURS, &trials[i], err));
    un_demo_table(demo, "Speech under noise of twice its peak");
    if (!trials[PLAIN]->output) return UN_EDIVERGED; /* With the filter's own message. */

    un_say(&demo->task->verdict,
           "ADALINE on telephone speech: %.1f dB once it has converged (published: 21 dB).",
           un_demo_snr_db(demo, trials[PLAIN]->output, LAST_HALF));
    un_say(&demo->task->verdict,
           "It has 5 taps, a bias and a step of 0.001. The low-pass is at 3400 Hz.");
    const un_demo_sound sounds[] = {
        {"noisy", "Speech and noise", s.primary},
        {"adaline", "ADALINE", trials[PLAIN]->output},
        {"decaying", "With a decaying step", trials[DECAYING]->output},
        {"solved", "Solved directly", trials[SOLVED]->output},
        {"lowpass", "ADALINE, then the low-pass", trials[SMOOTHED]->output},
        {"cleaned", "The default", trials[OURS]->output},
        {"clean", "The speech alone", demo->signal}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_plot_errors(demo, "Error over time", keys, trials, TRIALS);
    un_demo_show(demo, trials[PLAIN], "The report of cancel --method adaline", true);
    return UN_OK;
}
