/* A learning curve of any length in fixed memory. */
#ifndef UN_KERNELS_FILTER_CURVE_H
#define UN_KERNELS_FILTER_CURVE_H

#include "unnoise/filter.h"

typedef struct {
    un_curve_point *points;
    size_t count, capacity; /* The capacity is even. */
    uint64_t interval;      /* Samples in a point. */
    uint64_t gathered;      /* Samples in `sums`, the point in the making. */
    un_curve_point sums;
} un_curve;

static inline void un_curve_halve(un_curve *curve) {
    curve->count /= 2;
    curve->interval *= 2;
    for (size_t i = 0; i < curve->count; i++) {
        un_curve_point first = curve->points[2 * i], second = curve->points[2 * i + 1];
        curve->points[i] = (un_curve_point){(first.primary + second.primary) / 2,
                                            (first.cleaned + second.cleaned) / 2};
    }
}

/* `samples` must divide the interval. */
static inline void un_curve_add(un_curve *curve, double primary_energy, double cleaned_energy,
                                size_t samples) {
    if (curve->count == curve->capacity) un_curve_halve(curve);
    curve->sums.primary += primary_energy;
    curve->sums.cleaned += cleaned_energy;
    curve->gathered += samples;
    if (curve->gathered < curve->interval) return;
    double length = (double)curve->interval;
    curve->points[curve->count++] =
        (un_curve_point){curve->sums.primary / length, curve->sums.cleaned / length};
    curve->sums = (un_curve_point){0};
    curve->gathered = 0;
}

#endif
