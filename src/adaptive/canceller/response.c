#include "adaptive/canceller/response.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

static size_t frame_size(const un_response *r) { return UN_FRAME_BLOCKS * r->hop; }

/* A lag's weights reach a frame to each side, and what lies before the first lag is cut. */
static size_t count_parts(size_t lags) {
    return un_divide_up(lags + UN_FRAME_BLOCKS - 1, UN_FRAME_BLOCKS);
}

size_t un_response_blocks(size_t lags) { return (count_parts(lags) + 1) * UN_FRAME_BLOCKS; }

static float *path_of(const un_response *r, size_t reference) {
    return r->paths + reference * r->most_parts * frame_size(r);
}

static float *transfer_of(const un_response *r, size_t reference, size_t part) {
    return r->transfer + (part * r->references + reference) * 2 * r->stride;
}

/* Filtering each frame and adding the frames up weights each delay by the cross-correlation of the
 * two windows. The taper holds that for delays from minus one frame to plus one. */
static void make_taper(un_response *r) {
    size_t size = frame_size(r), stride = r->stride;
    memcpy(r->samples, r->stft->synthesis, size * sizeof(float));
    un_fft_forward_f32(&r->fft, r->samples, r->transfer, r->transfer + stride);
    r->samples[0] = 0;
    for (size_t n = 0; n < size; n++) r->samples[size - n] = r->stft->analysis[n] / (float)r->hop;
    un_fft_forward_f32(&r->fft, r->samples, r->spectrum, r->spectrum + stride);
    r->spectra->multiply(r->spectrum, r->spectrum, r->transfer, stride);
    un_fft_inverse_f32(&r->fft, r->spectrum, r->spectrum + stride, r->taper);
}

void un_response_init(un_response *r, un_arena *arena, un_stft *stft, size_t references,
                      size_t most_lags, un_isa isa) {
    size_t size = stft->size, parts = count_parts(most_lags);
    *r = (un_response){.hop = stft->hop,
                       .references = references,
                       .most_parts = parts,
                       .stride = un_round_up(size + 1, UN_MAX_LANES),
                       .stft = stft,
                       .spectra = un_spectra_f32(isa)};
    un_fft_init_f32(&r->fft, arena, 2 * size, isa);
    r->taper = un_arena_take(arena, 2 * size, sizeof(float));
    r->samples = un_arena_take(arena, 2 * size, sizeof(float));
    r->spectrum = un_take_spectra(arena, 1, r->stride);
    r->paths = un_arena_take(arena, references * parts, size * sizeof(float));
    r->transfer = un_take_spectra(arena, references * parts, r->stride);
    r->inputs = un_arena_take(arena, references, sizeof *r->inputs);
    for (size_t i = 0; i < references; i++) {
        un_frame_cache measuring, *cache = r->inputs ? &r->inputs[i] : &measuring;
        un_frame_cache_init(cache, arena, (parts - 1) * UN_FRAME_BLOCKS + 1, r->stride);
    }
    if (arena->base) make_taper(r);
}

void un_response_reset(un_response *r) {
    r->parts = 0;
    for (size_t i = 0; i < r->references; i++) un_frame_cache_clear(&r->inputs[i]);
}

/* One lag's weights stand for a periodic response, of which the taper keeps two periods. */
static void add_lag(un_response *r, const un_tracker *tracker, size_t reference, size_t lag) {
    const un_vector_kernels_f32 *vector = r->stft->vector;
    size_t size = frame_size(r), stride = tracker->k.stride, centre = lag * r->hop;
    const float *weights = tracker->k.newest + (lag * r->references + reference) * 2 * stride;
    float *path = path_of(r, reference), *period = r->samples, *tapered = r->samples + size;
    r->spectra->multiply(r->spectrum, weights, tracker->k.turn, stride);
    un_fft_inverse_f32(&r->stft->fft, r->spectrum, r->spectrum + stride, period);

    size_t before = un_min(centre, size);
    vector->multiply(tapered, period + size - before, r->taper + size - before, before);
    vector->add_scaled(path + centre - before, 1, tapered, before);
    vector->multiply(tapered, period, r->taper + size, size);
    vector->add_scaled(path + centre, 1, tapered, size);
}

void un_response_refresh(un_response *r, const un_tracker *tracker) {
    size_t size = frame_size(r);
    r->parts = count_parts(tracker->lags);
    for (size_t reference = 0; reference < r->references; reference++) {
        float *path = path_of(r, reference);
        memset(path, 0, r->parts * size * sizeof *path);
        for (size_t lag = 0; lag < tracker->lags; lag++) add_lag(r, tracker, reference, lag);
        memset(r->samples + size, 0, size * sizeof(float));
        for (size_t part = 0; part < r->parts; part++) {
            float *transfer = transfer_of(r, reference, part);
            memcpy(r->samples, path + part * size, size * sizeof(float));
            un_fft_forward_f32(&r->fft, r->samples, transfer, transfer + r->stride);
        }
    }
}

const float *un_response_apply(un_response *r, const float *const *ends, const int64_t *blocks) {
    size_t size = frame_size(r), stride = r->stride;
    memset(r->spectrum, 0, 2 * stride * sizeof(float));
    for (size_t reference = 0; reference < r->references; reference++) {
        for (size_t part = 0; part < r->parts; part++) {
            bool fresh;
            int64_t block = blocks[reference] - (int64_t)(part * UN_FRAME_BLOCKS);
            float *input = un_frame_cache_slot(&r->inputs[reference], block, &fresh);
            if (fresh)
                un_fft_forward_f32(&r->fft, ends[reference] - (part + 2) * size, input,
                                   input + stride);
            r->spectra->multiply_add(r->spectrum, 1, input, transfer_of(r, reference, part),
                                     stride);
        }
    }
    un_fft_inverse_f32(&r->fft, r->spectrum, r->spectrum + stride, r->samples);
    return r->samples + size;
}

un_delay un_response_peak(const un_response *r, size_t reference) {
    const double clear_peak = 50; /* Times the taps' mean power. */
    const float *path = path_of(r, reference);
    size_t length = r->parts * frame_size(r), peak = 0;
    for (size_t n = 0; n < length; n++)
        if (fabsf(path[n]) > fabsf(path[peak])) peak = n;
    double energy = r->stft->vector->dot(path, path, length);
    return (un_delay){un_square(path[peak]) * (double)length > clear_peak * energy,
                      (ptrdiff_t)peak - (ptrdiff_t)r->hop};
}
