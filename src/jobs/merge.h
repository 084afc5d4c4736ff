/* Puts the outputs of a job that ran once for each rate back into one. */
#ifndef UN_JOBS_MERGE_H
#define UN_JOBS_MERGE_H

#include "base/spool.h"
#include "jobs/task.h"

/* The sink that one run writes to, in place of the real one. It keeps the channels that the job
 * changed. If the real sink cannot take them all, or the job makes channels of its own, it passes
 * on this rate's channels at once. */
typedef struct {
    un_sink sink, *real;
    un_task *task;      /* The one that the user made. */
    uint32_t per_frame; /* Of this run's channels, in the task's first input. */
    bool is_main;       /* It stands for the job's main output. */
    bool is_alone;      /* No other rate has channels to work on. */
    /* From `begin` on: */
    bool forwards, makes_channels, finished;
    un_layout layout, forwarded;
    uint32_t *kept; /* For each channel: 1 or 0. */
    const double **rows;
    un_spool spool;
} un_collector;

/* Fill in the fields from `real` to `is_alone` first. Close it with un_spool_close. */
void un_collector_init(un_collector *collector);

/* Writes the real sink of `count` collectors, with the channels that they lack read once more from
 * the first input. Those that did not finish are passed over. */
un_status un_merge(un_collector *collectors, size_t count, un_error *err);

#endif
