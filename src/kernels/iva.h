/* Independent vector analysis on a band: UN_BAND neighbouring bins of each source's spectrogram.
 * A complex value of a band is UN_BAND real parts and then UN_BAND imaginary parts. */
#ifndef UN_KERNELS_IVA_H
#define UN_KERNELS_IVA_H

#include "kernels/dispatch.h"

enum { UN_BAND = UN_MAX_LANES, UN_COMPLEX_BAND = 2 * UN_BAND, UN_MOST_BAND_SOURCES = 16 };

typedef struct {
    /* For each source: its `frames` values, and then its row of the unmixing matrix, which every
     * step changes in the same way. */
    float *sources;
    float *mixing; /* For each source: its column of the mixing matrix. */
    size_t count, inputs, frames;
} un_band;

static inline float *un_band_source(const un_band *band, size_t k) {
    return band->sources + k * (band->frames + band->inputs) * UN_COMPLEX_BAND;
}

static inline float *un_band_column(const un_band *band, size_t k) {
    return band->mixing + k * band->inputs * UN_COMPLEX_BAND;
}

typedef struct {
    /* One step for each source. `weights` holds 1 / variance for each source, frame and bin. */
    void (*steer)(const un_band *band, const float *weights);
    /* The sum of a conj(b) over `count` values. */
    void (*correlate)(float sum[UN_COMPLEX_BAND], const float *a, const float *b, size_t count);
    /* to += by from, for `count` values and a single `by`. */
    void (*add_multiple)(float *to, const float *by, const float *from, size_t count);
    /* sums += |values|^2, for `count` values. */
    void (*add_power)(float *sums, const float *values, size_t count);
    /* These add up `count` values of a band: their powers, or the logarithms of real ones. */
    void (*sum_power)(float sums[UN_BAND], const float *values, size_t count);
    void (*sum_logs)(float sums[UN_BAND], const float *reals, size_t count);
    /* Turns each source's power into weights. Its variance is the power, averaged with the frames
     * on both sides if `smooth`, plus `leak` times that of all sources, plus `floor` times its
     * mean over time. */
    void (*weigh)(const un_band *band, float *power, bool smooth, float leak, float floor);
    /* re and im get a b, of which b is a value of each band, `b_stride` apart. */
    void (*gather_product)(float *re, float *im, const float *a, const float *b, size_t b_stride,
                           size_t bands);
    /* Each band of `out`, `out_stride` apart, gets |z|^2 averaged over `width` bins. `scratch`
     * holds two bands more than z, of zeros at both ends. */
    void (*scatter_power)(float *out, size_t out_stride, const float *re, const float *im,
                          size_t bands, size_t width, float *scratch);
    /* sum += a b, for spectra whose `stride` imaginary parts follow their real parts. */
    void (*add_product)(float *sum, const float *a, const float *b, size_t stride);
} un_iva_kernels;

UN_KERNELS(un_iva_kernels, un_iva_f32)

#endif
