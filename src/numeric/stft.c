#include "numeric/stft.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/window.h"

static const double KAISER_BETA = 7;

static double window_at(un_stft_window window, size_t n, size_t size) {
    if (window == UN_STFT_KAISER) return un_kaiser(n, size, KAISER_BETA);
    return window == UN_STFT_HANN ? un_hann(n, size) : sqrt(un_hann(n, size));
}

static void write_windows(un_stft *stft, un_stft_window window) {
    for (size_t n = 0; n < stft->size; n++)
        stft->analysis[n] = (float)window_at(window, n, stft->size);
    for (size_t first = 0; first < stft->hop; first++) {
        double overlap = 0;
        for (size_t n = first; n < stft->size; n += stft->hop)
            overlap += un_square(stft->analysis[n]);
        for (size_t n = first; n < stft->size; n += stft->hop)
            stft->synthesis[n] = (float)(stft->analysis[n] / overlap);
    }
}

void un_stft_init(un_stft *stft, un_arena *arena, size_t size, size_t hop, un_stft_window window,
                  un_isa isa) {
    *stft = (un_stft){.size = size, .hop = hop, .bins = size / 2 + 1, .vector = un_vector_f32(isa)};
    stft->stride = un_round_up(stft->bins, UN_MAX_LANES);
    stft->analysis = un_arena_take(arena, size, sizeof(float));
    stft->synthesis = un_arena_take(arena, size, sizeof(float));
    stft->frame = un_arena_take(arena, size, sizeof(float));
    un_fft_init_f32(&stft->fft, arena, size, isa);
    if (arena->base) write_windows(stft, window);
}

un_stft un_pool_stft(un_pool *pool, size_t size, size_t hop, un_stft_window window, un_isa isa) {
    un_stft stft;
    un_arena arena = {0};
    un_stft_init(&stft, &arena, size, hop, window, isa);
    arena = un_pool_arena(pool, &arena);
    un_stft_init(&stft, &arena, size, hop, window, isa);
    return stft;
}

void un_stft_analyse(un_stft *stft, const float *samples, float *re, float *im) {
    stft->vector->multiply(stft->frame, samples, stft->analysis, stft->size);
    un_fft_forward_f32(&stft->fft, stft->frame, re, im);
}

static void make_frame(un_stft *stft, const float *re, const float *im) {
    un_fft_inverse_f32(&stft->fft, re, im, stft->frame);
    stft->vector->multiply(stft->frame, stft->frame, stft->synthesis, stft->size);
}

void un_stft_synthesise(un_stft *stft, const float *re, const float *im, float *sum) {
    make_frame(stft, re, im);
    stft->vector->add_scaled(sum, 1, stft->frame, stft->size);
}

size_t un_stft_frames(const un_stft *stft, size_t length) {
    return length ? (length + stft->size - 1) / stft->hop : 0;
}

/* Where a frame and the signal overlap. */
typedef struct {
    size_t in_frame, in_signal, count;
} overlap;

static overlap locate(const un_stft *stft, size_t t, size_t length) {
    size_t end = (t + 1) * stft->hop, inside = un_min(end, stft->size);
    size_t start = un_min(end - inside, length);
    return (overlap){stft->size - inside, start, un_min(end, length) - start};
}

void un_stft_read(un_stft *stft, const double *signal, size_t length, double centre, double scale,
                  size_t t, float *re, float *im) {
    overlap part = locate(stft, t, length);
    if (part.count < stft->size) memset(stft->frame, 0, stft->size * sizeof(float));
    float *to = stft->frame + part.in_frame;
    for (size_t n = 0; n < part.count; n++) {
        float sample = (float)((signal[part.in_signal + n] - centre) * scale);
        to[n] = sample - sample == 0 ? sample : 0;
    }
    un_stft_analyse(stft, stft->frame, re, im);
}

void un_stft_add(un_stft *stft, const float *re, const float *im, size_t t, double scale,
                 double *signal, size_t length) {
    overlap part = locate(stft, t, length);
    make_frame(stft, re, im);
    const float *from = stft->frame + part.in_frame;
    for (size_t n = 0; n < part.count; n++) signal[part.in_signal + n] += scale * from[n];
}
