/* A Kaiser-windowed sinc, applied by overlap and save. */
#include "numeric/lowpass.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/window.h"

static const double TRANSITION = 0.2; /* As a share of the cutoff. */
/* Kaiser's rules for 82 dB: the window's shape, and the length times the transition's width. */
static const double BETA = 8.08, LENGTH_TIMES_WIDTH = 5.2;

/* The taps are centred on sample 0, so their spectrum is real. */
static void design(un_lowpass *l, double cutoff) {
    double *taps = l->output;
    memset(taps, 0, l->size * sizeof *taps);
    taps[0] = 2 * cutoff * un_bessel_i0(BETA);
    for (size_t k = 1; k <= l->half; k++) {
        double window = un_bessel_i0(BETA * sqrt(1 - un_square((double)k / (double)l->half)));
        taps[k] = window * sin(2 * UN_PI * cutoff * (double)k) / (UN_PI * (double)k);
        taps[l->size - k] = taps[k];
    }
    un_fft_forward_f64(&l->fft, taps, l->re, l->im);
    for (size_t k = 0; k <= l->size / 2; k++) l->response[k] = l->re[k] / l->re[0];
}

void un_lowpass_init(un_lowpass *l, un_arena *arena, double cutoff, un_isa isa) {
    double width = fmin(TRANSITION * cutoff, 2 * (0.5 - cutoff));
    *l = (un_lowpass){.half = (size_t)ceil(LENGTH_TIMES_WIDTH / width / 2), .held = NAN};
    l->size = un_fft_size_at_least(un_round_up(4 * l->half, 32));
    l->hop = l->size - 2 * l->half;
    un_fft_init_f64(&l->fft, arena, l->size, isa);
    l->input = un_arena_take(arena, l->size, sizeof(double));
    l->output = un_arena_take(arena, l->size, sizeof(double));
    l->response = un_arena_take(arena, l->size / 2 + 1, sizeof(double));
    l->re = un_arena_take(arena, l->size / 2 + 1, sizeof(double));
    l->im = un_arena_take(arena, l->size / 2 + 1, sizeof(double));
    if (arena->base) design(l, cutoff);
}

size_t un_lowpass_latency(const un_lowpass *l) { return l->hop + l->half; }

static void convolve(un_lowpass *l) {
    un_fft_forward_f64(&l->fft, l->input, l->re, l->im);
    for (size_t k = 0; k <= l->size / 2; k++)
        l->re[k] *= l->response[k], l->im[k] *= l->response[k];
    un_fft_inverse_f64(&l->fft, l->re, l->im, l->output);
    memmove(l->input, l->input + l->hop, 2 * l->half * sizeof(double));
    l->filled = 0;
}

static void take(un_lowpass *l, const double *in, size_t count) {
    double *to = l->input + 2 * l->half + l->filled, held = l->held;
    for (size_t n = 0; n < count; n++) {
        if (isfinite(in[n])) {
            for (size_t k = 0; isnan(held) && k < l->size; k++) l->input[k] = in[n];
            held = in[n];
        }
        to[n] = held;
    }
    l->held = held;
}

void un_lowpass_process(un_lowpass *l, const double *in, double *out, size_t count) {
    for (size_t at = 0, piece; at < count; at += piece) {
        piece = un_min(count - at, l->hop - l->filled);
        take(l, in + at, piece);
        memcpy(out + at, l->output + l->half + l->filled, piece * sizeof *out);
        if ((l->filled += piece) == l->hop) convolve(l);
    }
}
