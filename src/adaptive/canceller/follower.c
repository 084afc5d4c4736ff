#include "adaptive/canceller/follower.h"

#include <string.h>

#include "adaptive/canceller/frames.h"
#include "base/common.h"

enum {
    REACH = UN_FOLLOWER_REACH,
    MOST_BINS = 128, /* Up to 2 kHz, where most noise is. */
    PERIOD = 2,      /* Frames overlap so much that every other one will do. */
    FRONT = 4        /* The lags that the filter covers best. */
};
static const float MEMORY = 0.96F;

void un_follower_init(un_follower *f, un_arena *arena, size_t frame_bins, size_t frame_stride,
                      un_isa isa) {
    *f = (un_follower){.spectra = un_spectra_f32(isa),
                       .bins = un_min(frame_bins - 1, MOST_BINS),
                       .frame_stride = frame_stride};
    f->primary = un_take_spectra(arena, 1, f->bins);
    f->past = un_take_spectra(arena, REACH, f->bins);
    f->cross = un_take_spectra(arena, REACH, f->bins);
}

void un_follower_reset(un_follower *f) {
    memset(f->past, 0, 2 * f->bins * REACH * sizeof(float));
    memset(f->cross, 0, 2 * f->bins * REACH * sizeof(float));
    f->newest = f->frames = f->hold = 0;
}

/* The best lag must stand clear of three quarters of the lags, and of those now in front. */
static bool stands_out(const un_follower *f, const float *scores, size_t best) {
    const float over_the_rest = 2.5F, chance_per_bin = 12.5F, over_the_front = 1.5F;
    for (size_t lag = f->hold; lag < un_min(f->hold + FRONT, REACH); lag++)
        if (!(scores[best] > over_the_front * scores[lag])) return false;
    float bar = (scores[best] - chance_per_bin * (float)f->bins) / over_the_rest;
    size_t below = 0;
    for (size_t lag = 0; lag < REACH; lag++) below += scores[lag] < bar;
    return below > REACH * 3 / 4;
}

void un_follower_step(un_follower *f, const float *primary, const float *reference) {
    size_t size = 2 * f->bins, best = 0;
    f->newest = (f->newest + REACH - 1) % REACH;
    f->spectra->phase_of(f->past + f->newest * size, f->bins, reference, f->frame_stride);
    if (f->frames++ % PERIOD) return;

    float scores[REACH];
    f->spectra->phase_of(f->primary, f->bins, primary, f->frame_stride);
    for (size_t lag = 0; lag < REACH; lag++) {
        const float *then = f->past + (f->newest + lag) % REACH * size;
        scores[lag] =
            f->spectra->correlate(f->cross + lag * size, MEMORY, f->primary, then, f->bins);
        if (scores[lag] > scores[best]) best = lag;
    }
    if (stands_out(f, scores, best)) f->hold = best - (best > 0);
}
