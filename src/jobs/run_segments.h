/* Runs a method that needs to look both ways on overlapping segments of a feed, in bounded memory
 * and on all threads. Where the segments lie depends on the input alone. */
#ifndef UN_JOBS_RUN_SEGMENTS_H
#define UN_JOBS_RUN_SEGMENTS_H

#include "jobs/run_stream.h"

typedef struct {
    un_block block;          /* With the margins. */
    int64_t start;           /* Of the block, in frames from the start of the input. */
    size_t from, to;         /* The frames of the block that are not margin. */
    size_t reference_frames; /* More than the block's if the references outlast the primary. */
    void *findings;          /* `findings_size` zeroed bytes for each part, one after the other. */
} un_segment;

typedef struct {
    size_t length; /* Without margins. The last segment is up to half as long again. */
    size_t margin; /* Added on each side where there is input. At most length / 2. */
    size_t fade;   /* The cross-fade, centred on each join. At most 2 margin. */
    /* Called on any thread, `parts` times for each segment. `worker` is as in un_parallel. */
    un_status (*process)(void *context, const un_segment *segment, uint32_t part, uint32_t worker,
                         un_error *err);
    /* Called for each finished segment in order, on the task's thread. May be NULL. */
    void (*gather)(void *context, const un_segment *segment);
    void *context;
    uint32_t parts;
    size_t findings_size;
} un_segment_method;

un_status un_run_segments(un_outlet *outlet, const un_segment_method *method, un_error *err);

#endif
