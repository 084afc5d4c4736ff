/* Suppression of a stretch of a recording, looking both ways in time. */
#ifndef UN_SPECTRAL_SUPPRESS_WHOLE_H
#define UN_SPECTRAL_SUPPRESS_WHOLE_H

#include "spectral/suppress/steps.h"

typedef struct {
    un_suppress_steps steps;
    un_isa isa;
    float *samples; /* At unit level, with a frame of zeros around them. Later, the noise. */
    bool *is_heard; /* For each hop of those. */
    un_speech_smoother backward;
    float *later_noise;                /* As the backward sweep saw it, for every few frames. */
    float *noise, *cepstrum, *forward; /* Rings of the newest frames. */
    /* For each frame: */
    float *re, *im;
    uint32_t *pitch;
    bool *has_noise;
} un_whole_suppressor;

/* For up to `most` samples at a time. The memory must come zeroed. */
void un_whole_suppressor_init(un_whole_suppressor *whole, un_arena *arena, size_t most, double rate,
                              double depth, un_isa isa);

/* Listens to all `count` samples, and cleans those from `from` to below `to`. */
void un_whole_suppress(un_whole_suppressor *whole, const double *samples, size_t count, size_t from,
                       size_t to, double *cleaned);

#endif
