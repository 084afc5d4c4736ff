/* Between the doubles that samples travel as, and the floats that methods work in. Any counts. */
#ifndef UN_KERNELS_CONVERT_H
#define UN_KERNELS_CONVERT_H

#include "kernels/dispatch.h"

typedef struct {
    void (*widen)(double *out, const float *x, size_t count);
    void (*narrow)(float *out, const double *x, size_t count);
    /* out = (x - centre) scale, and 0 for a gap. Returns the number of gaps. */
    size_t (*to_float)(float *out, const double *x, double centre, double scale, size_t count);
    /* out = x - gain y; out may be x. Where y is 0 it has the bits of x. */
    void (*subtract)(double *out, const double *x, double gain, const float *y, size_t count);
    /* A step of a delay line: out = delayed - gain y, then delayed = x; out may be x. */
    void (*exchange)(double *out, double *delayed, const double *x, double gain, const float *y,
                     size_t count);
} un_convert_kernels;

UN_KERNELS(un_convert_kernels, un_convert_f64)

#endif
