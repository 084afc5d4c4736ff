/* In an instantaneous mixture a source reaches all channels in phase, so the imaginary part of the
 * cross-spectrum averages to nothing. Each point of the spectrogram counts alike, however loud. */
#include <math.h>

#include "base/common.h"
#include "kernels/ica.h"
#include "numeric/stft.h"
#include "separation/ica.h"

enum { SHORTEST_FRAME = 32, LONGEST_FRAME = 1 << 17, FRAMES_PER_RECORDING = 16 };
enum { MOST_COMPONENTS = 6, MOST_FRAMES = 192 };

size_t un_frame_length(double seconds, double rate, size_t frames) {
    size_t length = SHORTEST_FRAME;
    while (sqrt(2) * (double)length < seconds * rate && length < LONGEST_FRAME &&
           2 * length * FRAMES_PER_RECORDING <= frames)
        length *= 2;
    return length;
}

static un_lag summarise(const un_stft *stft, const float *lags, const float *power, size_t pairs,
                        size_t frames) {
    double evidence = 0, out_of_phase = 0, total = 0;
    for (size_t f = 1; f + 1 < stft->bins; f++) {
        double steady = 0, by_chance = 0;
        for (size_t p = 0; p < pairs; p++) {
            steady += un_square(lags[2 * p * stft->stride + f]);
            by_chance += lags[(2 * p + 1) * stft->stride + f];
        }
        if (by_chance > 0) evidence += steady / by_chance;
        out_of_phase += power[f] * (steady - by_chance) / un_square((double)frames);
        total += power[f];
    }
    return (un_lag){evidence / (double)(stft->bins - 2), total > 0 ? out_of_phase / total : 0};
}

un_status un_measure_lag(un_lag *lag, const un_components *z, double rate, un_pool *pool,
                         const un_machine *machine, un_error *err) {
    size_t size = un_frame_length(UN_STEADY_SECONDS, rate, z->frames);
    size_t n = un_min(z->count, MOST_COMPONENTS), pairs = n * (n - 1) / 2;
    size_t frames = un_min(z->frames / size, MOST_FRAMES);
    *lag = (un_lag){0};
    if (n < 2 || frames == 0) return UN_OK;

    un_stft stft;
    un_arena arena = {0};
    un_stft_init(&stft, &arena, size, size / 2, UN_STFT_HANN, machine->isa);
    arena = un_pool_arena(pool, &arena);
    float *spectra = un_pool_take(pool, 2 * n * stft.stride, sizeof(float));
    float *lags = un_pool_take(pool, 2 * pairs * stft.stride, sizeof(float));
    float *power = un_pool_take(pool, stft.stride, sizeof(float));
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    un_stft_init(&stft, &arena, size, size / 2, UN_STFT_HANN, machine->isa);

    for (size_t t = 0; t < frames; t++) {
        const float *start = z->samples + t * (z->frames / frames);
        for (size_t i = 0; i < n; i++)
            un_stft_analyse(&stft, start + i * z->stride, spectra + 2 * i * stft.stride,
                            spectra + (2 * i + 1) * stft.stride);
        un_ica_f32(machine->isa)->add_lags(lags, power, spectra, n, stft.stride);
    }
    *lag = summarise(&stft, lags, power, pairs, frames);
    return UN_OK;
}
