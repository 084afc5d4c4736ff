#include "adaptive/canceller/short_filter.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/tracker.h"
#include "base/common.h"
#include "numeric/cholesky.h"

enum { GUARD = UN_MAX_LANES, MOST_WEIGHTS = 128, RADIUS = 2 };

static double *take_doubles(un_arena *arena, size_t count) {
    return un_arena_take(arena, count, sizeof(double));
}

static size_t equation_count(const un_short_filter *f) { return f->count * (f->count + 1); }

void un_short_init(un_short_filter *f, un_arena *arena, size_t hop, size_t references, un_isa isa) {
    size_t taps = UN_SHORT_REACH, stride = un_round_up(hop + 1, un_lagged_f64(isa)->lanes);
    while (taps > UN_GRAM_TILE && taps * references > MOST_WEIGHTS) taps /= 2;
    *f = (un_short_filter){.hop = hop,
                           .stride = stride,
                           .references = references,
                           .taps = taps,
                           .lead = taps / 4,
                           .count = taps * references + 1,
                           .lagged = un_lagged_f64(isa),
                           .spectra = un_spectra_f32(isa),
                           .vector = un_vector_f64(isa)};
    un_fft_init_f64(&f->fft, arena, 2 * hop, isa);
    f->weights = take_doubles(arena, f->count);
    f->prior = take_doubles(arena, f->count);
    f->narrowed = take_doubles(arena, f->count);
    f->gains = take_doubles(arena, f->count);
    f->before = take_doubles(arena, f->count);
    double **equations[] = {&f->kept, &f->fresh, &f->factor, &f->inverse};
    for (size_t i = 0; i < UN_COUNT(equations); i++)
        *equations[i] = take_doubles(arena, equation_count(f));
    f->columns = take_doubles(arena, f->count * 2 * stride);
    double **spectra[] = {&f->primary, &f->residual, &f->cell_weights, &f->samples};
    for (size_t i = 0; i < UN_COUNT(spectra); i++) *spectra[i] = take_doubles(arena, 2 * stride);
    double **rows[] = {f->plain, f->plain + 1, f->roots, f->roots + 1, &f->row};
    for (size_t i = 0; i < UN_COUNT(rows); i++)
        *rows[i] = un_arena_take_padded(arena, GUARD, stride, GUARD, sizeof(double));
    for (ptrdiff_t k = -1; arena->base && k <= (ptrdiff_t)stride; k++) {
        f->roots[0][k] = cos(UN_PI * (double)k / (double)hop);
        f->roots[1][k] = -sin(UN_PI * (double)k / (double)hop);
    }
    if (!arena->base) return;
    double *constant = f->columns + (f->count - 1) * 2 * stride;
    constant[0] = (double)hop, constant[1] = -0.5 * (double)hop;
    f->prior[f->count - 1] = 1e100;
}

void un_short_set_prior(un_short_filter *f, size_t reference, double gain) {
    for (size_t j = 0; j < f->taps; j++)
        f->prior[reference * f->taps + j] = gain * un_prior_share(j, f->lead, f->taps);
}

void un_short_fade(un_short_filter *f, double memory) {
    for (size_t i = 0; i < equation_count(f); i++)
        f->kept[i] = memory > 0 ? memory * f->kept[i] : 0;
}

void un_short_reset(un_short_filter *f) {
    un_short_fade(f, 0);
    memset(f->weights, 0, f->count * sizeof(double));
}

/* The spectra of the two blocks that end with `block`, and of them delayed by up to lags - 1. */
static void lagged_spectra(un_short_filter *f, const float *block, size_t lags, double *out) {
    size_t hop = f->hop;
    const float *first = block - hop, *last = block + hop - 1;
    double changes[UN_SHORT_REACH] = {0}, *re = f->plain[0], *im = f->plain[1];
    for (size_t n = 0; n < 2 * hop; n++) f->samples[n] = first[n];
    un_fft_forward_f64(&f->fft, f->samples, re, im);
    re[-1] = re[1], im[-1] = -im[1];
    re[hop + 1] = re[hop - 1], im[hop + 1] = -im[hop - 1];
    for (size_t j = 0; j + 1 < lags; j++) changes[j] = (double)*(first - 1 - j) - *(last - j);
    f->lagged->slide(out, (const double *const *)f->plain, (const double *const *)f->roots, changes,
                     lags, f->stride);
}

void un_short_view(un_short_filter *f, const float *primary, const float *const *references) {
    lagged_spectra(f, primary, 1, f->primary);
    for (size_t r = 0; r < f->references; r++)
        lagged_spectra(f, references[r] + f->lead, f->taps,
                       f->columns + r * f->taps * 2 * f->stride);
}

static void find_residual(un_short_filter *f, const float *rival) {
    size_t length = 2 * f->stride;
    memcpy(f->residual, f->primary, length * sizeof(double));
    if (rival) {
        lagged_spectra(f, rival, 1, f->cell_weights);
        f->vector->add_scaled(f->residual, -1, f->cell_weights, length);
        return;
    }
    for (size_t i = 0; i < f->count; i++) f->gains[i] = -f->weights[i];
    f->vector->add_combination(f->residual, f->gains, f->count, f->columns, length, length);
}

/* The floor keeps a lucky cell, or a perfect fit, from taking all the weight. */
static void weigh_cells(un_short_filter *f, double doubt) {
    const double share_of_residual = 1e-4, share_of_primary = 1e-10;
    size_t bins = f->hop + 1, stride = f->stride;
    const double *re = f->residual, *im = re + stride, *d = f->primary;
    double *restrict power = f->row, *restrict weights = f->cell_weights;
    for (size_t k = 0; k < bins; k++) power[k] = re[k] * re[k] + im[k] * im[k];
    for (size_t j = 0; j < RADIUS; j++) {
        *(power - 1 - j) = power[j];
        power[bins + j] = power[bins - 1 - j];
    }
    double left = f->vector->dot(re, re, bins) + f->vector->dot(im, im, bins);
    double whole = f->vector->dot(d, d, bins) + f->vector->dot(d + stride, d + stride, bins);
    double floor = (share_of_residual * doubt * left + share_of_primary * whole) / (double)bins;
    double scale = doubt / (2 * RADIUS + 1);
    for (size_t k = 0; k < bins; k++) {
        const double *p = power + k;
        weights[k] = 1 / (scale * (p[-2] + p[-1] + p[0] + p[1] + p[2]) + floor + 1e-100);
    }
    memset(weights + bins, 0, (stride - bins) * sizeof *weights);
    memcpy(weights + stride, weights, stride * sizeof *weights);
}

void un_short_weigh(un_short_filter *f, double doubt, const float *rival) {
    size_t n = f->count, length = 2 * f->stride;
    find_residual(f, rival);
    weigh_cells(f, doubt);
    f->lagged->gram(f->fresh, f->columns, f->cell_weights, n - 1, length, n);
    const double *constant = f->columns + (n - 1) * length;
    double weighted[] = {constant[0] * f->cell_weights[0], constant[1] * f->cell_weights[1]};
    for (size_t i = 0; i < n; i++)
        f->fresh[(n - 1) * n + i] =
            weighted[0] * f->columns[i * length] + weighted[1] * f->columns[i * length + 1];
    f->vector->multiply(f->samples, f->cell_weights, f->primary, length);
    for (size_t i = 0; i < n; i++)
        f->fresh[n * n + i] = f->vector->dot(f->columns + i * length, f->samples, length);
}

/* A row of a lower triangle, rounded up to whole vectors. */
static size_t width_of(const un_short_filter *f, size_t row) {
    return un_min(un_round_up(row + 1, UN_GRAM_TILE), f->count);
}

/* Row i of `inverse` becomes row i of the factor's inverse. */
static void invert_factor(un_short_filter *f) {
    size_t n = f->count;
    memset(f->inverse, 0, n * n * sizeof(double));
    for (size_t i = 0; i < n; i++) {
        double *row = f->inverse + i * n, scale = 1 / f->factor[i * n + i];
        row[i] = scale;
        for (size_t j = 0; j < i; j++) f->gains[j] = -scale * f->factor[i * n + j];
        f->vector->add_combination(row, f->gains, i, f->inverse, n, width_of(f, i));
    }
}

static bool solve_with(un_short_filter *f, const double *prior) {
    const double rounding = 1e-12;
    size_t n = f->count;
    for (size_t i = 0; i < equation_count(f); i++) f->factor[i] = f->kept[i] + f->fresh[i];
    for (size_t i = 0; i < n; i++)
        f->factor[i * n + i] = (1 + rounding) * f->factor[i * n + i] + 1 / prior[i];
    if (!un_cholesky(f->factor, n)) return false;
    memcpy(f->weights, f->factor + n * n, n * sizeof(double));
    un_cholesky_solve(f->factor, n, f->weights);
    return true;
}

/* The trace of the weights' covariance times the fresh matrix. Leaves each weight's variance in
 * `narrowed`. */
static double leverage(un_short_filter *f) {
    size_t n = f->count;
    double trace = 0, *covariance = f->factor;
    invert_factor(f);
    for (size_t i = 0; i < n; i++) {
        size_t width = width_of(f, i);
        memset(covariance, 0, width * sizeof(double));
        for (size_t k = i; k < n; k++) f->gains[k] = f->inverse[k * n + i];
        f->vector->add_combination(covariance, f->gains + i, n - i, f->inverse + i * n, n, width);
        f->narrowed[i] = covariance[i];
        covariance[i] /= 2;
        trace += 2 * f->vector->dot(covariance, f->fresh + i * n, i + 1);
    }
    return trace;
}

/* A direct path needs few of the taps, and each idle one adds its own error. So a tap that does not
 * stand out from its uncertainty gets a prior smaller than that uncertainty, unless the data have
 * said little about it yet. */
static void narrow_prior(un_short_filter *f) {
    const double standing_out = 4, narrowest = 0.1, caution = 30;
    for (size_t i = 0; i + 1 < f->count; i++) {
        double variance = f->narrowed[i], evidence = un_square(f->weights[i]) / variance;
        double share = narrowest + caution * variance / f->prior[i] +
                       un_square(un_square(evidence / standing_out));
        f->narrowed[i] = 1 / (1 / f->prior[i] + 1 / (variance * share));
    }
    f->narrowed[f->count - 1] = f->prior[f->count - 1];
}

static double movement(un_short_filter *f) {
    size_t n = f->count;
    double *change = f->before, *scaled = f->narrowed;
    memset(scaled, 0, n * sizeof *scaled);
    f->vector->add_scaled(change, -1, f->weights, n);
    for (size_t i = 0; i < n; i++)
        f->vector->add_scaled(scaled, change[i], f->factor + i * n, i + 1);
    return f->vector->dot(scaled, scaled, n);
}

un_short_fit un_short_solve(un_short_filter *f) {
    un_short_fit fit = {0};
    memcpy(f->before, f->weights, f->count * sizeof(double));
    if (!solve_with(f, f->prior)) return fit;
    fit.leverage = leverage(f);
    narrow_prior(f);
    if (solve_with(f, f->narrowed)) fit.movement = movement(f);
    return fit;
}

void un_short_keep(un_short_filter *f) {
    f->vector->add_scaled(f->kept, 1, f->fresh, equation_count(f));
    memset(f->fresh, 0, equation_count(f) * sizeof(double));
}

void un_short_apply(const un_short_filter *f, const float *const *references, size_t count,
                    float *estimate) {
    memset(estimate, 0, count * sizeof *estimate);
    for (size_t r = 0; r < f->references; r++) {
        float taps[UN_SHORT_REACH];
        for (size_t j = 0; j < f->taps; j++) taps[j] = (float)f->weights[r * f->taps + j];
        f->spectra->filter(estimate, taps, f->taps, references[r] + f->lead, count);
    }
}

ptrdiff_t un_short_peak(const un_short_filter *f, size_t reference) {
    const double *weights = f->weights + reference * f->taps;
    size_t peak = f->lead;
    for (size_t j = 0; j < f->taps; j++)
        if (fabs(weights[j]) > fabs(weights[peak])) peak = j;
    return (ptrdiff_t)peak - (ptrdiff_t)f->lead;
}
