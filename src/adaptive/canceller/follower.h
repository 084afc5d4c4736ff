/* Follows how many frames a stream's reference comes early, by correlating the phases of its frames
 * with the primary's at each lag. */
#ifndef UN_CANCELLER_FOLLOWER_H
#define UN_CANCELLER_FOLLOWER_H

#include "base/arena.h"
#include "kernels/spectra.h"

enum { UN_FOLLOWER_REACH = 64 }; /* Frames: about a second. */

typedef struct {
    const un_spectra_kernels *spectra;
    size_t bins, frame_stride;
    float *primary, *past, *cross; /* Spectra of the low bins; the last two for each lag. */
    size_t newest, frames;
    size_t hold; /* By how many frames to hold the reference back. */
} un_follower;

void un_follower_init(un_follower *f, un_arena *arena, size_t frame_bins, size_t frame_stride,
                      un_isa isa);
void un_follower_reset(un_follower *f);
/* Takes the spectra of one frame of each, and may change `hold`. */
void un_follower_step(un_follower *f, const float *primary, const float *reference);

#endif
