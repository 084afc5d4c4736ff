/* Bin-by-bin work for the default canceller. Rows and spectra are laid out as in kalman.h, and
 * `stride` is a multiple of UN_MAX_LANES. An output may be one of the inputs. */
#ifndef UN_KERNELS_SPECTRA_H
#define UN_KERNELS_SPECTRA_H

#include "kernels/dispatch.h"

enum { UN_MIX_CELL = UN_MAX_LANES }; /* Bins that share one correction of a mix. */

/* One pass's view of one frame. */
typedef struct {
    const float *estimate, *variance;
} un_opinion;

typedef struct {
    /* out = a b, and out += gain a b */
    void (*multiply)(float *out, const float *a, const float *b, size_t stride);
    void (*multiply_add)(float *out, float gain, const float *a, const float *b, size_t stride);
    /* The row |a - b|^2, where b may be NULL. Returns its sum. */
    float (*power)(float *out, const float *a, const float *b, size_t stride);
    /* out[k] = the mean of in[k - radius] to in[k + radius]. The two must not overlap. */
    void (*smooth)(float *out, const float *in, size_t radius, size_t stride);
    /* out = exp(-j angle k) */
    void (*phase_ramp)(float *out, double angle, size_t stride);
    /* out = in / |in|, for the first `stride` bins of a spectrum with a wider `in_stride`. */
    void (*phase_of)(float *out, size_t stride, const float *in, size_t in_stride);
    /* cross = memory cross + d conj(x). Returns the sum of |cross|^2. */
    float (*correlate)(float *cross, float memory, const float *d, const float *x, size_t stride);
    /* out[n] += the sum of taps[j] x[n - j], for `count` samples: a multiple of UN_MAX_LANES. */
    void (*filter)(float *out, const float *taps, size_t tap_count, const float *x, size_t count);
    /* Smooths three rows by 1 2 1 across them and across bins, into `floor`, or with `lowers` only
     * where that is less. `scratch` is a row with a zero before and after it. */
    void (*note_floor)(float *floor, const float *const rows[3], float *scratch, bool lowers,
                       size_t stride);
    /* For each cell, the least-squares case for more of `a` than its variance earns: a pull and a
     * mass. `known` is a row with the power of what neither can explain. */
    void (*weigh_mix)(float *pulls, float *masses, un_opinion a, un_opinion b, const float *d,
                      const float *known, size_t stride);
    /* Mixes by inverse variance, with each cell's correction added to the share of `a`. */
    void (*mix)(float *out, un_opinion a, un_opinion b, const float *corrections, size_t stride);
} un_spectra_kernels;

UN_KERNELS(un_spectra_kernels, un_spectra_f32)

#endif
