#include "numeric/delay.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"
#include "numeric/fft.h"
#include "numeric/level.h"

enum { PRIMARY, REFERENCE, FADE_SHARE = 100, PIECE_REACHES = 6, HUMP_SURROUND = 32 };
static const double CLEAR_PEAK = 10, CLEAR_HUMP = 12; /* In standard deviations. */
static const double EVENT_SHARE = 0.25;

typedef struct {
    const double *signal[2];
    un_level level[2];
    size_t frames[2];
    size_t start; /* Of the primary, in frames of the reference. */
    size_t reach, smear, size;
    un_fft fft;
    float *samples, *re[2], *im[2], *cross_re, *cross_im;
} search;

static void lay_out(search *s, un_arena *arena, un_isa isa) {
    size_t bins = s->size / 2 + 1;
    un_fft_init_f32(&s->fft, arena, s->size, isa);
    s->samples = un_arena_take(arena, s->size, sizeof(float));
    float **spectra[] = {s->re, s->im, s->re + 1, s->im + 1, &s->cross_re, &s->cross_im};
    for (size_t i = 0; i < UN_COUNT(spectra); i++)
        *spectra[i] = un_arena_take(arena, bins, sizeof(float));
}

/* Puts frames `from` to `to` at `place` in a frame of zeros, and transforms it. Both ends of the
 * whole signal are faded, or whitening would find that they line up. */
static void transform(search *s, int which, size_t from, size_t to, size_t place) {
    float *x = s->samples + place;
    memset(s->samples, 0, s->size * sizeof(float));
    un_normalise(s->signal[which] + from, to - from, s->level[which], x);
    size_t frames = s->frames[which], fade = frames / FADE_SHARE + 1;
    for (size_t n = from; n < un_min(to, fade); n++) x[n - from] *= (float)n / (float)fade;
    for (size_t n = un_max(from, frames - fade); n < to; n++)
        x[n - from] *= (float)(frames - 1 - n) / (float)fade;
    un_fft_forward_f32(&s->fft, s->samples, s->re[which], s->im[which]);
}

/* The reference reaches past the primary's piece on both sides, so the pieces add up exactly. */
static void add_piece(search *s, size_t from, size_t to) {
    size_t lead = un_min(s->start + from, s->reach), end = s->start + to + s->reach;
    transform(s, PRIMARY, from, to, lead);
    transform(s, REFERENCE, s->start + from - lead, un_min(s->frames[REFERENCE], end), 0);
    const float *restrict d_re = s->re[PRIMARY], *restrict d_im = s->im[PRIMARY];
    const float *restrict x_re = s->re[REFERENCE], *restrict x_im = s->im[REFERENCE];
    float *restrict re = s->cross_re, *restrict im = s->cross_im;
    for (size_t k = 0; k <= s->size / 2; k++) {
        re[k] += d_re[k] * x_re[k] + d_im[k] * x_im[k];
        im[k] += d_im[k] * x_re[k] - d_re[k] * x_im[k];
    }
}

static void whiten_and_correlate(search *s) {
    for (size_t k = 0; k <= s->size / 2; k++) {
        float re = s->cross_re[k], im = s->cross_im[k];
        float gain = 1 / (sqrtf(re * re + im * im) + 1e-18F);
        s->cross_re[k] = re * gain, s->cross_im[k] = im * gain;
    }
    un_fft_inverse_f32(&s->fft, s->cross_re, s->cross_im, s->samples);
}

/* The correlation's power at the lags from -reach on, numbered from 0. */
static double power_at(const search *s, size_t index) {
    return un_square(s->samples[index < s->reach ? index + s->size - s->reach : index - s->reach]);
}

static double sum_power(const search *s, size_t from, size_t to, size_t *peak) {
    double sum = 0, highest = -1;
    for (size_t index = from; index < to; index++) {
        double power = power_at(s, index);
        sum += power;
        if (power > highest) highest = power, *peak = index;
    }
    return sum;
}

/* A drifting clock smears the peak, but a stretch of lags still stands above those around it. */
static bool find_hump(const search *s, double mean, size_t *peak) {
    size_t count = 2 * s->reach + 1, width = s->smear, best = 0, unused;
    double highest = 0;
    for (size_t from = 0; from + width <= count; from += width / 2) {
        double sum = sum_power(s, from, from + width, &unused);
        if (sum > highest) highest = sum, best = from;
    }
    if (highest == 0) return false;
    size_t from = best - un_min(best, HUMP_SURROUND * width);
    size_t to = un_min(count, best + (HUMP_SURROUND + 1) * width);
    double around = fmax(mean, sum_power(s, from, to, &unused) / (double)(to - from));
    double hump = sum_power(s, best, best + width, peak) / (double)width;
    bool beyond_smear = *peak + width < s->reach || *peak > s->reach + width;
    return beyond_smear && hump > around * (1 + CLEAR_HUMP * sqrt(2 / (double)width));
}

/* Whether one pair of sudden changes makes up much of the correlation at a peak. */
static bool rests_on_one_event(const search *s, size_t peak) {
    const double *d = s->signal[PRIMARY], *x = s->signal[REFERENCE];
    double sum = 0, largest = 0;
    for (size_t n = 1; n < s->frames[PRIMARY]; n++) {
        size_t m = s->start + n + s->reach - peak; /* It wraps round if it would be negative. */
        if (m == 0 || m >= s->frames[REFERENCE]) continue;
        double product = (d[n] - d[n - 1]) / s->level[PRIMARY].deviation *
                         ((x[m] - x[m - 1]) / s->level[REFERENCE].deviation);
        if (isfinite(product)) sum += product, largest = fmax(largest, fabs(product));
    }
    return largest > EVENT_SHARE * fabs(sum);
}

/* An unrelated step or click in each signal makes a peak too, at any lag. */
static void prefer_near_peak(const search *s, double least, size_t *peak) {
    size_t near = un_min(s->smear, s->reach), nearest = *peak;
    sum_power(s, s->reach - near, s->reach + near + 1, &nearest);
    if (nearest != *peak && power_at(s, nearest) > least && rests_on_one_event(s, *peak))
        *peak = nearest;
}

static un_delay find_peak(search *s) {
    size_t others = 2 * s->reach, peak = 0;
    whiten_and_correlate(s);
    double mean = sum_power(s, 0, others + 1, &peak);
    mean = (mean - power_at(s, peak)) / (double)others;
    if (s->smear > 1) prefer_near_peak(s, un_square(CLEAR_PEAK) * mean, &peak);
    bool found = power_at(s, peak) > un_square(CLEAR_PEAK) * mean ||
                 (s->smear > 1 && find_hump(s, mean, &peak));
    return (un_delay){found, found ? (ptrdiff_t)peak - (ptrdiff_t)s->reach : 0};
}

static un_status run(search *s, un_isa isa, un_delay *delay, un_error *err) {
    *delay = (un_delay){0};
    for (int which = PRIMARY; which <= REFERENCE; which++) {
        s->level[which] = un_measure_level(s->signal[which], s->frames[which], isa);
        if (!(s->level[which].deviation > 0) || s->reach == 0) return UN_OK;
    }
    size_t frames = s->frames[PRIMARY], after = s->frames[REFERENCE] - s->start - frames;
    size_t piece = un_divide_up(frames, un_divide_up(frames, PIECE_REACHES * s->reach));
    size_t overhang = piece < frames ? s->reach : un_min(s->reach, un_max(s->start, after));
    s->size = un_fft_size_at_least(piece + s->reach + overhang);

    un_pool pool = {0};
    un_arena arena = {0};
    lay_out(s, &arena, isa);
    arena = un_pool_arena(&pool, &arena);
    if (pool.failed) return UN_OUT_OF_MEMORY(err);
    lay_out(s, &arena, isa);
    for (size_t from = 0; from < frames; from += piece)
        add_piece(s, from, un_min(frames, from + piece));
    *delay = find_peak(s);
    un_pool_free(&pool);
    return UN_OK;
}

un_status un_find_delay(const double *primary, const double *reference, size_t frames, size_t reach,
                        un_isa isa, un_delay *delay, un_error *err) {
    search s = {.signal = {primary, reference},
                .frames = {frames, frames},
                .reach = un_min(reach, frames - (frames > 0))};
    return run(&s, isa, delay, err);
}

un_status un_find_delay_around(const double *primary, size_t frames, const double *reference,
                               size_t reference_frames, size_t start, size_t smear, un_isa isa,
                               un_delay *delay, un_error *err) {
    size_t overhang = un_max(start, reference_frames - start - frames);
    search s = {.signal = {primary, reference},
                .frames = {frames, reference_frames},
                .start = start,
                .smear = smear,
                .reach = un_max(overhang, frames / 2)};
    return run(&s, isa, delay, err);
}
