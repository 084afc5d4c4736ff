#include "demo/trial.h"

#include <stdio.h>

#include "base/status.h"
#include "demo/demo.h"

void un_trial_set(un_trial *trial, const char *name, const char *value) {
    size_t used = 0;
    while (trial->settings[used].name) used++;
    trial->settings[used].name = name, trial->settings[used].value = value;
}

static un_status open_sources(un_trial *trial, double rate, un_error *err) {
    for (size_t i = 0; i < UN_TRIAL_SOURCES && trial->sources[i].samples; i++) {
        const un_trial_source *given = &trial->sources[i];
        UN_TRY(un_array_source(&trial->opened[i], given->samples, given->frames, given->channels,
                               rate, err));
        trial->opened[i]->layout.is_audio = rate >= UN_DEMO_SOUND_RATE;
        UN_TRY(given->option ? un_task_set_source(trial->task, given->option, trial->opened[i], err)
                             : un_task_add_input(trial->task, trial->opened[i], err));
    }
    return UN_OK;
}

static un_status open_sink(un_trial *trial, const un_job *job, un_error *err) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++) {
        if (row->letter != 'o' || row->type != UN_OPT_SINK) continue;
        UN_TRY(un_array_sink(&trial->sink, err));
        return un_task_set_sink(trial->task, row->name, trial->sink, err);
    }
    return UN_OK;
}

static un_status set_count(un_task *task, const char *name, uint32_t value, un_error *err) {
    char text[16];
    snprintf(text, sizeof text, "%u", value);
    return un_task_set(task, name, text, err);
}

un_status un_trial_run(un_trial *trial, double rate, uint32_t threads, uint32_t seed,
                       un_error *err) {
    const un_job *job = un_job_find(trial->job);
    UN_TRY(un_task_create(&trial->task, job, err));
    UN_TRY(set_count(trial->task, "threads", threads, err));
    UN_TRY(set_count(trial->task, "seed", seed, err));
    for (size_t i = 0; i < UN_TRIAL_SETTINGS && trial->settings[i].name; i++)
        UN_TRY(un_task_set(trial->task, trial->settings[i].name, trial->settings[i].value, err));
    UN_TRY(open_sources(trial, rate, err));
    UN_TRY(open_sink(trial, job, err));
    if (trial->reported) UN_TRY(un_report_create(&trial->report, trial->task, NULL, err));
    UN_TRY(un_task_run(trial->task, err));
    size_t frames;
    uint32_t channels;
    if (trial->sink) trial->output = un_array_sink_samples(trial->sink, &frames, &channels);
    return UN_OK;
}

void un_trial_close(un_trial *trial) {
    un_task_destroy(trial->task);
    un_report_destroy(trial->report);
    for (size_t i = 0; i < UN_TRIAL_SOURCES; i++)
        if (trial->opened[i]) trial->opened[i]->close(trial->opened[i]);
    if (trial->sink) trial->sink->close(trial->sink);
}
