/* The long filter: a Kalman filter in each frequency bin, over the latest frames of the references.
 *
 * Dividing by the residual's power makes it learn in the pauses and the spectral gaps of the wanted
 * signal, so it needs no double-talk detector. Three controls watch its errors and set how fast it
 * moves, follow a drifting clock, and restart it when the path jumps. */
#ifndef UN_CANCELLER_TRACKER_H
#define UN_CANCELLER_TRACKER_H

#include "base/arena.h"
#include "kernels/kalman.h"
#include "kernels/spectra.h"
#include "kernels/vector.h"

/* Tap i is reference i % references, at lag i / references. The first lags look ahead. */
typedef struct {
    un_kalman k;
    const un_kalman_kernels *kalman;
    const un_spectra_kernels *spectra;
    const un_vector_kernels_f32 *vector;
    size_t references, lags;
    float *middle;          /* The weights between the newest and the oldest. */
    float *row;             /* Scratch, with room for a smoothing radius on each side. */
    double q, drift, delay; /* Process noise; samples a frame; samples. */
    double jump_ee, jump_ey, jump_yy, jump_variance;
    double movement; /* How far the last frames moved the prediction, in units of the noise. */
    uint64_t age;    /* Frames since the last restart. */
} un_tracker;

/* The most lags, up to `wanted`, that so many references can afford. Even. */
size_t un_tracker_affordable_lags(size_t wanted, size_t references);
/* The prior's share for one lag, for signals of equal power. `lead` lags look ahead. */
float un_prior_share(size_t lag, size_t lead, size_t lags);

/* The memory must be zeroed. */
void un_tracker_init(un_tracker *t, un_arena *arena, size_t bins, size_t stride, size_t references,
                     size_t most_lags, un_isa isa);
void un_tracker_set_prior(un_tracker *t, size_t tap, float variance);
/* Forgets everything. The prior must have been set. */
void un_tracker_start(un_tracker *t, size_t lags, double q, double drift);
/* Adds lags, whose prior must have been set, to a running filter. */
void un_tracker_lengthen(un_tracker *t, size_t lags);
/* Moves one reference's weights `by` lags later, and restarts. */
void un_tracker_shift(un_tracker *t, size_t reference, ptrdiff_t by);
/* Multiplies the prior of one reference by `ratio`. */
void un_tracker_reweigh(un_tracker *t, size_t reference, float ratio);

/* Each frame takes these two calls. `x` holds a spectrum for each tap. */
void un_tracker_predict(un_tracker *t, const float *const *x);
/* `d` is NULL if the frame teaches nothing. `known` is as in un_kalman_frame. `estimate`, if not
 * NULL, gets a prediction of d by weights too old to have seen any of it. */
void un_tracker_learn(un_tracker *t, const float *const *x, const float *d, const float *known,
                      float *estimate, float *variance);

/* out = the power of a tap's weights, averaged over 2 radius + 1 bins. The radius is at most 16. */
void un_tracker_tap_power(un_tracker *t, size_t tap, size_t radius, float *out);
double un_tracker_drift_ppm(const un_tracker *t);

#endif
