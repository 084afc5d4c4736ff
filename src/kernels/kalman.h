/* A Kalman filter with a full covariance in each frequency bin, neighbouring bins in the lanes.
 *
 * A row is `stride` floats, zero past `bins`. A spectrum is a row of real parts, then one of
 * imaginary parts. The model is d = turn (w . x) + noise, in each bin. */
#ifndef UN_KERNELS_KALMAN_H
#define UN_KERNELS_KALMAN_H

#include "kernels/dispatch.h"

typedef struct {
    size_t bins, stride;
    size_t taps; /* Over all references. Even. */
    /* For each vector of bins, taps^2 vectors. Rows come in pairs i, i + 1: for each j below i,
     * P[i][j] and P[i+1][j]; then P[i+1][i], and the two diagonal elements, which are real. */
    float *covariance;
    float *newest, *oldest, *slow; /* Weights: a spectrum for each tap. */
    float *prior, *spread;         /* Rows for each tap: starting variance, process noise per q. */
    float *turn;                   /* A spectrum of unit magnitude. */
    float *by_newest, *by_oldest, *by_slow; /* Spectra: w . x for each set of weights. */
    float *target;                          /* The spectrum d / turn. */
    float *surprise; /* A row of |target - by_newest|^2, with a zero before and after it. */
    float *noise;    /* A row: the running estimate of the noise's power. */
    float *total;    /* A row: the variance of the innovation. */
    float *scratch;  /* 4 taps UN_MAX_LANES floats. */
} un_kalman;

typedef struct {
    const float *const *x; /* A spectrum for each tap. */
    const float *known;    /* A row: the noise's power as another pass saw it, or NULL. */
    float q;               /* Process noise. */
    float noise_floor;
    bool teaches;    /* If not, the covariance only grows. */
    float *variance; /* Gets a row: the variance of w . x. */
} un_kalman_frame;

/* With y = by_oldest, e = target - y, u = y - by_slow, and S the innovation's variance: */
typedef struct {
    /* Summed over the bins with weight 1 / (S + |e|^2). */
    float ee, eu, uu;
    float slope_e, slope_newest, slope_y; /* omega Im(e y*), omega Im(by_newest y*), |omega y|^2 */
    float movement;                       /* |by_newest - y|^2 */
    /* With weight 1 / (S + |e|^2 + |y|^2). */
    float jump_ee, jump_ey, jump_yy, jump_variance;
} un_kalman_sums;

typedef struct {
    size_t lanes;
    /* Fills by_newest, by_oldest and by_slow, then moves `slow` toward `oldest` by `rate`. */
    void (*predict)(const un_kalman *k, const float *const *x, float rate);
    /* Shifts all three predictions by `share` of the way from turn by_newest to `actual`. */
    void (*anchor)(const un_kalman *k, const float *actual, float share);
    /* Fills target and surprise. Returns the sum of the surprise. */
    float (*compare)(const un_kalman *k, const float *d);
    /* Updates the noise and the covariance, and writes the updated `newest` over `oldest`. */
    void (*absorb)(const un_kalman *k, const un_kalman_frame *frame, un_kalman_sums *sums);
    /* Adds the innovation's correlation with x to the spectrum `sums`, and its squared size to the
     * row after that. Returns |correlation|^2 over that size, summed over the bins. An
     * innovation under `negligible` times the prediction's power scores little. */
    float (*probe)(const un_kalman *k, const float *x, float negligible, float *sums);
    /* Adds the prior to the covariance's diagonal, from tap `first` on. */
    void (*widen)(const un_kalman *k, size_t first);
    /* Multiplies the prior of every `step`th tap from `first` by `ratio`, and keeps what the data
     * have taught. */
    void (*reweigh)(const un_kalman *k, size_t first, size_t step, float ratio);
} un_kalman_kernels;

UN_KERNELS(un_kalman_kernels, un_kalman_f32)

#endif
