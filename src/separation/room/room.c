/* Rooms are separated in stages. AuxIVA makes a first guess; from then on each source's variances
 * come from the signal that the last round made of it, which ties the bins together and carries the
 * sources' order from one frame length to another. Long frames hold more of the echo, and short
 * ones have fewer weights to estimate, so the contrast chooses among them. */
#include "separation/room/room.h"

#include <math.h>

#include <string.h>

#include "base/common.h"
#include "numeric/window.h"
#include "separation/ica.h"
#include "separation/room/contrast.h"
#include "separation/room/principal.h"

typedef struct {
    double seconds;
    un_smoothing smoothing;
} stage;

/* AuxIVA orders the sources best at the first length. Now and then it swaps them over a wide band,
 * so a second start is made, which must be clearly better to win. */
static const double BLIND_SECONDS[] = {0.128, 0.064}, CLEARLY_BETTER = 0.01;
static const stage MAIN = {0.256, {3, true, 0.03F, 1e-3F}};
static const stage LONG = {0.512, {17, false, 3e-3F, 1e-3F}};
static const stage SHORTER[] = {{0.128, {3, true, 1e-3F, 1e-4F}},
                                {0.064, {3, true, 3e-4F, 1e-5F}},
                                {0.032, {1, true, 1e-4F, 1e-5F}},
                                {0.016, {1, true, 1e-4F, 1e-5F}},
                                {0.008, {1, true, 1e-4F, 1e-5F}}};

enum {
    BLIND_SWEEPS = 20,
    FIRST_SWEEPS = 3,
    MAIN_ROUNDS = 8,
    MOST_FINAL_ROUNDS = 12,
    USUAL_SWEEPS = 110
};
static const double SETTLED = 1e-4; /* The share of the power that a round may still change. */

typedef struct {
    const un_effort *effort;
    double rate;
    float listener[UN_MOST_BAND_SOURCES];
    double levels[UN_MOST_BAND_SOURCES];
    size_t longest; /* Frame. */
    un_signals input, current, previous, best;
    un_iva iva;
    double change; /* In the last round. */
    uint32_t sweeps;
    un_contrast contrast;
    double least_nats;
    un_room *room;
    un_pool scratch, kept;
} learner;

static un_status count_sweeps(learner *l, unsigned sweeps, un_error *err) {
    l->sweeps += sweeps;
    return un_effort_report(l->effort, fmin(1, (double)l->sweeps / USUAL_SWEEPS), err);
}

static un_status begin_stage(learner *l, double seconds, un_error *err) {
    un_iva_free(&l->iva);
    size_t size = un_frame_length(seconds, l->rate, l->input.length);
    UN_TRY(un_iva_init(&l->iva, &l->input, size, &l->effort->machine, err));
    return un_iva_reduce(&l->iva, l->current.count, l->levels, err);
}

static void copy_signals(const un_signals *to, const float *samples, size_t stride) {
    for (size_t k = 0; k < to->count; k++)
        memcpy(to->samples + k * to->stride, samples + k * stride, to->length * sizeof(float));
}

static un_status resynthesise(learner *l, un_error *err) {
    const un_vector_kernels_f32 *vector = un_vector_f32(l->effort->machine.isa);
    un_signals old = l->current;
    l->current = l->previous;
    l->previous = old;
    UN_TRY(un_iva_resynthesise(&l->iva, l->listener, &l->current, err));
    double change = 0;
    for (size_t at = 0; at < old.count * old.stride; at += old.stride) {
        vector->add_scaled(old.samples + at, -1, l->current.samples + at, old.length);
        change += vector->dot(old.samples + at, old.samples + at, old.length);
    }
    l->change = change / (double)old.length; /* The listener hears unit power. */
    return UN_OK;
}

static un_status run_rounds(learner *l, const stage *s, unsigned most_rounds, un_error *err) {
    for (unsigned round = 0; round < most_rounds && (round == 0 || l->change > SETTLED); round++) {
        unsigned sweeps = round ? 1 : FIRST_SWEEPS;
        UN_TRY(un_iva_sweep_by_guide(&l->iva, &l->current, s->smoothing, sweeps, err));
        UN_TRY(resynthesise(l, err));
        UN_TRY(count_sweeps(l, sweeps, err));
    }
    return UN_OK;
}

static void copy_value(float *spectrum, size_t stride, const float *value) {
    memcpy(spectrum, value, UN_BAND * sizeof(float));
    memcpy(spectrum + stride, value + UN_BAND, UN_BAND * sizeof(float));
}

static un_status keep_filters(learner *l, un_error *err) {
    const un_iva *iva = &l->iva;
    size_t n = iva->count, stride = iva->bands * UN_BAND;
    un_room *room = l->room;
    un_pool_free(&l->kept);
    room->unmixing = un_filters_take(&l->kept, n, iva->inputs, iva->size);
    room->mixing = un_filters_take(&l->kept, n, iva->inputs, iva->size);
    room->power = un_pool_take(&l->kept, n * stride, sizeof(float));
    if (l->kept.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t b = 0; b < iva->bands; b++) {
        un_band band = un_iva_band(iva, b);
        for (size_t k = 0; k < n; k++) {
            const float *values = un_band_source(&band, k);
            iva->kernels->sum_power(room->power + k * stride + b * UN_BAND, values, iva->frames);
            for (size_t i = 0; i < iva->inputs; i++) {
                copy_value(un_filter_at(&room->unmixing, k, i) + b * UN_BAND, stride,
                           values + (iva->frames + i) * UN_COMPLEX_BAND);
                copy_value(un_filter_at(&room->mixing, k, i) + b * UN_BAND, stride,
                           un_band_column(&band, k) + i * UN_COMPLEX_BAND);
            }
        }
    }
    /* The bins are half of the spectrum, and the squares of the overlapping windows add up. */
    double energy = UN_HANN_POWER * UN_ROOM_HOPS_PER_FRAME * (double)iva->size / 2;
    for (size_t i = 0; i < n * stride; i++)
        room->power[i] /= (float)(energy * (double)l->input.length);
    return UN_OK;
}

/* Keeps the current sources if they are the least mixed so far, by `margin`, and else goes back to
 * those. */
static un_status judge(learner *l, double margin, bool *improved, un_error *err) {
    double nats;
    UN_TRY(un_measure_contrast(&l->contrast, &l->current, &l->effort->machine, &nats, err));
    *improved = !l->room->power || nats < l->least_nats - margin;

    const un_signals *winner = *improved ? &l->current : &l->best;
    copy_signals(*improved ? &l->best : &l->current, winner->samples, winner->stride);
    if (!*improved) return UN_OK;
    l->least_nats = nats;
    l->room->converged = l->change <= SETTLED;
    return keep_filters(l, err);
}

static un_status align_and_run(learner *l, un_error *err) {
    UN_TRY(un_iva_align(&l->iva, err));
    UN_TRY(resynthesise(l, err));
    return run_rounds(l, &MAIN, MAIN_ROUNDS, err);
}

static un_status start_blind(learner *l, double seconds, un_error *err) {
    UN_TRY(begin_stage(l, seconds, err));
    for (unsigned sweep = 0; sweep < BLIND_SWEEPS; sweep++) {
        UN_TRY(un_iva_sweep_by_frames(&l->iva, err));
        UN_TRY(count_sweeps(l, 1, err));
    }
    UN_TRY(align_and_run(l, err));
    UN_TRY(begin_stage(l, MAIN.seconds, err));
    UN_TRY(run_rounds(l, &MAIN, MAIN_ROUNDS, err));
    return align_and_run(l, err);
}

static un_status try_stage(learner *l, const stage *s, bool *improved, un_error *err) {
    UN_TRY(begin_stage(l, s->seconds, err));
    UN_TRY(run_rounds(l, s, MOST_FINAL_ROUNDS, err));
    return judge(l, 0, improved, err);
}

static un_status learn(learner *l, un_error *err) {
    if (l->current.count == 1) {
        l->room->converged = true;
        UN_TRY(begin_stage(l, LONG.seconds, err));
        return keep_filters(l, err);
    }
    bool improved;
    for (size_t i = 0; i < UN_COUNT(BLIND_SECONDS); i++) {
        UN_TRY(start_blind(l, BLIND_SECONDS[i], err));
        UN_TRY(judge(l, CLEARLY_BETTER, &improved, err));
    }
    UN_TRY(try_stage(l, &LONG, &improved, err));
    for (size_t i = 0; i < UN_COUNT(SHORTER) && (improved || i == 0); i++)
        UN_TRY(try_stage(l, &SHORTER[i], &improved, err));
    return UN_OK;
}

static un_status take_input(learner *l, const un_components *z, const un_whitening *w,
                            un_error *err) {
    l->longest = un_frame_length(LONG.seconds, l->rate, z->frames);
    l->input = un_signals_take(&l->scratch, z->count, z->frames, l->longest);
    if (l->scratch.failed) return UN_OUT_OF_MEMORY(err);
    copy_signals(&l->input, z->samples, z->stride);
    for (size_t i = 0; i < z->count; i++) l->levels[i] = sqrt(w->power[i]);
    return UN_OK;
}

static un_status prepare(learner *l, size_t sources, const un_whitening *w, size_t listener,
                         un_error *err) {
    size_t frames = l->input.length;
    l->current = un_signals_take(&l->scratch, sources, frames, l->longest);
    l->previous = un_signals_take(&l->scratch, sources, frames, l->longest);
    l->best = un_signals_take(&l->scratch, sources, frames, 0);
    l->contrast =
        un_contrast_take(&l->scratch, un_frame_length(UN_STEADY_SECONDS, l->rate, frames));
    for (size_t i = 0; i < l->input.count; i++)
        l->listener[i] =
            (float)(w->colour[i * w->complete.channels + listener] / w->deviation[listener]);
    return l->scratch.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

un_status un_count_in_room(size_t *count, const un_components *z, const un_whitening *whitening,
                           double rate, const un_machine *machine, un_error *err) {
    learner l = {.rate = rate};
    un_status status = take_input(&l, z, whitening, err);
    if (status == UN_OK)
        status = un_count_by_bins(count, &l.input, l.levels, l.longest, machine, err);
    un_pool_free(&l.scratch);
    return status;
}

un_status un_learn_room(un_room *room, size_t sources, const un_components *z,
                        const un_whitening *whitening, size_t listener, double rate, un_pool *pool,
                        const un_effort *effort, un_error *err) {
    learner l = {.effort = effort, .rate = rate, .room = room};
    *room = (un_room){0};
    un_status status = take_input(&l, z, whitening, err);
    if (status == UN_OK) status = prepare(&l, sources, whitening, listener, err);
    if (status == UN_OK) status = learn(&l, err);
    room->iterations = l.sweeps;
    un_pool_adopt(pool, &l.kept);
    un_iva_free(&l.iva);
    un_pool_free(&l.scratch);
    return status;
}
