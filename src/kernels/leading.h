/* The leading eigenvectors of several small positive semidefinite matrices at once, one in each
 * lane. The steps do not depend on the data, so close eigenvalues cost no time and no accuracy. */
#ifndef UN_KERNELS_LEADING_H
#define UN_KERNELS_LEADING_H

#include "kernels/dispatch.h"

/* Each matrix has `width` rows of `width` floats, a multiple of the lanes, and is zero outside its
 * first `size`. Only the lower triangle and the diagonal's blocks of four are read. */
typedef struct {
    float *matrix[UN_MAX_LANES]; /* Its first rows are replaced by unit eigenvectors. */
    float *values[UN_MAX_LANES]; /* Falling. */
    float floor[UN_MAX_LANES];   /* Only eigenvalues above this are wanted, */
    size_t most;                 /* and only so many. */
    size_t found[UN_MAX_LANES];
    size_t size, width;
    float *scratch; /* un_leading_scratch floats, aligned. */
} un_leading_batch;

enum { UN_LEADING_LISTS = 10 };
static inline size_t un_leading_scratch(size_t width, size_t lanes) {
    return (2 * width + 1 + UN_LEADING_LISTS) * width * lanes;
}

typedef struct {
    void (*solve)(un_leading_batch *batch);
} un_leading_kernels;

UN_KERNELS(un_leading_kernels, un_leading_f32)

#endif
