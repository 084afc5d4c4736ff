/* Arithmetic on a cloud of points: a small float matrix with a row for each point. A width is a
 * multiple of `lanes`, and the columns that pad a row to it hold zeros. */
#ifndef UN_KERNELS_CLOUD_H
#define UN_KERNELS_CLOUD_H

#include "kernels/dispatch.h"

/* out[i][j] = the sum over k < inner of a[i * a_row + k * a_step] b[k][j] */
typedef struct {
    float *out;
    const float *a, *b;
    size_t a_row, a_step;
    size_t rows, inner, width; /* `width` is that of b. */
    size_t out_width;
    bool lower; /* Only as far right as the diagonal's blocks of four are needed. */
} un_product;

typedef struct {
    size_t lanes;
    void (*multiply)(const un_product *product);
    /* Takes the mean row off every row, and stores it. */
    void (*centre)(float *rows, size_t count, size_t width, float *mean);
    /* Writes `width` rows, each of `count` rounded up to whole vectors. */
    void (*transpose)(const float *rows, size_t count, size_t width, float *columns);
    /* Gram and Schmidt's method. A row that the earlier ones span becomes zero. */
    void (*orthonormalise)(float *rows, size_t count, size_t width);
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
