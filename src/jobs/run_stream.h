/* Runs a causal method from a feed to an outlet, in constant memory. */
#ifndef UN_JOBS_RUN_STREAM_H
#define UN_JOBS_RUN_STREAM_H

#include "jobs/outlet.h"

typedef struct {
    const double *const *targets, *const *references;
    double *const *cleaned; /* To fill: a row for each target. */
    size_t frames;
} un_block;

typedef struct {
    /* Each block is processed in `parts` calls, which may run on different threads: one for each
     * target if they are independent, or one in all. */
    un_status (*process)(void *context, const un_block *block, uint32_t part, un_error *err);
    void *context;
    uint32_t parts;
    /* By how many frames the method's output lags. The lag is taken out, and the method is flushed
     * with that many gaps. */
    size_t latency;
} un_stream_method;

/* Runs the parts of one block. */
un_status un_process_block(const un_feed *feed, const un_stream_method *method,
                           const un_block *block, un_error *err);

/* With several parts and threads, one block is processed while its neighbours are read and written:
 * `process` must not look at the feed's or the outlet's position. */
un_status un_run_stream(un_outlet *outlet, const un_stream_method *method, un_error *err);

#endif
