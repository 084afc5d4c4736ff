/* The output side of a job that makes new signals out of its targets. They take the place of the
 * first target, and the channels that are not targets pass unchanged. */
#ifndef UN_JOBS_DERIVED_H
#define UN_JOBS_DERIVED_H

#include "jobs/feed.h"

typedef struct {
    un_feed *feed;
    un_sink *sink;
    un_layout layout;
    const double **table;   /* Scratch. */
    int64_t position, gaps; /* Frames written, and those that were gaps. */
} un_derived;

/* Describes `count` new channels, labelled "source 1" and on. False if memory runs out. */
bool un_label_sources(un_channel *channel, uint32_t count, un_pool *pool);

/* Signal k has the unit of target unit_of[k]; if `unit_of` is NULL, they have none. */
un_status un_derived_open(un_derived *out, un_feed *feed, un_sink *sink, uint32_t count,
                          const uint32_t *unit_of, un_error *err);
/* `rows` is a block of the feed. It and `signals` are taken from `offset` on. */
un_status un_derived_write(un_derived *out, double *const *rows, double *const *signals,
                           size_t offset, size_t frames, un_error *err);
/* Finishes the sink, and records the facts: frames, rate_hz and gaps. */
un_status un_derived_finish(un_derived *out, un_error *err);
/* Adds a line on gaps. Call it after the job's own findings. */
void un_derived_remark(const un_derived *out);

#endif
