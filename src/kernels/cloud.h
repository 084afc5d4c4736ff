/* Arithmetic on a cloud of points: a small float matrix with a row for each point. A width is a
 * multiple of `lanes`, and the columns that pad a row to it hold zeros. */
#ifndef UN_KERNELS_CLOUD_H
#define UN_KERNELS_CLOUD_H

#include "kernels/dispatch.h"

typedef struct {
    size_t lanes;
    /* Takes the mean row off every row, and stores it. */
    void (*centre)(float *rows, size_t count, size_t width, float *mean);
    /* Writes `width` rows, each of `count` rounded up to whole vectors. */
    void (*transpose)(const float *rows, size_t count, size_t width, float *columns);
    /* Gives each row a length of 1. */
    void (*normalise)(float *rows, size_t count, size_t width);
    /* The greedy L1 principal axes of centred rows, which are used up. Returns how many there are.
     * `scratch` holds width + 2 rows of `count` rounded up to whole vectors. */
    size_t (*l1_axes)(float *rows, size_t count, size_t width, size_t rank, float *axes,
                      float *scratch);
    /* For each of `count` columns, the mean or the median of what is not NaN, or else 0. */
    void (*column_means)(const float *rows, size_t height, size_t width, size_t count, float *out);
    void (*column_medians)(const float *rows, size_t height, size_t width, size_t count,
                           float *out);
} un_cloud_kernels;

UN_KERNELS(un_cloud_kernels, un_cloud_f32)

#endif
