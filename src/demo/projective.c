/* The two tables of Przybyla's paper on projective filtering (2014): a sine and a triangle of 5 Hz,
 * sampled at 100 Hz, in white noise. The paper does not give their length. */
#include <math.h>

#include "base/common.h"
#include "demo/demo.h"
#include "demo/signals.h"
#include "numeric/score.h"

enum { REPEATS = 21, LEVELS = 3, RANKS = 3, VARIANTS = 4, PERIOD = 20 };
enum { DEFAULT = RANKS * VARIANTS, METHODS }; /* The published ones, then ours. */
static const double AGREEMENT = 0.1;

static const double level_db[LEVELS] = {10, 5, 0};
static const char *const ranks[RANKS] = {"1", "2", "5"};
static const char *const norms[] = {"l1", "l2"}, *const combinations[] = {"median", "mean"};

/* For each level: ranks 1, 2 and 5, each as L1 median, L1 mean, L2 median, L2 mean. */
typedef const double figures[LEVELS][DEFAULT];
static figures published_sine = {
    {5.71, 5.59, 6.51, 6.45, 4.35, 4.43, 7.33, 7.29, 3.59, 3.57, 6.64, 6.55},
    {5.67, 5.56, 6.48, 6.41, 4.30, 4.39, 7.31, 7.27, 3.82, 3.77, 6.82, 6.76},
    {5.65, 5.54, 6.47, 6.40, 4.30, 4.38, 7.34, 7.29, 3.75, 3.71, 6.59, 6.50}};
static figures published_triangle = {
    {6.91, 6.74, 8.32, 8.15, 4.99, 5.11, 7.85, 7.62, 3.56, 3.65, 6.10, 5.96},
    {4.77, 4.79, 4.98, 4.98, 4.15, 4.26, 4.82, 4.78, 3.26, 3.28, 4.10, 4.04},
    {4.50, 4.53, 4.42, 4.35, 4.09, 4.18, 4.10, 3.98, 3.25, 3.26, 2.98, 2.91}};

typedef struct {
    const un_demo *demo;
    const char *title;
    const double *clean;
    figures *published; /* Or NULL. */
    double **noisy;     /* For each level and repeat. */
    double factors[LEVELS * REPEATS][METHODS];
} series;

static un_trial plan_for(const un_demo *demo, const double *noisy, size_t method) {
    if (method == DEFAULT)
        return (un_trial){.job = "project", .sources = {un_demo_mono(demo, noisy)}};
    return (un_trial){.job = "project",
                      .sources = {un_demo_mono(demo, noisy)},
                      .settings = {{"embedding", "51"},
                                   {"neighbours", "51"},
                                   {"rank", ranks[method / VARIANTS]},
                                   {"norm", norms[method / 2 % 2]},
                                   {"combine", combinations[method % 2]}}};
}

static un_status run_one(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker;
    series *s = context;
    const un_demo *demo = s->demo;
    size_t draw = index / METHODS, method = index % METHODS;
    un_trial trial = plan_for(demo, s->noisy[draw], method);
    un_status status = un_trial_run(&trial, demo->rate, 1, demo->seed, err);
    if (status == UN_OK) {
        un_scores before = un_score(s->clean, s->noisy[draw], demo->count, 0);
        un_scores after = un_score(s->clean, trial.output, demo->count, 0);
        s->factors[draw][method] = un_noise_reduction_factor(&before, &after);
    }
    un_trial_close(&trial);
    return status;
}

static un_status measure(un_demo *demo, series *s, un_error *err) {
    s->noisy = un_demo_rows(demo, LEVELS * REPEATS);
    if (!s->noisy) return UN_OUT_OF_MEMORY(err);
    for (size_t draw = 0; draw < LEVELS * REPEATS; draw++) {
        double gain = UN_DEMO_LEVEL * pow(10, -level_db[draw / REPEATS] / 20);
        un_make_white(s->noisy[draw], demo->count, (uint64_t)demo->seed * LEVELS * REPEATS + draw);
        un_demo_mix(demo, s->noisy[draw], s->clean, gain, s->noisy[draw]);
    }
    return un_parallel(&demo->task->machine, LEVELS * REPEATS * METHODS, run_one, s, err);
}

static double mean_factor(const series *s, size_t level, size_t method) {
    double sum = 0;
    for (size_t r = 0; r < REPEATS; r++) sum += s->factors[level * REPEATS + r][method];
    return sum / REPEATS;
}

static bool agrees(const series *s, size_t level, size_t method) {
    return s->published &&
           fabs(mean_factor(s, level, method) / (*s->published)[level][method] - 1) <= AGREEMENT;
}

static const char *cell(un_demo *demo, const series *s, size_t level, size_t method) {
    double ours = mean_factor(s, level, method);
    if (!s->published) return un_page_format(&demo->page, "%.2f", ours);
    return un_page_format(&demo->page, "%s%.2f (%.2f)", agrees(s, level, method) ? "*" : "", ours,
                          (*s->published)[level][method]);
}

static void tabulate(un_demo *demo, const series *s) {
    un_demo_row(demo, "SNR\trank\tL1 median\tL1 mean\tL2 median\tL2 mean\tdefault");
    for (size_t level = 0; level < LEVELS; level++)
        for (size_t first = 0; first < DEFAULT; first += VARIANTS)
            un_demo_row(demo, "%g dB\t%s\t%s\t%s\t%s\t%s\t%.2f", level_db[level],
                        ranks[first / VARIANTS], cell(demo, s, level, first),
                        cell(demo, s, level, first + 1), cell(demo, s, level, first + 2),
                        cell(demo, s, level, first + 3), mean_factor(s, level, DEFAULT));
    un_demo_table(demo, s->title);
}

static void tell(un_demo *demo, const series *all, size_t count) {
    un_verdict *verdict = &demo->task->verdict;
    int agreeing = 0, wins = 0;
    for (const series *s = all; s < all + count; s++) {
        for (size_t level = 0; level < LEVELS; level++) {
            double best = 0;
            for (size_t method = 0; method < DEFAULT; method++) {
                agreeing += agrees(s, level, method);
                best = fmax(best, mean_factor(s, level, method));
            }
            wins += mean_factor(s, level, DEFAULT) > best;
        }
    }
    un_say(verdict,
           "Projective filtering: the default beats the best published setting, as run "
           "here, in %d of %zu cases.",
           wins, count * LEVELS);
    un_say(verdict, "Each figure is a noise reduction factor, the mean of %d runs on %zu samples.",
           REPEATS, demo->count);
    if (!all->published) return;
    un_say(verdict, "The paper's are in brackets; %d of its %zu are met within 10%% (*).", agreeing,
           count * LEVELS * DEFAULT);
    un_fact(verdict, "cells_reproduced", cJSON_CreateNumber(agreeing));
}

static un_status show_example(un_demo *demo, const series *s, un_error *err) {
    const double *noisy = s->noisy[REPEATS]; /* The first at the middle level. */
    const un_trial *published, *ours;
    un_trial plan = plan_for(demo, noisy, DEFAULT);
    plan.reported = true;
    UN_TRY(un_demo_try(demo, &plan, &ours, err));
    plan = plan_for(demo, noisy, 2 * VARIANTS - 1); /* Rank 2, L2, mean. */
    UN_TRY(un_demo_try(demo, &plan, &published, err));
    const un_demo_sound sounds[] = {{"noisy", "Noisy", noisy},
                                    {"published", "As published", published->output},
                                    {"cleaned", "The default", ours->output},
                                    {"clean", "Clean", s->clean}};
    un_demo_play(demo, sounds, UN_COUNT(sounds));
    un_demo_show(demo, ours, "The report of project, on one run at 5 dB", true);
    return UN_OK;
}

un_status un_demo_projective(un_demo *demo, un_error *err) {
    double **waves = un_demo_rows(demo, 2);
    if (!waves) return UN_OUT_OF_MEMORY(err);
    for (size_t n = 0; n < demo->count; n++) {
        double phase = (double)(n % PERIOD) / PERIOD;
        waves[0][n] = sin(2 * UN_PI * phase);
        waves[1][n] = 1 - 4 * fabs(phase - 0.5);
    }
    for (int w = 0; w < 2; w++) un_scale_to_rms(waves[w], demo->count, UN_DEMO_LEVEL);
    series all[] = {
        {.demo = demo, .title = "Sine", .clean = waves[0], .published = &published_sine},
        {.demo = demo, .title = "Triangle", .clean = waves[1], .published = &published_triangle}};
    size_t count = demo->is_built_in ? UN_COUNT(all) : 1;
    if (!demo->is_built_in)
        all[0] = (series){.demo = demo, .title = "Your signal", .clean = demo->signal};
    for (size_t i = 0; i < count; i++) {
        UN_TRY(measure(demo, &all[i], err));
        UN_TRY(un_task_progress(demo->task, ((double)i + 1) / (double)count, NAN, err));
        tabulate(demo, &all[i]);
    }
    tell(demo, all, count);
    return show_example(demo, &all[count - 1], err);
}
