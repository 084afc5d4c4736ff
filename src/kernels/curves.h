/* The curves that a series is fitted with: sinusoids and Gaussian bumps. */
#ifndef UN_KERNELS_CURVES_H
#define UN_KERNELS_CURVES_H

#include "kernels/dispatch.h"

/* Each works on `count` rounded up to whole vectors. */
typedef struct {
    /* The cosine and the sine of 2 pi frequency (n - count / 2), times weight[n]. */
    void (*sinusoid)(double frequency, const double *weight, size_t count, double *cosine,
                     double *sine);
    /* row[i] = exp(row[i] + offsets[i] + offset) */
    void (*exponentials)(double *row, const double *offsets, double offset, size_t count);
} un_curve_kernels;

UN_KERNELS(un_curve_kernels, un_curves_f64)

#endif
