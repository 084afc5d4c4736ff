#include "numeric/delay.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"
#include "numeric/fft.h"
#include "numeric/level.h"

enum { PRIMARY, REFERENCE, FADE_SHARE = 100, PIECE_REACHES = 6 };
static const double CLEAR_PEAK = 10; /* Times the RMS of the correlation. */

typedef struct {
    const double *signal[2];
    un_level level[2];
    size_t frames, reach, size;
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
    size_t fade = s->frames / FADE_SHARE + 1;
    for (size_t n = from; n < un_min(to, fade); n++) x[n - from] *= (float)n / (float)fade;
    for (size_t n = un_max(from, s->frames - fade); n < to; n++)
        x[n - from] *= (float)(s->frames - 1 - n) / (float)fade;
    un_fft_forward_f32(&s->fft, s->samples, s->re[which], s->im[which]);
}

/* The reference reaches past the primary's piece on both sides, so the pieces add up exactly. */
static void add_piece(search *s, size_t from, size_t to) {
    size_t lead = un_min(from, s->reach);
    transform(s, PRIMARY, from, to, lead);
    transform(s, REFERENCE, from - lead, un_min(s->frames, to + s->reach), 0);
    const float *restrict d_re = s->re[PRIMARY], *restrict d_im = s->im[PRIMARY];
    const float *restrict x_re = s->re[REFERENCE], *restrict x_im = s->im[REFERENCE];
    float *restrict re = s->cross_re, *restrict im = s->cross_im;
    for (size_t k = 0; k <= s->size / 2; k++) {
        re[k] += d_re[k] * x_re[k] + d_im[k] * x_im[k];
        im[k] += d_im[k] * x_re[k] - d_re[k] * x_im[k];
    }
}

static un_delay find_peak(search *s) {
    for (size_t k = 0; k <= s->size / 2; k++) {
        float re = s->cross_re[k], im = s->cross_im[k];
        float gain = 1 / (sqrtf(re * re + im * im) + 1e-18F);
        s->cross_re[k] = re * gain, s->cross_im[k] = im * gain;
    }
    un_fft_inverse_f32(&s->fft, s->cross_re, s->cross_im, s->samples);
    ptrdiff_t reach = (ptrdiff_t)s->reach, best = 0;
    double peak = 0, total = 0;
    for (ptrdiff_t lag = -reach; lag <= reach; lag++) {
        double power = un_square(s->samples[lag < 0 ? lag + (ptrdiff_t)s->size : lag]);
        total += power;
        if (power > peak) peak = power, best = lag;
    }
    bool found = peak * 2 * (double)reach > un_square(CLEAR_PEAK) * (total - peak);
    return (un_delay){found, found ? best : 0};
}

un_status un_find_delay(const double *primary, const double *reference, size_t frames, size_t reach,
                        un_isa isa, un_delay *delay, un_error *err) {
    search s = {
        .signal = {primary, reference},
        .level = {un_measure_level(primary, frames, isa), un_measure_level(reference, frames, isa)},
        .frames = frames,
        .reach = un_min(reach, frames - (frames > 0))};
    *delay = (un_delay){0};
    if (!(s.level[PRIMARY].deviation > 0 && s.level[REFERENCE].deviation > 0) || s.reach == 0)
        return UN_OK;
    size_t piece = un_divide_up(frames, un_divide_up(frames, PIECE_REACHES * s.reach));
    s.size = un_fft_size_at_least(piece + (piece < frames ? 2 : 1) * s.reach);

    un_pool pool = {0};
    un_arena arena = {0};
    lay_out(&s, &arena, isa);
    arena = un_pool_arena(&pool, &arena);
    if (pool.failed) return UN_OUT_OF_MEMORY(err);
    lay_out(&s, &arena, isa);
    for (size_t from = 0; from < frames; from += piece)
        add_piece(&s, from, un_min(frames, from + piece));
    *delay = find_peak(&s);
    un_pool_free(&pool);
    return UN_OK;
}
