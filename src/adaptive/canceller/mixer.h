/* Mixes the noise estimates of a forward and a backward pass, frame by frame, into one signal.
 *
 * Each gets the share that its variance earns, corrected by which of them errs less nearby. That
 * correction hands each side of a jump to the pass that has not yet crossed it. */
#ifndef UN_CANCELLER_MIXER_H
#define UN_CANCELLER_MIXER_H

#include "kernels/spectra.h"
#include "numeric/stft.h"

enum { UN_MIX_RADIUS = 2, UN_MIX_SPAN = 2 * UN_MIX_RADIUS + 1 }; /* In frames, and in cells. */

typedef struct {
    un_opinion other;
    float *sum;                 /* Where the frame is added, or NULL if the slot is empty. */
    float *pulls, *masses;      /* For each cell. */
    float *estimate, *variance; /* Of the running pass. */
} un_mixer_slot;

typedef struct {
    un_stft *stft;
    const un_spectra_kernels *spectra;
    size_t cells, next;
    un_mixer_slot slots[UN_MIX_SPAN];
    float *corrections, *spectrum;
} un_mixer;

/* The memory must be zeroed. */
void un_mixer_init(un_mixer *m, un_arena *arena, un_stft *stft, un_isa isa);

/* The slot whose `estimate` and `variance` the running pass is to fill next. */
un_mixer_slot *un_mixer_next(un_mixer *m);
/* Completes that slot with the other pass's view. `d` is NULL if the frame says nothing about which
 * is right. The mix is added to `sum` a few frames later. */
void un_mixer_push(un_mixer *m, un_opinion other, const float *d, const float *known, float *sum);
void un_mixer_flush(un_mixer *m);

#endif
