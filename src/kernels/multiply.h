/* Products of small matrices. */
#ifndef UN_KERNELS_MULTIPLY_H
#define UN_KERNELS_MULTIPLY_H

#include "kernels/dispatch.h"

/* out[i][j] = the sum over k < inner of a[i * a_row + k * a_step] b[k][j] */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UN_PRODUCT(real)                                                                           \
    struct {                                                                                       \
        real *out;                                                                                 \
        const real *a, *b;                                                                         \
        size_t a_row, a_step, rows, inner;                                                         \
        size_t width, out_width; /* Of a row of b, in whole vectors, and of a row of out. */       \
        bool lower; /* Only as far right as the diagonal's blocks of four are needed. */           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef UN_PRODUCT(float) un_product_f32;
typedef UN_PRODUCT(double) un_product_f64;

typedef struct {
    void (*multiply)(const un_product_f32 *product);
} un_multiply_kernels_f32;

typedef struct {
    void (*multiply)(const un_product_f64 *product);
} un_multiply_kernels_f64;

UN_KERNELS(un_multiply_kernels_f32, un_multiply_f32)
UN_KERNELS(un_multiply_kernels_f64, un_multiply_f64)

#endif
