/* One run of a job on arrays, as any program would run it through the library. */
#ifndef UN_DEMO_TRIAL_H
#define UN_DEMO_TRIAL_H

#include "unnoise/report.h"

enum { UN_TRIAL_SOURCES = 4, UN_TRIAL_SETTINGS = 10 };

typedef struct {
    const double *samples; /* Interleaved. NULL ends the list. */
    size_t frames;
    uint32_t channels;
    const char *option; /* That takes it, or NULL for an input. */
} un_trial_source;

typedef struct {
    const char *job;
    un_trial_source sources[UN_TRIAL_SOURCES];
    struct {
        const char *name, *value;
    } settings[UN_TRIAL_SETTINGS];
    bool reported; /* Whether to keep a report. */

    /* What comes of it, until it is closed: */
    un_task *task;
    un_report *report;
    const double *output; /* Interleaved. NULL if the job failed, or writes no samples. */
    un_source *opened[UN_TRIAL_SOURCES];
    un_sink *sink;
} un_trial;

/* Adds a setting after those that it has. */
void un_trial_set(un_trial *trial, const char *name, const char *value);
/* Close the trial afterwards, even if this fails. Data at 8 kHz or more count as sound. */
un_status un_trial_run(un_trial *trial, double rate, uint32_t threads, uint32_t seed,
                       un_error *err);
void un_trial_close(un_trial *trial);

#endif
