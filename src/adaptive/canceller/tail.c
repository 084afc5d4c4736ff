#include "adaptive/canceller/tail.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { ROWS = 3, SMOOTHING_RADIUS = 8, TRIAL_FRAMES = 128 };
static const double TELLING_SCORE = 4; /* Chance alone gives about 1.7, since frames overlap. */
static const float NEGLIGIBLE = 1e-4F; /* Of the noise estimate's power. */
static const float PRIOR_FLOOR = 1e-4F;

void un_tail_init(un_tail *tail, un_arena *arena, size_t stride, size_t references,
                  size_t most_lags) {
    *tail = (un_tail){.most_lags = most_lags, .floats = references * ROWS * stride};
    tail->sums = un_arena_take(arena, tail->floats, sizeof(float));
}

void un_tail_reset(un_tail *tail) {
    memset(tail->sums, 0, tail->floats * sizeof(float));
    tail->frames = 0;
}

/* An echo dies away, so the new lags start from what the last ones have found. The very last also
 * stands in for all beyond it, and says little. */
static void lengthen(un_tracker *tracker, size_t lags) {
    size_t references = tracker->references, stride = tracker->k.stride;
    for (size_t tap = tracker->k.taps; tap < lags * references; tap++) {
        size_t model = (tracker->lags - 2) * references + tap % references;
        float *prior = tracker->k.prior + tap * stride;
        un_tracker_tap_power(tracker, model, SMOOTHING_RADIUS, prior);
        tracker->vector->add_scaled(prior, PRIOR_FLOOR, tracker->k.prior + model * stride, stride);
    }
    un_tracker_lengthen(tracker, lags);
}

void un_tail_step(un_tail *tail, un_tracker *tracker, const float *const *x) {
    if (tracker->lags == tail->most_lags) return;
    const un_kalman *k = &tracker->k;
    const float *const *probes = x + (tracker->lags + UN_PROBE_LAGS - 1) * tracker->references;
    double best = 0;
    for (size_t r = 0; r < tracker->references; r++)
        best = fmax(best, tracker->kalman->probe(k, probes[r], NEGLIGIBLE,
                                                 tail->sums + r * ROWS * k->stride));
    bool telling = best > TELLING_SCORE * (double)k->bins;
    if (telling || ++tail->frames == TRIAL_FRAMES) un_tail_reset(tail);
    if (telling) lengthen(tracker, un_min(tail->most_lags, tracker->lags + tracker->lags / 4 * 2));
}
