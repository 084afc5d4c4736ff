/* The functions of vmath.h on arrays of any length and alignment. An output may be the input. */
#ifndef UN_KERNELS_ELEMENTARY_H
#define UN_KERNELS_ELEMENTARY_H

#include "kernels/dispatch.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UN_ELEMENTARY_KERNELS(real)                                                                \
    struct {                                                                                       \
        void (*log)(real * out, const real *x, size_t count);                                      \
        void (*exp)(real * out, const real *x, size_t count);                                      \
        /* Of 2 pi turns. */                                                                       \
        void (*cos_sin)(real * cosine, real *sine, const real *turns, size_t count);               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef UN_ELEMENTARY_KERNELS(float) un_elementary_kernels_f32;
typedef UN_ELEMENTARY_KERNELS(double) un_elementary_kernels_f64;
UN_KERNELS(un_elementary_kernels_f32, un_elementary_f32)
UN_KERNELS(un_elementary_kernels_f64, un_elementary_f64)

#endif
