#include "projective/auto/trains.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

/* Among many spikes, a short run may be chance. */
enum { SHORTEST_RUN = 4, SURE_RUN = 10 };
enum { PARTNERS = 3 /* Like spikes that are tried as the next pulse. */, MOST_MISSED = 2 };
enum { LEAST_PERIOD = 2 }; /* Longer than its own slack, so that each step moves on. */
static const double LIKE_HEIGHT = 2, JITTER = 0.03;

typedef struct {
    const double *heights;
    ptrdiff_t frames;
    double height; /* Of the first pulse. */
} train;

static bool is_like(const train *t, ptrdiff_t n) {
    if (n < 0 || n >= t->frames) return false;
    double ratio = t->heights[n] / t->height;
    return ratio > 1 / LIKE_HEIGHT && ratio < LIKE_HEIGHT;
}

/* The pulse nearest to `step` samples from `from`, or -1. */
static ptrdiff_t next_pulse(const train *t, ptrdiff_t from, ptrdiff_t step) {
    ptrdiff_t slack = 1 + (ptrdiff_t)(JITTER * fabs((double)step));
    for (ptrdiff_t off = 0; off <= slack; off++) {
        if (is_like(t, from + step + off)) return from + step + off;
        if (is_like(t, from + step - off)) return from + step - off;
    }
    return -1;
}

/* The mean interval of `length` pulses about `period` apart, or 0 if there are not so many. */
static ptrdiff_t measure_run(const train *t, ptrdiff_t first, ptrdiff_t period, size_t length) {
    ptrdiff_t last = first;
    for (size_t i = 1; i < length && last >= 0; i++) last = next_pulse(t, last, period);
    return last < 0 ? 0 : lround((double)(last - first) / (double)(length - 1));
}

static void mark_onward(const train *t, ptrdiff_t n, ptrdiff_t step, bool *is_in_train) {
    while (n >= 0) {
        is_in_train[n] = true;
        ptrdiff_t next = -1;
        for (ptrdiff_t missed = 0; next < 0 && missed <= MOST_MISSED; missed++)
            next = next_pulse(t, n, (missed + 1) * step);
        n = next;
    }
}

static void try_train(const train *t, ptrdiff_t first, size_t run, bool *is_in_train) {
    for (ptrdiff_t period = LEAST_PERIOD, tried = 0; tried < PARTNERS && first + period < t->frames;
         period++) {
        if (!is_like(t, first + period)) continue;
        tried++;
        ptrdiff_t mean = measure_run(t, first, period, run);
        if (mean < LEAST_PERIOD) continue;
        mark_onward(t, first, mean, is_in_train);
        mark_onward(t, first, -mean, is_in_train);
        return;
    }
}

void un_mark_trains(const double *heights, size_t frames, bool *is_in_train) {
    size_t spikes = 0;
    for (size_t n = 0; n < frames; n++) spikes += heights[n] != 0;
    size_t run = un_min(un_max(spikes / 2, SHORTEST_RUN), SURE_RUN);
    memset(is_in_train, 0, frames * sizeof *is_in_train);
    for (size_t n = 0; n < frames; n++) {
        train t = {heights, (ptrdiff_t)frames, heights[n]};
        if (heights[n] != 0 && !is_in_train[n]) try_train(&t, (ptrdiff_t)n, run, is_in_train);
    }
}
