#include "separation/room/room.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "separation/ica.h"
#include "separation/room/iva.h"

typedef struct {
    const un_effort *effort;
    double rate;
    un_signals input, output;
    float listener[UN_MOST_BAND_SOURCES];
    un_iva iva;
    uint32_t sweeps;
} learner;

static un_status begin_stage(learner *l, double seconds, un_error *err) {
    un_iva_free(&l->iva);
    return un_iva_init(&l->iva, &l->input, un_frame_length(seconds, l->rate, l->input.length),
                       &l->effort->machine, err);
}

static un_status rounds(learner *l, un_smoothing smoothing, unsigned count, unsigned first,
                        un_error *err) {
    for (unsigned round = 0; round < count; round++) {
        UN_TRY(un_iva_sweep_by_guide(&l->iva, &l->output, smoothing, round ? 1 : first, err));
        UN_TRY(un_iva_resynthesise(&l->iva, l->listener, &l->output, err));
        l->sweeps++;
    }
    return UN_OK;
}

static un_status learn(learner *l, un_error *err) {
    un_smoothing first = {3, 1, 0.03, 1e-3}, second = {9, 0, 0.003, 1e-3};
    UN_TRY(begin_stage(l, 0.256, err));
    for (int i = 0; i < 20; i++) UN_TRY(un_iva_sweep_by_frames(&l->iva, err));
    UN_TRY(un_iva_align(&l->iva, err));
    UN_TRY(un_iva_resynthesise(&l->iva, l->listener, &l->output, err));
    UN_TRY(rounds(l, first, 9, 3, err));
    UN_TRY(un_iva_align(&l->iva, err));
    UN_TRY(un_iva_resynthesise(&l->iva, l->listener, &l->output, err));
    UN_TRY(rounds(l, first, 7, 1, err));
    UN_TRY(begin_stage(l, 0.512, err));
    return rounds(l, second, 5, 3, err);
}

static void copy_value(float *spectrum, size_t stride, const float *value) {
    memcpy(spectrum, value, UN_BAND * sizeof(float));
    memcpy(spectrum + stride, value + UN_BAND, UN_BAND * sizeof(float));
}

static un_status keep_filters(un_room *room, const learner *l, un_pool *pool, un_error *err) {
    const un_iva *iva = &l->iva;
    size_t n = iva->count, stride = iva->bands * UN_BAND;
    room->unmixing = un_filters_take(pool, n, n, iva->size);
    room->mixing = un_filters_take(pool, n, n, iva->size);
    room->power = un_pool_take(pool, n * stride, sizeof(float));
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    /* Half of the bins, and the squares of the overlapping windows. */
    float unit = 2 / (0.375F * UN_ROOM_HOPS_PER_FRAME * (float)iva->size * (float)l->input.length);
    for (size_t b = 0; b < iva->bands; b++) {
        un_band band = un_iva_band(iva, b);
        for (size_t k = 0; k < n; k++) {
            const float *values = un_band_source(&band, k);
            float *power = room->power + k * stride + b * UN_BAND;
            for (size_t t = 0; t < iva->frames; t++)
                iva->kernels->add_power(power, values + t * UN_COMPLEX_BAND, 1);
            for (size_t f = 0; f < UN_BAND; f++) power[f] *= unit;
            for (size_t i = 0; i < n; i++) {
                copy_value(un_filter_at(&room->unmixing, k, i) + b * UN_BAND, stride,
                           values + (iva->frames + i) * UN_COMPLEX_BAND);
                copy_value(un_filter_at(&room->mixing, k, i) + b * UN_BAND, stride,
                           un_band_column(&band, k) + i * UN_COMPLEX_BAND);
            }
        }
    }
    return UN_OK;
}

un_status un_learn_room(un_room *room, const un_components *z, const double *listener, double rate,
                        un_pool *pool, const un_effort *effort, un_error *err) {
    size_t n = z->count, longest = un_frame_length(1.1, rate, z->frames);
    un_pool scratch = {0};
    learner l = {.effort = effort,
                 .rate = rate,
                 .input = un_signals_take(&scratch, n, z->frames, longest),
                 .output = un_signals_take(&scratch, n, z->frames, longest)};
    un_status status = scratch.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
    double level = 0;
    for (size_t i = 0; i < n; i++) level = hypot(level, listener[i]);
    for (size_t i = 0; status == UN_OK && i < n; i++) {
        l.listener[i] = (float)(listener[i] / level);
        memcpy(l.input.samples + i * l.input.stride, z->samples + i * z->stride,
               z->frames * sizeof(float));
    }
    if (status == UN_OK) status = learn(&l, err);
    *room = (un_room){.iterations = l.sweeps, .converged = true};
    if (status == UN_OK) status = keep_filters(room, &l, pool, err);
    un_iva_free(&l.iva);
    un_pool_free(&scratch);
    return status;
}
