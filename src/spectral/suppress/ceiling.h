/* The most that may be taken for noise in each bin.
 *
 * A noise tracker takes any held note for noise. So it is trusted only up to a level at which
 * something has been heard that behaves as steady noise does: even, random and without lines. */
#ifndef UN_SPECTRAL_SUPPRESS_CEILING_H
#define UN_SPECTRAL_SUPPRESS_CEILING_H

#include "base/arena.h"
#include "kernels/suppress.h"

typedef struct {
    un_band_variation variation; /* In the latest patch. */
    float valley;                /* The least power of late, in any one frame. */
    float heard;                 /* Its mean power when it last behaved as noise, or 0. */
    float nearby;                /* That, or what the other bands make likely. */
    float leaps;                 /* Evidence for noise far above that. */
    size_t age;                  /* Patches since then. */
} un_noise_band;

typedef struct {
    const un_suppress_kernels *kernels;
    size_t stride, band_count, frames;
    float evidence;
    bool has_noise; /* If not, `power` means nothing and nothing may be removed. */
    float *power;   /* The result, for each bin. */
    un_noise_band *bands;
    float *patch, *mean, *log_mean;
    float *heard;     /* For each bin, as for its band. */
    float *lowest[2]; /* The least log_mean in this window of time, and in the last. */
} un_noise_ceiling;

void un_noise_ceiling_init(un_noise_ceiling *ceiling, un_arena *arena, size_t bins, size_t stride,
                           un_isa isa);
void un_noise_ceiling_reset(un_noise_ceiling *ceiling);
void un_noise_ceiling_hear(un_noise_ceiling *ceiling, const float *power);

#endif
