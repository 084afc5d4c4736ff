/* Working memory for each thread of un_run_segments. A thread takes its own when it first needs it,
 * since a short input leaves most of them idle. */
#ifndef UN_JOBS_WORKSHOPS_H
#define UN_JOBS_WORKSHOPS_H

#include "jobs/run_segments.h"

/* Start with `lay_out` and `context` set. */
typedef struct {
    /* Takes an object and its arrays from the arena, and returns the object. */
    void *(*lay_out)(un_arena *arena, const void *context);
    const void *context;
    un_pool pools[UN_MAX_THREADS];
    void *objects[UN_MAX_THREADS];
} un_workshops;

void *un_workshop(un_workshops *workshops, uint32_t worker); /* NULL if memory ran out. */
void un_workshops_free(un_workshops *workshops);

/* The most frames in a segment, with its margins. */
size_t un_longest_segment(const un_feed *feed, const un_segment_method *method);

#endif
