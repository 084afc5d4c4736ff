#include "spectral/suppress/steps.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { SHORTEST_FRAME = 64, FIRST_FRAMES = 12 };
static const double FRAME_MS = 32;

/* The cepstrum is smoothed least where speech lives: at its envelope and its pitch. */
static const double COARSE_MS = 0.2, ENVELOPE_MS = 1.25;
static const float QUICK_MEMORY = 0.3F, ENVELOPE_MEMORY = 0.85F, DETAIL_MEMORY = 0.94F;
static const double SHORTEST_PITCH_MS = 2, LONGEST_PITCH_MS = 14.3;
static const double PEAK_WIDTH_MS = 0.25, PEAK_REACH_MS = 0.15;
static const float LEAST_PEAK = 0.5F;

size_t un_suppress_frame_size(double rate) {
    return un_fft_size_at_least(un_max(SHORTEST_FRAME, (size_t)(rate * FRAME_MS / 1000)));
}

static void plan_smoothing(un_suppress_steps *steps) {
    double lags_per_ms = (double)steps->stft.size / FRAME_MS;
    steps->first_pitch = (size_t)(SHORTEST_PITCH_MS * lags_per_ms) + 1;
    steps->end_pitch = (size_t)(LONGEST_PITCH_MS * lags_per_ms) + 1;
    steps->peak_width = un_max(1, (size_t)lround(PEAK_WIDTH_MS * lags_per_ms));
    steps->peak_reach = (size_t)(PEAK_REACH_MS * lags_per_ms);
    for (size_t lag = 0; lag < steps->stft.stride; lag++) {
        double ms = (double)lag / lags_per_ms;
        steps->usual_memory[lag] = ms < COARSE_MS     ? QUICK_MEMORY
                                   : ms < ENVELOPE_MS ? ENVELOPE_MEMORY
                                                      : DETAIL_MEMORY;
    }
}

void un_speech_smoother_init(un_speech_smoother *smoother, un_arena *arena, size_t stride) {
    smoother->cepstrum = un_arena_take(arena, stride, sizeof(float));
    smoother->memory = un_arena_take(arena, stride, sizeof(float));
}

void un_suppress_steps_init(un_suppress_steps *steps, un_arena *arena, double rate, double depth,
                            un_isa isa) {
    size_t size = un_suppress_frame_size(rate);
    un_stft *stft = &steps->stft;
    un_stft_init(stft, arena, size, size / UN_SUPPRESS_OVERLAP, UN_STFT_ROOT_HANN, isa);
    un_noise_ceiling_init(&steps->ceiling, arena, stft->bins, stft->stride, isa);
    steps->kernels = un_suppress_f32(isa);
    steps->convert = un_convert_f64(isa);
    un_speech_smoother_init(&steps->speech, arena, stft->stride);
    float **rows[] = {&steps->noise, &steps->stuck, &steps->usual_memory, &steps->power,
                      &steps->zeros};
    for (size_t r = 0; r < UN_COUNT(rows); r++)
        *rows[r] = un_arena_take(arena, stft->stride, sizeof(float));
    for (size_t r = 0; r < UN_COUNT(steps->scratch); r++)
        steps->scratch[r] = un_arena_take(arena, size, sizeof(float));
    steps->folded = un_arena_take(arena, size, sizeof(float));
    if (!arena->base) return;
    plan_smoothing(steps);
    un_suppress_set_depth(steps, depth);
    un_suppress_steps_reset(steps);
}

void un_suppress_steps_reset(un_suppress_steps *steps) {
    steps->frames_learnt = 0;
    steps->speech.has_begun = false;
    memset(steps->noise, 0, steps->stft.stride * sizeof(float));
    memset(steps->stuck, 0, steps->stft.stride * sizeof(float));
    un_noise_ceiling_reset(&steps->ceiling);
}

void un_suppress_set_depth(un_suppress_steps *steps, double depth) {
    steps->least_gain = (float)pow(10, -fmin(fmax(depth, 0), UN_SUPPRESS_MOST_DEPTH) / 20);
}

static bool is_constant(const double *samples, size_t count) {
    return memcmp(samples, samples + 1, (count - 1) * sizeof *samples) == 0;
}

bool un_suppress_load_hop(const un_suppress_steps *steps, const double *samples, double centre,
                          double scale, float *hop) {
    size_t count = steps->stft.hop;
    bool is_heard = !is_constant(samples, count) &&
                    steps->convert->to_float(hop, samples, centre, scale, count) < count / 2;
    if (!is_heard) memset(hop, 0, count * sizeof *hop);
    return is_heard;
}

/* A fresh tracker starts from the mean so far. */
void un_suppress_track(un_suppress_steps *steps) {
    size_t count = steps->stft.stride;
    if (steps->frames_learnt >= FIRST_FRAMES) {
        steps->kernels->track_noise(steps->noise, steps->stuck, steps->power, count);
        return;
    }
    float share = 1 / (float)++steps->frames_learnt;
    for (size_t k = 0; k < count; k++)
        steps->noise[k] = (1 - share) * steps->noise[k] + share * steps->power[k];
}

void un_suppress_cepstrum(un_suppress_steps *steps, const float *noise, float *cepstrum) {
    steps->kernels->log_excess(steps->scratch[0], steps->power, noise, steps->stft.stride);
    un_fft_inverse_f32(&steps->stft.fft, steps->scratch[0], steps->zeros, cepstrum);
}

size_t un_suppress_pitch(const un_suppress_steps *steps, const float *cepstrum) {
    return steps->kernels->find_peak(cepstrum, steps->first_pitch, steps->end_pitch,
                                     steps->peak_width, LEAST_PEAK);
}

void un_suppress_smooth(const un_suppress_steps *steps, un_speech_smoother *smoother,
                        const float *cepstrum, size_t pitch) {
    size_t count = steps->stft.stride;
    if (!smoother->has_begun) {
        memcpy(smoother->cepstrum, cepstrum, count * sizeof(float));
        memcpy(smoother->memory, steps->usual_memory, count * sizeof(float));
        smoother->has_begun = true;
    }
    steps->kernels->relax(smoother->memory, steps->usual_memory, count);
    for (size_t d = 0; pitch && d <= steps->peak_reach; d++)
        smoother->memory[pitch - d] = smoother->memory[pitch + d] = QUICK_MEMORY;
    steps->kernels->smooth(smoother->cepstrum, smoother->memory, cepstrum, count);
}

/* A cepstrum is even, so its transform is the real part of that of its first half, doubled. The
 * second half of `folded` stays zero. */
static const float *log_spectrum(un_suppress_steps *steps, const float *a, const float *b) {
    size_t half = steps->stft.size / 2;
    steps->kernels->add(steps->folded, a, b, half);
    steps->folded[0] /= 2, steps->folded[half] = (a[half] + b[half]) / 2;
    un_fft_forward_f32(&steps->stft.fft, steps->folded, steps->scratch[0], steps->scratch[1]);
    return steps->scratch[0];
}

void un_suppress_add_noise(un_suppress_steps *steps, const float *one, const float *other,
                           const float *noise, float *re, float *im, float *sum) {
    steps->kernels->keep_noise(re, im, log_spectrum(steps, one, other), noise, steps->least_gain,
                               steps->stft.stride);
    un_stft_synthesise(&steps->stft, re, im, sum);
}
