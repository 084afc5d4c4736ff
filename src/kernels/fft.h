/* The passes of the real FFT. numeric/fft.h plans them, and is what callers use. */
#ifndef UN_KERNELS_FFT_H
#define UN_KERNELS_FFT_H

#include "kernels/dispatch.h"

enum { UN_FFT_MAX_PASSES = 32 };

/* A real transform of `size` runs as a complex one of half that, seen as `rows` vectors. The
 * arrays hold floats or doubles, as the kernels do. */
typedef struct {
    size_t size, rows;
    uint8_t radices[UN_FFT_MAX_PASSES]; /* Their product is `rows`. Ends with 0. */
    void *pass_twiddles;    /* For each pass, butterfly and leg but the first: re, im. */
    void *lane_twiddles[2]; /* re and im, [lane][row]. */
    void *real_twiddles[2]; /* re and im, for each bin up to size / 4 + lanes. */
    void *work[2][2];       /* Two buffers of size / 2 + 1 complex numbers. */
} un_fft_plan;

typedef struct {
    size_t lanes;
    void (*forward)(const un_fft_plan *plan, const void *signal, void *re, void *im);
    void (*inverse)(const un_fft_plan *plan, const void *re, const void *im, void *signal);
} un_fft_kernels;

UN_KERNELS(un_fft_kernels, un_fft_f32)
UN_KERNELS(un_fft_kernels, un_fft_f64)

#endif
