#include "jobs/timeline.h"

#include <math.h>

#include "base/common.h"

static void halve(double *sums) {
    for (size_t i = 0; i < UN_TIMELINE_POINTS; i++)
        sums[i] = 2 * i < UN_TIMELINE_POINTS ? sums[2 * i] + sums[2 * i + 1] : 0;
}

void un_timeline_add(un_timeline *timeline, int64_t frame, double above, double below) {
    for (; frame / timeline->step >= UN_TIMELINE_POINTS; timeline->step *= 2) {
        halve(timeline->above), halve(timeline->below);
        timeline->count = un_divide_up(timeline->count, 2);
    }
    size_t point = (size_t)(frame / timeline->step);
    timeline->above[point] += above, timeline->below[point] += below;
    timeline->count = un_max(timeline->count, point + 1);
}

void un_timeline_fact(const un_timeline *timeline, un_verdict *verdict, const char *key,
                      bool in_db) {
    double values[UN_TIMELINE_POINTS];
    for (size_t i = 0; i < timeline->count; i++) {
        double ratio = timeline->above[i] / timeline->below[i];
        values[i] = in_db ? 10 * log10(ratio) : ratio;
    }
    cJSON *fact = un_fact(verdict, key, cJSON_CreateObject());
    un_fact_in(verdict, fact, "step_frames", cJSON_CreateNumber((double)timeline->step));
    un_fact_in(verdict, fact, "values", cJSON_CreateDoubleArray(values, (int)timeline->count));
}
