/* The long filter as one impulse response for each reference, which looks one block ahead.
 *
 * A stream's frames only learn. Its output comes from this convolution, so that it never waits for
 * a synthesis window. */
#ifndef UN_CANCELLER_RESPONSE_H
#define UN_CANCELLER_RESPONSE_H

#include "adaptive/canceller/frames.h"
#include "adaptive/canceller/tracker.h"
#include "numeric/delay.h"

/* Overlap-save, in parts of one frame's length. */
typedef struct {
    size_t hop, references, most_parts, parts;
    size_t stride; /* Of the spectra here, which span two frames. */
    un_fft fft;
    un_stft *stft;
    const un_spectra_kernels *spectra;
    float *taper;
    float *paths;           /* For each reference, in time. */
    float *transfer;        /* For each reference and part, a spectrum. */
    un_frame_cache *inputs; /* For each reference. */
    float *spectrum, *samples;
} un_response;

/* The memory must be zeroed. */
void un_response_init(un_response *r, un_arena *arena, un_stft *stft, size_t references,
                      size_t most_lags, un_isa isa);
void un_response_reset(un_response *r);
/* How many blocks of a reference it reads. */
size_t un_response_blocks(size_t lags);

/* Takes over the tracker's present weights. */
void un_response_refresh(un_response *r, const un_tracker *tracker);
/* Filters the references, each up to `ends`, the end of its block number `blocks`. Returns the
 * output for the frame that ends one block before that. It is valid until the next call. */
const float *un_response_apply(un_response *r, const float *const *ends, const int64_t *blocks);
/* The lag of the strongest tap, found if it stands out. For a tone none does. */
un_delay un_response_peak(const un_response *r, size_t reference);

#endif
