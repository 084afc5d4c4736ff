#include "separation/room/iva.h"

#include <string.h>

#include "base/common.h"
#include "separation/room/filters.h"

static const double FRAME_FLOOR = 1e-3, SILENCE = 1e-20;

un_signals un_signals_take(un_pool *pool, size_t count, size_t length, size_t longest_frame) {
    size_t stride = un_round_up(length, UN_MAX_LANES) + 2 * longest_frame;
    float *memory = un_pool_take(pool, count * stride, sizeof(float));
    return (un_signals){memory ? memory + longest_frame : NULL, count, length, stride};
}

static size_t band_stride(const un_iva *iva) {
    return iva->count * (iva->frames + iva->inputs) * UN_COMPLEX_BAND;
}

static size_t weight_stride(const un_iva *iva) { return iva->count * iva->frames * UN_BAND; }

un_band un_iva_band(const un_iva *iva, size_t index) {
    return (un_band){iva->sources + index * band_stride(iva),
                     iva->mixing + index * iva->count * iva->inputs * UN_COMPLEX_BAND, iva->count,
                     iva->inputs, iva->frames};
}

static float *frame_of(const un_iva *iva, const un_signals *signals, size_t k, size_t t) {
    return signals->samples + k * signals->stride + (t + 1) * (iva->size / UN_ROOM_HOPS_PER_FRAME) -
           iva->size;
}

typedef struct {
    un_iva *iva;
    const un_signals *signals;
    const float *listener;
    un_smoothing smoothing;
    unsigned sweeps;
} job;

static un_status analyse_source(void *context, size_t k, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const job *j = context;
    un_iva_lane *lane = &j->iva->lanes[k];
    for (size_t t = 0; t < j->iva->frames; t++) {
        un_stft_analyse(&lane->stft, frame_of(j->iva, j->signals, k, t), lane->re, lane->im);
        for (size_t b = 0; b < j->iva->bands; b++) {
            un_band band = un_iva_band(j->iva, b);
            float *value = un_band_source(&band, k) + t * UN_COMPLEX_BAND;
            memcpy(value, lane->re + b * UN_BAND, UN_BAND * sizeof(float));
            memcpy(value + UN_BAND, lane->im + b * UN_BAND, UN_BAND * sizeof(float));
        }
    }
    for (size_t b = 0; b < j->iva->bands; b++) {
        un_band band = un_iva_band(j->iva, b);
        float *row = un_band_source(&band, k) + (band.frames + k) * UN_COMPLEX_BAND;
        float *column = un_band_column(&band, k) + k * UN_COMPLEX_BAND;
        for (size_t f = 0; f < UN_BAND; f++) row[f] = column[f] = 1;
    }
    return UN_OK;
}

static void lay_out_lanes(un_iva *iva, un_arena *arena) {
    for (un_iva_lane *lane = iva->lanes; lane < iva->lanes + iva->count; lane++) {
        un_stft_init(&lane->stft, arena, iva->size, iva->size / UN_ROOM_HOPS_PER_FRAME,
                     UN_STFT_HANN, iva->machine->isa);
        lane->re = un_arena_take(arena, lane->stft.stride, sizeof(float));
        lane->im = un_arena_take(arena, lane->stft.stride, sizeof(float));
        lane->power = un_arena_take(arena, lane->stft.stride + 2 * UN_BAND, sizeof(float));
        lane->gain = un_arena_take(arena, 2 * lane->stft.stride, sizeof(float));
    }
}

un_status un_iva_init(un_iva *iva, const un_signals *input, size_t size, const un_machine *machine,
                      un_error *err) {
    size_t n = input->count;
    *iva = (un_iva){.machine = machine,
                    .kernels = un_iva_f32(machine->isa),
                    .count = n,
                    .inputs = n,
                    .size = size};
    iva->lanes = un_pool_take(&iva->pool, n, sizeof *iva->lanes);
    if (!iva->lanes) return UN_OUT_OF_MEMORY(err);
    un_arena arena = {0};
    lay_out_lanes(iva, &arena);
    iva->bins = iva->lanes->stft.bins;
    iva->bands = iva->lanes->stft.stride / UN_BAND;
    iva->frames = un_stft_frames(&iva->lanes->stft, input->length);
    arena = un_pool_arena(&iva->pool, &arena);
    iva->sources = un_pool_take(&iva->pool, iva->bands * band_stride(iva), sizeof(float));
    iva->mixing = un_pool_take(&iva->pool, iva->bands * n * n * UN_COMPLEX_BAND, sizeof(float));
    iva->weights = un_pool_take(&iva->pool, iva->bands * weight_stride(iva), sizeof(float));
    if (iva->pool.failed) return UN_OUT_OF_MEMORY(err);
    lay_out_lanes(iva, &arena);
    return un_parallel(machine, n, analyse_source, &(job){.iva = iva, .signals = input}, err);
}

void un_iva_free(un_iva *iva) { un_pool_free(&iva->pool); }

/* All bands share these weights, which lie where the first band's do. */
static un_status weigh_frames(void *context, size_t k, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const un_iva *iva = context;
    float *weights = iva->weights + k * iva->frames * UN_BAND;
    memset(weights, 0, iva->frames * UN_BAND * sizeof(float));
    for (size_t b = 0; b < iva->bands; b++) {
        un_band band = un_iva_band(iva, b);
        iva->kernels->add_power(weights, un_band_source(&band, k), iva->frames);
    }
    double total = SILENCE;
    for (float *frame = weights; frame < weights + iva->frames * UN_BAND; frame += UN_BAND) {
        for (size_t f = 1; f < UN_BAND; f++) frame[0] += frame[f];
        total += frame[0];
    }
    for (float *frame = weights; frame < weights + iva->frames * UN_BAND; frame += UN_BAND) {
        float weight = (float)(1 / (frame[0] * (double)iva->frames / total + FRAME_FLOOR));
        for (size_t f = 0; f < UN_BAND; f++) frame[f] = weight;
    }
    return UN_OK;
}

static un_status steer_by_frames(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const un_iva *iva = context;
    un_band band = un_iva_band(iva, index);
    iva->kernels->steer(&band, iva->weights);
    return UN_OK;
}

un_status un_iva_sweep_by_frames(un_iva *iva, un_error *err) {
    UN_TRY(un_parallel(iva->machine, iva->count, weigh_frames, iva, err));
    return un_parallel(iva->machine, iva->bands, steer_by_frames, iva, err);
}

static un_status measure_guide(void *context, size_t k, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const job *j = context;
    const un_iva *iva = j->iva;
    un_iva_lane *lane = &iva->lanes[k];
    for (size_t t = 0; t < iva->frames; t++) {
        un_stft_analyse(&lane->stft, frame_of(iva, j->signals, k, t), lane->re, lane->im);
        iva->kernels->scatter_power(iva->weights + (k * iva->frames + t) * UN_BAND,
                                    weight_stride(iva), lane->re, lane->im, iva->bands,
                                    j->smoothing.bins, lane->power);
    }
    return UN_OK;
}

static un_status steer_by_guide(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const job *j = context;
    un_band band = un_iva_band(j->iva, index);
    float *weights = j->iva->weights + index * weight_stride(j->iva);
    j->iva->kernels->weigh(&band, weights, j->smoothing.three_frames, j->smoothing.leak,
                           j->smoothing.floor);
    for (unsigned sweep = 0; sweep < j->sweeps; sweep++) j->iva->kernels->steer(&band, weights);
    return UN_OK;
}

un_status un_iva_sweep_by_guide(un_iva *iva, const un_signals *guide, un_smoothing smoothing,
                                unsigned sweeps, un_error *err) {
    job j = {.iva = iva, .signals = guide, .smoothing = smoothing, .sweeps = sweeps};
    UN_TRY(un_parallel(iva->machine, iva->count, measure_guide, &j, err));
    return un_parallel(iva->machine, iva->bands, steer_by_guide, &j, err);
}

static un_status resynthesise_source(void *context, size_t k, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const job *j = context;
    const un_iva *iva = j->iva;
    un_iva_lane *lane = &iva->lanes[k];
    memset(lane->gain, 0, iva->bands * UN_COMPLEX_BAND * sizeof(float));
    for (size_t b = 0; b < iva->bands; b++) {
        un_band band = un_iva_band(iva, b);
        for (size_t i = 0; i < iva->inputs; i++)
            lane->stft.vector->add_scaled(lane->gain + b * UN_COMPLEX_BAND, j->listener[i],
                                          un_band_column(&band, k) + i * UN_COMPLEX_BAND,
                                          UN_COMPLEX_BAND);
    }
    float *samples = j->signals->samples + k * j->signals->stride;
    memset(samples, 0, j->signals->length * sizeof(float));
    un_band first = un_iva_band(iva, 0);
    for (size_t t = 0; t < iva->frames; t++) {
        iva->kernels->gather_product(lane->re, lane->im, lane->gain,
                                     un_band_source(&first, k) + t * UN_COMPLEX_BAND,
                                     band_stride(iva), iva->bands);
        un_stft_synthesise(&lane->stft, lane->re, lane->im, frame_of(iva, j->signals, k, t));
    }
    memset(samples - iva->size, 0, iva->size * sizeof(float));
    memset(samples + j->signals->length, 0, iva->size * sizeof(float));
    return UN_OK;
}

un_status un_iva_resynthesise(un_iva *iva, const float *listener, const un_signals *output,
                              un_error *err) {
    job j = {.iva = iva, .signals = output, .listener = listener};
    return un_parallel(iva->machine, iva->count, resynthesise_source, &j, err);
}
