/* Moving a group of stretches of a series into the rows of a cloud, and back. */
#ifndef UN_KERNELS_GROUP_H
#define UN_KERNELS_GROUP_H

#include "kernels/dispatch.h"

/* A series is read and written up to `width` past a start. */
typedef struct {
    uint32_t *starts;
    float *levels, *weights; /* For each member. */
    size_t count, length, width;
} un_group;

typedef struct {
    /* A row is a stretch less its level, less the weighted mean of all of these, and, if `weighed`,
     * times the root of its weight. */
    void (*load)(const un_group *group, const float *series, bool weighed, float *rows);
    /* sum += trust weight (to - from) and total += trust weight, at each member's place. `trust`
     * holds a value for each column, and zeros past the length. */
    void (*add)(const un_group *group, const float *from, const float *to, const float *trust,
                float *sum, float *total);
} un_group_kernels;

UN_KERNELS(un_group_kernels, un_group_f32)

#endif
