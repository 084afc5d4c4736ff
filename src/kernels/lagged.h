/* Normal equations for a short filter, weighted by frequency. Spectra are laid out as in kalman.h,
 * but in double. */
#ifndef UN_KERNELS_LAGGED_H
#define UN_KERNELS_LAGGED_H

#include "kernels/dispatch.h"

enum { UN_GRAM_TILE = 4 };

typedef struct {
    size_t lanes;
    /* The Hann-windowed spectra of a frame at `lags` delays, one after the other, by sliding its
     * plain DFT. `plain` and `roots`, which is exp(-2 pi j k / size), each hold real and imaginary
     * parts from bin -1 to bin `stride`. changes[j] is the sample that enters the frame between
     * delays j and j + 1, minus the one that leaves. */
    void (*slide)(double *out, const double *const plain[2], const double *const roots[2],
                  const double *changes, size_t lags, size_t stride);
    /* gram[i][j] = the sum over k of weights[k] columns[i][k] columns[j][k], for j up to i at
     * least. `count` is a multiple of UN_GRAM_TILE, and `length` of the lanes. */
    void (*gram)(double *gram, const double *columns, const double *weights, size_t count,
                 size_t length, size_t row_length);
} un_lagged_kernels;

UN_KERNELS(un_lagged_kernels, un_lagged_f64)

#endif
