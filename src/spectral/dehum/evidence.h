/* Evidence of lines: the spectrum of a signal that has been levelled, so that a pause counts as
 * much as a shout. Noise scores 0.6 on average, and a clear line about 4. */
#ifndef UN_SPECTRAL_DEHUM_EVIDENCE_H
#define UN_SPECTRAL_DEHUM_EVIDENCE_H

#include "kernels/evidence.h"
#include "numeric/stft.h"

enum { UN_LEVELLER_LAG = 4 }; /* In hops. */

typedef struct {
    un_stft stft;
    const un_evidence_kernels *kernels;
    float *frame, *sum;
    float *re[2], *im[2], *power[3]; /* The newest first. */
} un_leveller;

/* For both: the memory must come zeroed. */
void un_leveller_init(un_leveller *leveller, un_arena *arena, double rate, un_isa isa);
void un_leveller_reset(un_leveller *leveller);
/* Takes up to stft.hop samples, padded with zeros, and returns a hop of the levelled signal. A NaN
 * counts as zero. */
const float *un_leveller_step(un_leveller *leveller, const float *samples, size_t count);

typedef struct {
    size_t length, bins, stride;
    double bin_hz;
    float gain;
    un_fft fft;
    const un_evidence_kernels *kernels;
    const un_vector_kernels_f32 *vector;
    float *window, *frame, *re, *im;
} un_line_spectrum;

void un_line_spectrum_init(un_line_spectrum *spectrum, un_arena *arena, double rate, double seconds,
                           const un_leveller *leveller, un_isa isa);
/* Scores `length` levelled samples into `stride` bins. Those out of view get zero. */
void un_line_spectrum_score(un_line_spectrum *spectrum, const float *levelled, float *score);

#endif
