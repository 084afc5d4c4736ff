/* Plain operations on arrays of any length and alignment. */
#ifndef UN_KERNELS_VECTOR_H
#define UN_KERNELS_VECTOR_H

#include "kernels/dispatch.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UN_VECTOR_KERNELS(real)                                                                    \
    struct {                                                                                       \
        real (*dot)(const real *a, const real *b, size_t count);                                   \
        /* y += gain x */                                                                          \
        void (*add_scaled)(real * y, real gain, const real *x, size_t count);                      \
        /* y += gains[k] x_k for each k below `terms`, where x_k starts at x + k stride. */        \
        void (*add_combination)(real * y, const real *gains, size_t terms, const real *x,          \
                                size_t stride, size_t count);                                      \
        /* Rounds doubles to this precision, and back. */                                          \
        void (*from_double)(real * out, const double *x, size_t count);                            \
        void (*to_double)(double *out, const real *x, size_t count);                               \
        /* out = a b, element by element; out may be a. */                                         \
        void (*multiply)(real * out, const real *a, const real *b, size_t count);                  \
        /* The sums of x - centre and of its square. */                                            \
        void (*moments)(const real *x, real centre, size_t count, real sums[2]);                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef UN_VECTOR_KERNELS(float) un_vector_kernels_f32;
typedef UN_VECTOR_KERNELS(double) un_vector_kernels_f64;
UN_KERNELS(un_vector_kernels_f32, un_vector_f32)
UN_KERNELS(un_vector_kernels_f64, un_vector_f64)

#endif
