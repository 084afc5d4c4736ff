/* Lengthens a tracker for as long as the frames just beyond its end explain part of its errors. */
#ifndef UN_CANCELLER_TAIL_H
#define UN_CANCELLER_TAIL_H

#include "adaptive/canceller/tracker.h"

enum { UN_FIRST_LAGS = 12, UN_PROBE_LAGS = 2 }; /* The probe is the last of so many further lags. */

typedef struct {
    size_t most_lags, floats;
    float *sums; /* For each reference, as the kernel `probe` keeps them. */
    size_t frames;
} un_tail;

void un_tail_init(un_tail *tail, un_arena *arena, size_t stride, size_t references,
                  size_t most_lags);
void un_tail_reset(un_tail *tail);
/* Call it after each frame that taught. `x` goes on for UN_PROBE_LAGS past the tracker's lags. */
void un_tail_step(un_tail *tail, un_tracker *tracker, const float *const *x);

#endif
