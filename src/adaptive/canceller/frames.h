/* How the default canceller cuts time: blocks of `hop` samples, and frames of four blocks. Frame t
 * ends with block t. */
#ifndef UN_CANCELLER_FRAMES_H
#define UN_CANCELLER_FRAMES_H

#include "numeric/stft.h"

enum { UN_FRAME_BLOCKS = 4 };

/* The longest block within 16 ms that has a fast FFT, and at least 16 samples. */
size_t un_canceller_hop(double rate);

void un_frames_init(un_stft *stft, un_arena *arena, size_t hop, un_isa isa);
/* A spectrum is a row of real parts, then one of imaginary parts. */
float *un_take_spectra(un_arena *arena, size_t count, size_t stride);

/* The spectra of a signal's latest frames, each computed when it is first asked for. */
typedef struct {
    float *spectra;
    int64_t *frames; /* Which frame each slot holds. */
    size_t slots, stride;
} un_frame_cache;

void un_frame_cache_init(un_frame_cache *cache, un_arena *arena, size_t slots, size_t stride);
void un_frame_cache_clear(un_frame_cache *cache);
/* The slot for a frame. If *fresh comes back true, the caller must fill it. */
float *un_frame_cache_slot(un_frame_cache *cache, int64_t frame, bool *fresh);
/* `end` points just past the frame's samples. */
const float *un_frame_cache_get(un_frame_cache *cache, un_stft *stft, int64_t frame,
                                const float *end);

#endif
