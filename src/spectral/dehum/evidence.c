#include "spectral/dehum/evidence.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/window.h"
#include "spectral/dehum/hum.h"

enum { OVERLAP = 4, PADDING = 2, TOP_BINS = 2 };
static const double FRAME_SECONDS = 0.064;
static const float FLOOR_PER_SAMPLE = 1e-9F; /* Keeps rounding errors from being raised to lines. */
static const double LEVELLED_BIN_POWER = 0.056; /* About 1 / 15: the bins that are summed. */

void un_leveller_init(un_leveller *leveller, un_arena *arena, double rate, un_isa isa) {
    size_t size = un_fft_size_at_least((size_t)(rate * FRAME_SECONDS));
    un_stft_init(&leveller->stft, arena, size, size / OVERLAP, UN_STFT_ROOT_HANN, isa);
    size_t stride = leveller->stft.stride;
    leveller->kernels = un_evidence_f32(isa);
    leveller->frame = un_arena_take(arena, size, sizeof(float));
    leveller->sum = un_arena_take(arena, size, sizeof(float));
    for (int i = 0; i < 2; i++) {
        leveller->re[i] = un_arena_take(arena, stride, sizeof(float));
        leveller->im[i] = un_arena_take(arena, stride, sizeof(float));
    }
    for (int i = 0; i < 3; i++) {
        float *padded = un_arena_take(arena, stride + 2 * UN_MAX_LANES, sizeof(float));
        leveller->power[i] = padded ? padded + UN_MAX_LANES : NULL;
    }
}

void un_leveller_reset(un_leveller *leveller) {
    size_t size = leveller->stft.size, stride = leveller->stft.stride;
    memset(leveller->frame, 0, size * sizeof(float));
    memset(leveller->sum, 0, size * sizeof(float));
    memset(leveller->re[0], 0, stride * sizeof(float));
    memset(leveller->im[0], 0, stride * sizeof(float));
    for (int i = 0; i < 3; i++) memset(leveller->power[i], 0, stride * sizeof(float));
}

static void make_oldest_newest(float **rows, size_t count) {
    float *oldest = rows[count - 1];
    memmove(rows + 1, rows, (count - 1) * sizeof *rows);
    rows[0] = oldest;
}

static float *slide(float *frame, const un_stft *stft) {
    size_t kept = stft->size - stft->hop;
    memmove(frame, frame + stft->hop, kept * sizeof *frame);
    return memset(frame + kept, 0, stft->hop * sizeof *frame);
}

const float *un_leveller_step(un_leveller *l, const float *samples, size_t count) {
    un_stft *stft = &l->stft;
    float *newest = slide(l->frame, stft);
    for (size_t n = 0; n < count; n++) newest[n] = isnan(samples[n]) ? 0 : samples[n];
    make_oldest_newest(l->re, 2), make_oldest_newest(l->im, 2), make_oldest_newest(l->power, 3);
    un_stft_analyse(stft, l->frame, l->re[0], l->im[0]);
    l->kernels->power(l->power[0], l->re[0], l->im[0], stft->stride);
    l->kernels->level(l->re[1], l->im[1], l->power, FLOOR_PER_SAMPLE * (float)stft->size,
                      stft->stride);
    slide(l->sum, stft);
    un_stft_synthesise(stft, l->re[1], l->im[1], l->sum);
    return l->sum;
}

void un_line_spectrum_init(un_line_spectrum *s, un_arena *arena, double rate, double seconds,
                           const un_leveller *leveller, un_isa isa) {
    s->length = un_max(OVERLAP, (size_t)lround(rate * seconds));
    size_t size = un_fft_size_at_least(PADDING * s->length);
    s->bins = size / 2 + 1, s->stride = un_round_up(s->bins, UN_MAX_LANES);
    s->bin_hz = rate / (double)size;
    double sample_power = LEVELLED_BIN_POWER / ((double)leveller->stft.size / 2);
    s->gain = (float)(1 / (sample_power * 3 / 8 * (double)s->length));
    s->kernels = un_evidence_f32(isa), s->vector = un_vector_f32(isa);
    un_fft_init_f32(&s->fft, arena, size, isa);
    s->window = un_arena_take(arena, s->length, sizeof(float));
    s->frame = un_arena_take(arena, size, sizeof(float));
    s->re = un_arena_take(arena, s->stride, sizeof(float));
    s->im = un_arena_take(arena, s->stride, sizeof(float));
    for (size_t n = 0; arena->base && n < s->length; n++)
        s->window[n] = (float)un_hann(n, s->length);
}

void un_line_spectrum_score(un_line_spectrum *s, const float *levelled, float *score) {
    s->vector->multiply(s->frame, levelled, s->window, s->length);
    un_fft_forward_f32(&s->fft, s->frame, s->re, s->im);
    s->kernels->score(score, s->re, s->im, s->gain, s->stride);
    size_t low_bins = un_min(s->bins, (size_t)(UN_HUM_LOWEST_HZ / s->bin_hz));
    memset(score, 0, low_bins * sizeof *score);
    memset(score + s->bins - TOP_BINS, 0, TOP_BINS * sizeof *score);
}
