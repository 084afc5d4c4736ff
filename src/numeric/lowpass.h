/* A linear-phase low-pass: flat to 0.9 of the cutoff, half at it, and 80 dB down from 1.1 of it.
 * Near half the rate, that band narrows to fit. */
#ifndef UN_NUMERIC_LOWPASS_H
#define UN_NUMERIC_LOWPASS_H

#include "numeric/fft.h"

/* The lowest cutoff, and its least distance from half the rate, in cycles a sample. */
#define UN_LOWEST_CUTOFF 1e-4

typedef struct {
    un_fft fft;
    size_t size, half, hop; /* Of the transform; taps on each side of the centre; new samples. */
    size_t filled;
    double *response, *input, *output, *re, *im;
    double held; /* The last sample that was not a gap, or NaN. */
} un_lowpass;

/* `cutoff` is in cycles a sample. With a measuring arena this only counts the memory. */
void un_lowpass_init(un_lowpass *lowpass, un_arena *arena, double cutoff, un_isa isa);
size_t un_lowpass_latency(const un_lowpass *lowpass);
/* The first sample stands for all before it, and the last one before a gap for the gap, so an
 * offset brings no ringing. `out` must not overlap `in`. */
void un_lowpass_process(un_lowpass *lowpass, const double *in, double *out, size_t count);

#endif
