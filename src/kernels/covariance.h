/* The one pass over its covariance that a Kalman filter needs for each sample. */
#ifndef UN_KERNELS_COVARIANCE_H
#define UN_KERNELS_COVARIANCE_H

#include "kernels/dispatch.h"

/* A symmetric matrix is kept as its lower square tiles, in n (n + UN_MAX_LANES) / 2 doubles or
 * fewer. n is a multiple of UN_MAX_LANES. */
typedef struct {
    /* C += gain diag(diagonal) - h h', and then g = C u. */
    void (*update)(double *matrix, const double *diagonal, double gain, const double *h,
                   const double *u, double *g, size_t n);
} un_covariance_kernels;

UN_KERNELS(un_covariance_kernels, un_covariance_f64)

#endif
