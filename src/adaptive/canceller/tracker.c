#include "adaptive/canceller/tracker.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/frames.h"
#include "base/common.h"

enum {
    GUARD = UN_MAX_LANES,
    MOST_TAPS = 256, /* Time and memory grow with its square. */
    SPREAD_RADIUS = 4,
    SPREAD_PERIOD = 4,
    FULL_BINS = 257 /* With fewer, a frame's evidence counts for less. */
};
static const float SPREAD_FLOOR = 0.01F; /* Of the prior. */
static const float SLOW_RATE = 0.05F;
static const double LEAST_Q = 1e-9, MOST_Q = 0.03;

size_t un_tracker_affordable_lags(size_t wanted, size_t references) {
    return un_min(wanted, MOST_TAPS / references) / 2 * 2;
}

float un_prior_share(size_t lag, size_t lead, size_t lags) {
    const double first = 0.6, fall_over_all = pow(0.7, 12), fall_ahead = 0.1;
    if (lag < lead) return (float)(first * pow(fall_ahead, (double)(lead - lag)));
    return (float)(first * pow(fall_over_all, (double)(lag - lead) / (double)lags));
}

void un_tracker_init(un_tracker *t, un_arena *arena, size_t bins, size_t stride, size_t references,
                     size_t most_lags, un_isa isa) {
    size_t taps = references * most_lags, row_bytes = stride * sizeof(float);
    *t = (un_tracker){.k = {.bins = bins, .stride = stride},
                      .kalman = un_kalman_f32(isa),
                      .spectra = un_spectra_f32(isa),
                      .vector = un_vector_f32(isa),
                      .references = references};
    un_kalman *k = &t->k;
    k->covariance = un_arena_take(arena, taps * taps, row_bytes);
    float **weights[] = {&k->newest, &t->middle, &k->oldest, &k->slow};
    for (size_t i = 0; i < UN_COUNT(weights); i++)
        *weights[i] = un_take_spectra(arena, taps, stride);
    float **spectra[] = {&k->turn, &k->by_newest, &k->by_oldest, &k->by_slow, &k->target};
    for (size_t i = 0; i < UN_COUNT(spectra); i++) *spectra[i] = un_take_spectra(arena, 1, stride);
    float **rows[] = {&k->surprise, &k->noise, &k->total, &t->row};
    for (size_t i = 0; i < UN_COUNT(rows); i++)
        *rows[i] = un_arena_take_padded(arena, GUARD, stride, GUARD, sizeof(float));
    k->prior = un_arena_take(arena, taps, row_bytes);
    k->spread = un_arena_take(arena, taps, row_bytes);
    k->scratch = un_arena_take(arena, 4 * taps * UN_MAX_LANES, sizeof(float));
}

static size_t tap_floats(const un_tracker *t) { return 2 * t->k.stride; }

void un_tracker_set_prior(un_tracker *t, size_t tap, float variance) {
    for (size_t bin = 0; bin < t->k.bins; bin++) t->k.prior[tap * t->k.stride + bin] = variance;
}

void un_tracker_tap_power(un_tracker *t, size_t tap, size_t radius, float *out) {
    size_t bins = t->k.bins, stride = t->k.stride;
    t->spectra->power(t->row, t->k.newest + tap * tap_floats(t), NULL, stride);
    for (size_t j = 0; j < radius; j++) {
        *(t->row - 1 - j) = t->row[j];
        t->row[bins + j] = t->row[bins - 1 - j];
    }
    t->spectra->smooth(out, t->row, radius, stride);
    memset(out + bins, 0, (stride - bins) * sizeof *out);
}

/* A path changes most where it is strongest. */
static void update_spread(un_tracker *t) {
    size_t stride = t->k.stride;
    for (size_t tap = 0; tap < t->k.taps; tap++) {
        float *spread = t->k.spread + tap * stride;
        un_tracker_tap_power(t, tap, SPREAD_RADIUS, spread);
        t->vector->add_scaled(spread, SPREAD_FLOOR, t->k.prior + tap * stride, stride);
    }
}

static void forget_older_weights(un_tracker *t, size_t first_tap) {
    size_t start = first_tap * tap_floats(t), count = t->k.taps * tap_floats(t) - start;
    float *older[] = {t->middle, t->k.oldest, t->k.slow};
    for (size_t i = 0; i < UN_COUNT(older); i++)
        memcpy(older[i] + start, t->k.newest + start, count * sizeof(float));
}

static void restart(un_tracker *t) {
    t->kalman->widen(&t->k, 0);
    forget_older_weights(t, 0);
    t->jump_ee = t->jump_ey = t->jump_yy = t->jump_variance = 0;
    t->age = 0;
}

void un_tracker_lengthen(un_tracker *t, size_t lags) {
    un_kalman *k = &t->k;
    size_t old_taps = k->taps, lanes = t->kalman->lanes;
    t->lags = lags;
    k->taps = lags * t->references;
    size_t old_size = old_taps * old_taps * lanes, size = k->taps * k->taps * lanes;
    for (size_t group = un_divide_up(k->bins, lanes); group--;) {
        float *block = k->covariance + group * size;
        memmove(block, k->covariance + group * old_size, old_size * sizeof(float));
        memset(block + old_size, 0, (size - old_size) * sizeof(float));
    }
    memset(k->newest + old_taps * tap_floats(t), 0,
           (k->taps - old_taps) * tap_floats(t) * sizeof(float));
    forget_older_weights(t, old_taps);
    t->kalman->widen(k, old_taps);
    update_spread(t);
}

void un_tracker_start(un_tracker *t, size_t lags, double q, double drift) {
    t->k.taps = 0;
    un_tracker_lengthen(t, lags);
    memset(t->k.noise, 0, t->k.stride * sizeof(float));
    t->q = q, t->drift = drift, t->delay = 0, t->movement = 0, t->age = 0;
    t->jump_ee = t->jump_ey = t->jump_yy = t->jump_variance = 0;
    t->spectra->phase_ramp(t->k.turn, 0, t->k.stride);
}

void un_tracker_shift(un_tracker *t, size_t reference, ptrdiff_t by) {
    ptrdiff_t lags = (ptrdiff_t)t->lags, step = (ptrdiff_t)(t->references * tap_floats(t));
    float *first = t->k.newest + reference * tap_floats(t);
    for (ptrdiff_t i = 0; i < lags; i++) {
        ptrdiff_t lag = by > 0 ? lags - 1 - i : i, from = lag - by;
        if (from >= 0 && from < lags)
            memmove(first + lag * step, first + from * step, tap_floats(t) * sizeof(float));
        else
            memset(first + lag * step, 0, tap_floats(t) * sizeof(float));
    }
    restart(t);
}

void un_tracker_reweigh(un_tracker *t, size_t reference, float ratio) {
    t->kalman->reweigh(&t->k, reference, t->references, ratio);
    forget_older_weights(t, 0);
    update_spread(t);
}

/* Errors that follow the filter's recent motion mean that it lags. A faster rise than this would
 * make q burst in pauses. */
static void tune_process_noise(un_tracker *t, const un_kalman_sums *sums) {
    const double speed = 1.2, most_lag = 0.3;
    double lag = sums->eu / sqrt((double)sums->ee * sums->uu + 1e-100);
    t->q *= exp(speed * fmin(lag, most_lag) * sqrt(fmin(1, (double)t->k.bins / FULL_BINS)));
}

/* A phase-locked loop on the slope of the error's phase. The slope of the filter's own motion shows
 * the drift that a fast filter has already absorbed. */
static void follow_drift(un_tracker *t, const un_kalman_sums *sums) {
    const double delay_gain = 0.15, drift_gain = 0.03, doubt = 100;
    double scale = -1 / (sums->slope_y + doubt), slip = delay_gain * scale * sums->slope_e;
    t->delay += slip;
    t->drift += drift_gain * (slip + scale * sums->slope_newest / 2);
}

/* A confident prediction that turns up, negated, in the error. Without the test of confidence an
 * unrelated reference would restart the filter again and again. */
static void watch_for_jump(un_tracker *t, const un_kalman_sums *sums) {
    const double memory = 0.6, least_correlation = 0.35, deviations = 4, confidence = 16;
    t->jump_ee = memory * t->jump_ee + sums->jump_ee;
    t->jump_ey = memory * t->jump_ey + sums->jump_ey;
    t->jump_yy = memory * t->jump_yy + sums->jump_yy;
    t->jump_variance = memory * t->jump_variance + sums->jump_variance;
    double telling_bins = t->jump_ee + t->jump_yy; /* Each adds up to 1 for each frame. */
    double threshold = fmax(least_correlation, deviations / sqrt(telling_bins + 1));
    if (!(t->jump_ey < -threshold * sqrt(t->jump_ee * t->jump_yy) &&
          t->jump_yy > confidence * t->jump_variance))
        return;
    float still_true = (float)fmax(0, 1 + t->jump_ey / t->jump_yy);
    for (size_t i = 0; i < t->k.taps * tap_floats(t); i++) t->k.newest[i] *= still_true;
    restart(t);
}

void un_tracker_predict(un_tracker *t, const float *const *x) {
    t->kalman->predict(&t->k, x, SLOW_RATE);
}

void un_tracker_learn(un_tracker *t, const float *const *x, const float *d, const float *known,
                      float *estimate, float *variance) {
    const double young_q = 0.01, youth = 30, least_noise = 1e-9;
    un_kalman *k = &t->k;
    if (t->age++ % SPREAD_PERIOD == 0) update_spread(t);
    t->q = un_clamp(t->q, fmax(LEAST_Q, young_q / un_square((double)t->age + youth)), MOST_Q);
    t->delay += t->drift;
    t->spectra->phase_ramp(k->turn, t->delay * UN_PI / (double)(k->bins - 1), k->stride);
    if (estimate) t->spectra->multiply(estimate, k->by_oldest, k->turn, k->stride);

    un_kalman_frame frame = {
        .x = x, .known = known, .q = (float)t->q, .teaches = d != NULL, .variance = variance};
    if (d) frame.noise_floor = (float)(least_noise * t->kalman->compare(k, d) / (double)k->bins);
    un_kalman_sums sums;
    t->kalman->absorb(k, &frame, &sums);
    t->movement = d ? sums.movement / (double)k->bins : 0;
    if (!d) return;

    float *updated = k->oldest;
    k->oldest = t->middle, t->middle = k->newest, k->newest = updated;
    tune_process_noise(t, &sums);
    follow_drift(t, &sums);
    watch_for_jump(t, &sums);
}

double un_tracker_drift_ppm(const un_tracker *t) {
    double hop = (double)(t->k.bins - 1) * 2 / UN_FRAME_BLOCKS;
    return 1e6 * t->drift / hop;
}
