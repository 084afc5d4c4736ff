/* The noise suppressor's work on each bin. Counts are multiples of UN_MAX_LANES. */
#ifndef UN_KERNELS_SUPPRESS_H
#define UN_KERNELS_SUPPRESS_H

#include "kernels/dispatch.h"

enum { UN_PATCH_FRAMES = 24, UN_BAND_BINS = 16 };

/* How much a band's power varies within a patch of frames. */
typedef struct {
    float in_bins;     /* The mean over bins of (mean power / squared mean magnitude). */
    float all_at_once; /* The variance over time of the mean of (power / the bin's mean power). */
    float lowest;      /* The least of that mean. */
} un_band_variation;

typedef struct {
    /* Never quite zero, so that it can be divided by. */
    void (*power)(float *power, const float *re, const float *im, size_t count);
    /* Moves `noise` toward `power` in so far as speech is probably absent. `stuck` is state. */
    void (*track_noise)(float *noise, float *stuck, const float *power, size_t count);
    void (*add)(float *out, const float *a, const float *b, size_t count);
    /* out = min((a + b) / 2, ceiling) */
    void (*cap_mean)(float *out, const float *a, const float *b, const float *ceiling,
                     size_t count);
    void (*logarithm)(float *out, const float *x, size_t count);
    /* The logarithm of the power that the noise leaves over. */
    void (*log_excess)(float *out, const float *power, const float *noise, size_t count);
    /* Relaxes `memory` toward `usual`. */
    void (*relax)(float *memory, const float *usual, size_t count);
    /* state = memory state + (1 - memory) cepstrum */
    void (*smooth)(float *state, const float *memory, const float *cepstrum, size_t count);
    /* The lag from `first` to below `end` where the cepstrum, under a triangle that reaches zero
     * at +-`width`, is highest; or 0 if it stays below `least`. Any counts. */
    size_t (*find_peak)(const float *cepstrum, size_t first, size_t end, size_t width, float least);
    /* Scales the spectrum to the part of it that is to be removed. */
    void (*keep_noise)(float *re, float *im, const float *log_speech, const float *noise,
                       float least_gain, size_t count);
    /* On UN_BAND_BINS bins of UN_PATCH_FRAMES rows. Also writes each bin's mean power. */
    un_band_variation (*vary)(float *mean, const float *power, size_t stride);
} un_suppress_kernels;

UN_KERNELS(un_suppress_kernels, un_suppress_f32)

#endif
