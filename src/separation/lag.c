/* In an instantaneous mixture a source reaches all channels in phase, so the imaginary part of the
 * cross-spectrum averages to nothing, over time and over frequency. Each point of the spectrogram
 * counts alike, however loud. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/ica.h"
#include "kernels/vector.h"
#include "numeric/stft.h"
#include "separation/ica.h"

enum { SHORTEST_FRAME = 32, LONGEST_FRAME = 1 << 17, FRAMES_PER_RECORDING = 16 };
enum { MOST_COMPONENTS = 6, MOST_FRAMES = 192 };
enum { GROUP_BINS = 8, GUARD_BINS = 2 /* The window ties a bin to so many beside it. */ };
static const double CONVINCING = 3, CONVINCING_ERRORS = 4.5, FAINT_BIN = 1e-3, NEAR_GAUSSIAN = 0.1;

size_t un_frame_length(double seconds, double rate, size_t frames) {
    size_t length = SHORTEST_FRAME;
    while (sqrt(2) * (double)length < seconds * rate && length < LONGEST_FRAME &&
           2 * length * FRAMES_PER_RECORDING <= frames)
        length *= 2;
    return length;
}

/* Near 1 by chance alone, and 10 or more in a room. Bins that hold no sound are left out. */
static double evidence(const un_stft *stft, const float *lags, const float *power, size_t pairs) {
    double mean = 0, sum = 0, weights = 0;
    for (size_t f = 1; f + 1 < stft->bins; f++) mean += power[f] / (double)stft->bins;
    for (size_t f = 1; f + 1 < stft->bins; f++) {
        double steady = 0, by_chance = 0;
        for (size_t p = 0; p < pairs; p++) {
            steady += un_square(lags[2 * p * stft->stride + f]);
            by_chance += lags[(2 * p + 1) * stft->stride + f];
        }
        if (by_chance == 0) continue;
        double weight = power[f] / (power[f] + FAINT_BIN * mean);
        sum += weight * steady / by_chance;
        weights += weight;
    }

    return weights > 0 ? sum / weights : 0;
}

/* Sources that lag in opposite ways cancel over time. But while one is the louder, the lag has one
 * sign at all frequencies, so two interleaved halves of a frame's bins agree. The root
 * keeps a few frames from outweighing the rest. */
static double agreement(const un_stft *stft, const float *lags, size_t pairs) {
    double sum = 0;
    for (size_t p = 0; p < pairs; p++) {
        double halves[2] = {0};
        for (size_t f = 1; f + 1 < stft->bins; f++)
            if (f % GROUP_BINS >= GUARD_BINS)
                halves[f / GROUP_BINS % 2] += lags[2 * p * stft->stride + f];
        sum += halves[0] * halves[1];
    }
    return copysign(sqrt(fabs(sum)), sum);
}

/* Steady waves that share a harmonic keep a fixed phase there, with no delay at all. They have
 * light tails, and whatever can be separated in a room has heavy ones. */
static bool holds_only_waves(const un_components *z, size_t count) {
    double sum = 0, largest = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        double kurtosis = un_excess_kurtosis(z, k);
        sum += kurtosis;
        largest = fmax(largest, kurtosis);
    }
    return largest < NEAR_GAUSSIAN && sum < -2 * NEAR_GAUSSIAN;
}

un_status un_find_lag(bool *lags, const un_components *z, double rate, un_pool *pool,
                      const un_machine *machine, un_error *err) {
    size_t size = un_frame_length(UN_STEADY_SECONDS, rate, z->frames);
    size_t n = un_min(z->count, MOST_COMPONENTS), pairs = n * (n - 1) / 2;
    size_t frames = un_min(z->frames / size, MOST_FRAMES);
    *lags = false;
    if (n < 2 || frames == 0) return UN_OK;

    un_stft stft = un_pool_stft(pool, size, size / 2, UN_STFT_HANN, machine->isa);
    float *spectra = un_pool_take(pool, 2 * n * stft.stride, sizeof(float));
    size_t length = 2 * pairs * stft.stride;
    float *sums = un_pool_take(pool, length, sizeof(float));
    float *latest = un_pool_take(pool, length, sizeof(float));
    float *power = un_pool_take(pool, stft.stride, sizeof(float));
    if (pool->failed) return UN_OUT_OF_MEMORY(err);

    double agreed = 0, by_chance = 0;
    for (size_t t = 0; t < frames; t++) {
        const float *start = z->samples + t * (z->frames / frames);
        for (size_t i = 0; i < n; i++)
            un_stft_analyse(&stft, start + i * z->stride, spectra + 2 * i * stft.stride,
                            spectra + (2 * i + 1) * stft.stride);
        memset(latest, 0, length * sizeof *latest);
        un_ica_f32(machine->isa)->add_lags(latest, power, spectra, n, stft.stride);
        un_vector_f32(machine->isa)->add_scaled(sums, 1, latest, length);
        double now = agreement(&stft, latest, pairs);
        agreed += now, by_chance += now * now;
    }
    bool is_evident = evidence(&stft, sums, power, pairs) > CONVINCING ||
                      agreed > CONVINCING_ERRORS * sqrt(by_chance);
    *lags = is_evident && !holds_only_waves(z, n);
    return UN_OK;
}
