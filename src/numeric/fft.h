/* The real FFT, in float or double. A spectrum is size / 2 + 1 bins, real and imaginary apart.
 * A plan holds its own scratch memory, so it serves one thread at a time. */
#ifndef UN_NUMERIC_FFT_H
#define UN_NUMERIC_FFT_H

#include "base/memory.h"
#include "kernels/fft.h"

typedef struct {
    un_fft_plan plan;
    const un_fft_kernels *kernels;
} un_fft;

/* Sizes are multiples of 8, from 32, with no prime factor over 5. Multiples of 32 are fastest. */
bool un_fft_size_is_valid(size_t size);
size_t un_fft_size_at_least(size_t size);

/* With a measuring arena these only count the memory. */
void un_fft_init_f32(un_fft *fft, un_arena *arena, size_t size, un_isa isa);
void un_fft_init_f64(un_fft *fft, un_arena *arena, size_t size, un_isa isa);
/* A plan in memory of its own. Test the pool afterwards. */
un_fft un_pool_fft_f64(un_pool *pool, size_t size, un_isa isa);

/* Inputs and outputs may overlap. The inverse divides by the size, so it undoes the forward
 * transform, and it ignores the imaginary parts of the first and the last bin. */
static inline void un_fft_forward_f32(un_fft *fft, const float *signal, float *re, float *im) {
    fft->kernels->forward(&fft->plan, signal, re, im);
}
static inline void un_fft_inverse_f32(un_fft *fft, const float *re, const float *im,
                                      float *signal) {
    fft->kernels->inverse(&fft->plan, re, im, signal);
}
static inline void un_fft_forward_f64(un_fft *fft, const double *signal, double *re, double *im) {
    fft->kernels->forward(&fft->plan, signal, re, im);
}
static inline void un_fft_inverse_f64(un_fft *fft, const double *re, const double *im,
                                      double *signal) {
    fft->kernels->inverse(&fft->plan, re, im, signal);
}

#endif
