/* Products of small matrices with long rows of samples. */
#ifndef UN_KERNELS_MIXING_H
#define UN_KERNELS_MIXING_H

#include "kernels/dispatch.h"

/* Rows are worked on a tile at a time, and `length` is always a multiple of the grain. Rows of
 * scratch memory lie a pitch apart, which keeps them out of each other's cache sets. */
enum { UN_GRAIN = 2 * UN_MAX_LANES, UN_TILE = 512, UN_PITCH = UN_TILE + UN_MAX_LANES };

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UN_MIXING_KERNELS(real)                                                                    \
    struct {                                                                                       \
        /* out = matrix in. The rows of `out` lie a pitch apart. */                                \
        void (*mix)(real * out, const real *matrix, size_t outputs, size_t inputs, const real *in, \
                    size_t in_stride, size_t length);                                              \
        /* sums += a b'. The rows of `a` lie a pitch apart. */                                     \
        void (*cross)(double *sums, const real *a, size_t a_rows, const real *b, size_t b_rows,    \
                      size_t b_stride, size_t length);                                             \
        /* sums += a a', of which only the lower triangle may be used. */                          \
        void (*gram)(double *sums, const real *a, size_t rows, size_t length);                     \
        /* out = (in - centre) gain, for any length, then zeros up to a whole grain. */            \
        void (*load)(real * out, const double *in, double centre, double gain, size_t length);     \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef UN_MIXING_KERNELS(float) un_mixing_kernels_f32;
typedef UN_MIXING_KERNELS(double) un_mixing_kernels_f64;
UN_KERNELS(un_mixing_kernels_f32, un_mixing_f32)
UN_KERNELS(un_mixing_kernels_f64, un_mixing_f64)

#endif
