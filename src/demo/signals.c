/* Noises, an engine and a room. */
#include "demo/signals.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "numeric/fft.h"

static void scale(double *samples, size_t count, double wanted, double present) {
    for (size_t n = 0; present > 0 && n < count; n++) samples[n] *= wanted / present;
}

void un_scale_to_rms(double *samples, size_t count, double rms) {
    double energy = 0;
    for (size_t n = 0; n < count; n++) energy += un_square(samples[n]);
    scale(samples, count, rms, sqrt(energy / (double)count));
}

double un_peak(const double *samples, size_t count) {
    double peak = 0;
    for (size_t n = 0; n < count; n++) peak = fmax(peak, fabs(samples[n]));
    return peak;
}

void un_scale_to_peak(double *samples, size_t count, double peak) {
    scale(samples, count, peak, un_peak(samples, count));
}

void un_make_white(double *out, size_t count, uint64_t seed) {
    un_random random = un_random_seeded(seed, UN_DRAW_WHITE);
    for (size_t n = 0; n < count; n++) out[n] = un_random_normal(&random);
    un_scale_to_rms(out, count, 1);
}

void un_make_uniform(double *out, size_t count, double peak, uint64_t seed) {
    un_random random = un_random_seeded(seed, UN_DRAW_UNIFORM);
    for (size_t n = 0; n < count; n++) out[n] = peak * (2 * un_random_uniform(&random) - 1);
}

/* A pole every two octaves, each with a zero an octave above it, falls by 3 dB an octave. */
void un_make_pink(double *out, size_t count, uint64_t seed) {
    enum { SECTIONS = 5 };
    const double lowest_pole = 1e-3; /* In cycles a sample. */
    un_random random = un_random_seeded(seed, UN_DRAW_PINK);
    for (size_t n = 0; n < count; n++) out[n] = un_random_normal(&random);
    for (int s = 0; s < SECTIONS; s++) {
        double pole = exp(-2 * UN_PI * ldexp(lowest_pole, 2 * s)), zero = pole * pole;
        double last_in = 0, last_out = 0;
        for (size_t n = 0; n < count; n++) {
            last_out = pole * last_out + out[n] - zero * last_in;
            last_in = out[n];
            out[n] = last_out;
        }
    }
    un_scale_to_rms(out, count, 1);
}

void un_make_engine(double *out, size_t count, double rate, uint64_t seed) {
    enum { HARMONICS = 12 };
    const double firing_hz = 60, swing_hz = 10, swing_seconds = 5, rumble = 0.2;
    un_make_pink(out, count, seed);
    double phase = 0;
    for (size_t n = 0; n < count; n++) {
        double swing = sin(2 * UN_PI * (double)n / (swing_seconds * rate));
        phase += 2 * UN_PI * (firing_hz + swing_hz * swing) / rate;
        out[n] *= rumble;
        for (int k = 1; k <= HARMONICS; k++) out[n] += sin(k * phase + k * k) / k;
    }
    un_scale_to_rms(out, count, 1);
}

static size_t direct_sound_at(double rate) { return (size_t)(0.002 * rate); }

size_t un_room_length(double rate, double t60) {
    return direct_sound_at(rate) + 1 + (size_t)(0.75 * t60 * rate);
}

void un_make_room(double *out, size_t taps, double rate, double t60, uint64_t seed) {
    if (taps == 0) return;
    un_random random = un_random_seeded(seed, UN_DRAW_ROOM);
    size_t direct = un_min(direct_sound_at(rate), taps - 1);
    memset(out, 0, taps * sizeof *out);
    for (size_t n = direct + 1; n < taps; n++)
        out[n] = un_random_normal(&random) * pow(1e-3, (double)(n - direct) / (t60 * rate));
    un_scale_to_rms(out, taps, 1 / sqrt((double)taps));
    out[direct] = 1;
    un_scale_to_rms(out, taps, 1 / sqrt((double)taps));
}

/* Overlap-add. */
un_status un_convolve(double *out, const double *in, size_t count, const double *path, size_t taps,
                      un_error *err) {
    size_t size = un_fft_size_at_least(un_max(4 * taps, 1024)), bins = size / 2 + 1;
    un_pool pool = {0};
    un_fft fft = un_pool_fft_f64(&pool, size, un_isa_best());
    double *frame = un_pool_take(&pool, size, sizeof *frame);
    double **filter = un_pool_rows(&pool, 2, bins), **piece = un_pool_rows(&pool, 2, bins);
    if (pool.failed) {
        un_pool_free(&pool);
        return UN_OUT_OF_MEMORY(err);
    }
    memcpy(frame, path, taps * sizeof *frame);
    un_fft_forward_f64(&fft, frame, filter[0], filter[1]);
    memset(out, 0, count * sizeof *out);
    for (size_t at = 0, hop = size - taps; at < count; at += hop) {
        memset(frame, 0, size * sizeof *frame);
        memcpy(frame, in + at, un_min(hop, count - at) * sizeof *frame);
        un_fft_forward_f64(&fft, frame, piece[0], piece[1]);
        for (size_t k = 0; k < bins; k++) {
            double re = piece[0][k], im = piece[1][k];
            piece[0][k] = re * filter[0][k] - im * filter[1][k];
            piece[1][k] = re * filter[1][k] + im * filter[0][k];
        }
        un_fft_inverse_f64(&fft, piece[0], piece[1], frame);
        for (size_t n = 0; n < size && at + n < count; n++) out[at + n] += frame[n];
    }
    un_pool_free(&pool);
    return UN_OK;
}
