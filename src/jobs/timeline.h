/* A ratio over time, in bounded memory, for the facts. */
#ifndef UN_JOBS_TIMELINE_H
#define UN_JOBS_TIMELINE_H

#include "jobs/verdict.h"

enum { UN_TIMELINE_POINTS = 256 };

/* Start from {.step = the least frames for a point}. The step doubles as the input grows. */
typedef struct {
    int64_t step;
    size_t count;
    double above[UN_TIMELINE_POINTS], below[UN_TIMELINE_POINTS];
} un_timeline;

void un_timeline_add(un_timeline *timeline, int64_t frame, double above, double below);

/* Records {"step_frames": step, "values": [above / below, ...]}, in dB if asked. */
void un_timeline_fact(const un_timeline *timeline, un_verdict *verdict, const char *key,
                      bool in_db);

#endif
