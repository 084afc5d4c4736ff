/* The life of an experiment: its signal, its trials, its end. */
#include "demo/demo.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"
#include "demo/signals.h"
#include "jobs/feed.h"
#include "numeric/level.h"
#include "numeric/score.h"

typedef struct {
    const char *name;
    un_experiment_fn *run;
    void (*make)(double *out, size_t count, double rate, uint64_t seed); /* Or NULL for zeros. */
    double rate, seconds;
} experiment;

static const experiment experiments[] = {
    {"room", un_demo_room, un_make_voice, 16000, 10},
    {"song", un_demo_song, un_make_music, 16000, 10},
    {"telephone", un_demo_telephone, un_make_voice, 8000, 10},
    {"whistle", un_demo_whistle, un_make_voice, 8000, 10},
    {"projective", un_demo_projective, NULL, 100, 5},
    {"separation", un_demo_separation, un_make_voice, 8000, 10},
    {"anc", un_demo_anc, un_make_engine, 8000, 8},
};

enum { MOST_SAMPLES = 240000 }; /* Of a user's signal, so that a demo stays short. */
static const double FASTEST_RATE = 96000, SHORTEST_SECONDS = 2.5;

static un_status check_signal(const un_demo *demo, const experiment *chosen, const char *name,
                              un_error *err) {
    bool is_sound = chosen->rate >= UN_DEMO_SOUND_RATE;
    if (is_sound && !(demo->rate >= UN_DEMO_SOUND_RATE && demo->rate <= FASTEST_RATE))
        return UN_FAIL(err, UN_EDATA, "%s is at %g Hz; this demo needs sound at %d to %g Hz", name,
                       demo->rate, UN_DEMO_SOUND_RATE, FASTEST_RATE);
    double needed = is_sound ? SHORTEST_SECONDS * demo->rate : chosen->seconds * chosen->rate;
    if ((double)demo->count < needed)
        return UN_FAIL(err, UN_EDATA, "%s has %zu samples; this demo needs %.0f", name, demo->count,
                       needed);
    un_level level = un_measure_level(demo->signal, demo->count, demo->task->machine.isa);
    if (level.count < demo->count || !(level.deviation > 0))
        return UN_FAIL(err, UN_EDATA, "%s %s in the %zu samples that this demo takes", name,
                       level.count < demo->count ? "has gaps" : "is silent", demo->count);
    for (size_t n = 0; n < demo->count; n++)
        demo->signal[n] = (demo->signal[n] - level.mean) / level.deviation;
    return UN_OK;
}

/* The start of the first channel that was chosen. Sound is cut by time, a series by count. */
static un_status read_signal(un_demo *demo, const experiment *chosen, un_error *err) {
    un_feed feed;
    UN_TRY(un_feed_open(&feed, demo->task, err));
    bool is_sound = chosen->rate >= UN_DEMO_SOUND_RATE;
    if (is_sound) UN_TRY(un_feed_require_rate(&feed, err));
    if (feed.rate > 0) demo->rate = feed.rate;
    size_t most =
        (size_t)fmin(chosen->seconds * (is_sound ? demo->rate : chosen->rate), MOST_SAMPLES);
    double **rows = un_pool_take(&demo->page.pool, feed.rows, sizeof *rows);
    double **room = un_pool_rows(&demo->page.pool, 2, most);
    if (!rows || !room) return UN_OUT_OF_MEMORY(err);
    for (uint32_t r = 0; r < feed.rows; r++) rows[r] = room[r > 0]; /* The others are not kept. */
    UN_TRY(un_feed_read(&feed, rows, 0, most, &demo->count, err));
    demo->signal = room[0];
    return check_signal(demo, chosen, feed.primary->name, err);
}

static un_status make_signal(un_demo *demo, const experiment *chosen, un_error *err) {
    demo->count = (size_t)(chosen->seconds * chosen->rate);
    demo->signal = un_pool_take(&demo->page.pool, demo->count, sizeof *demo->signal);
    if (!demo->signal) return UN_OUT_OF_MEMORY(err);
    if (chosen->make) chosen->make(demo->signal, demo->count, demo->rate, demo->seed);
    return UN_OK;
}

static un_status find_experiment(const char *name, const experiment **found, un_error *err) {
    char names[128] = "";
    for (*found = experiments; *found < experiments + UN_COUNT(experiments); ++*found) {
        if (strcasecmp((*found)->name, name) == 0) return UN_OK;
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", (*found)->name);
    }
    return UN_FAIL(err, UN_EINVAL, "there is no demo \"%s\"; use one of %s", name, names);
}

un_status un_demo_run(un_demo *demo, un_task *task, const char *name, un_error *err) {
    *demo = (un_demo){.task = task, .seed = task->common.seed, .is_built_in = !task->input_count};
    const experiment *chosen;
    UN_TRY(find_experiment(name, &chosen, err));
    demo->name = chosen->name;
    demo->rate = chosen->rate;
    un_fact(&task->verdict, "demo", cJSON_CreateString(demo->name));
    un_fact(&task->verdict, "tables", cJSON_CreateArray());
    UN_TRY(demo->is_built_in ? make_signal(demo, chosen, err) : read_signal(demo, chosen, err));
    un_scale_to_rms(demo->signal, demo->count, UN_DEMO_LEVEL);
    UN_TRY(chosen->run(demo, err));
    const char *title = un_page_format(&demo->page, "unnoise demo %s", demo->name);
    UN_TRY(un_page_close(&demo->page, title, un_task_verdict(task), err));
    if (demo->tables.failed) return UN_OUT_OF_MEMORY(err);
    un_text_append(&task->verdict.words, "%s", demo->tables.data);
    return UN_OK;
}

void un_demo_free(un_demo *demo) {
    for (size_t i = 0; i < demo->trial_count; i++) un_trial_close(&demo->trials[i]);
    un_text_free(&demo->tables);
    un_page_free(&demo->page);
}

double **un_demo_rows(un_demo *demo, size_t rows) {
    return un_pool_rows(&demo->page.pool, rows, demo->count);
}

void un_demo_mix(const un_demo *demo, double *out, const double *a, double gain, const double *b) {
    for (size_t n = 0; n < demo->count; n++) out[n] = a[n] + gain * b[n];
}

un_trial_source un_demo_mono(const un_demo *demo, const double *samples) {
    return (un_trial_source){.samples = samples, .frames = demo->count, .channels = 1};
}

un_status un_demo_try(un_demo *demo, const un_trial *plan, const un_trial **done, un_error *err) {
    UN_TRY(un_check_stop(&demo->task->machine, err));
    un_trial *trial = &demo->trials[demo->trial_count++];
    *trial = *plan;
    *done = trial;
    return un_trial_run(trial, demo->rate, demo->task->machine.threads, demo->seed, err);
}

double un_demo_snr_db(const un_demo *demo, const double *estimate, double from) {
    size_t start = (size_t)(from * (double)demo->count);
    double snr = un_snr_db(demo->signal + start, estimate + start, demo->count - start);
    return round(10 * snr) / 10 + 0.0; /* Adding 0 turns -0 into 0. */
}
