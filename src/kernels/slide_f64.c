#include "base/common.h"
#include "kernels/slide.h"
#include "kernels/vec.h"

enum { TILE = UN_BUCKET * LANES, FLOAT_TILE = 2 * TILE };

typedef float narrow __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

UN_INLINE void store_floats(float *to, vec v) {
    *(narrow *)to = __builtin_convertvector(v, narrow);
}

/* Adds or takes off one term of each channel, for a tile. */
UN_INLINE void change_terms(const un_slide *s, size_t at, size_t term, bool add, vec *sums) {
    for (size_t c = 0; c < s->shape.channels; c++, term += s->shape.stride) {
        vec query = vsplat(s->query[term]);
        UNROLL for (int v = 0; v < UN_BUCKET; v++) {
            vec apart = query - vload(s->candidates + at + term + v * LANES);
            sums[v] = add ? vmadd(apart, apart, sums[v]) : vmsub(apart, apart, sums[v]);
        }
    }
}

static void start(const un_slide *given) {
    const un_slide s = *given; /* A copy, which the stores cannot be taken to change. */
    size_t end = un_round_up(s.count, FLOAT_TILE);
    for (size_t at = 0; at < end; at += TILE) {
        vec sums[UN_BUCKET] = {0};
        for (size_t j = 0; j + 1 < s.shape.length; j++)
            change_terms(&s, at, j * s.shape.delay, true, sums);
        UNROLL for (int v = 0; v < UN_BUCKET; v++) vstore(s.sums + at + v * LANES, sums[v]);
    }
    for (size_t i = s.count; i < end; i++) s.sums[i] = INFINITY;
}

UN_INLINE void advance_tile(const un_slide *s, size_t at, const un_scan *scans, size_t steps,
                            bool is_clear) {
    size_t span = (s->shape.length - 1) * s->shape.delay, bucket = at / UN_BUCKET;
    vec sums[UN_BUCKET];
    UNROLL for (int v = 0; v < UN_BUCKET; v++) sums[v] = vload(s->sums + at + v * LANES);
    for (size_t step = 0, moved = 0; step < steps; step++, moved += s->shape.delay) {
        float *distance = scans[step].distance + at;
        vec least[2] = {vsplat(INFINITY), vsplat(INFINITY)};
        change_terms(s, at, moved + span, true, sums);
        UNROLL for (int v = 0; v < UN_BUCKET; v++) {
            vec open = is_clear ? sums[v] : sums[v] + vload(s->barred + at + moved + v * LANES);
            store_floats(distance + v * LANES, open);
            least[v % 2] = v < 2 ? open : vmin(open, least[v % 2]);
        }
        store_floats(scans[step].least + bucket, vmin(least[0], least[1]));
        change_terms(s, at, moved, false, sums);
    }
    UNROLL for (int v = 0; v < UN_BUCKET; v++) vstore(s->sums + at + v * LANES, sums[v]);
}

static void advance(const un_slide *given, un_scan *scans, size_t steps) {
    const un_slide s = *given;
    un_slide single = s; /* The usual case, with no loop over the channels. */
    single.shape.channels = 1;
    for (size_t step = 0; step < steps; step++)
        scans[step].count = s.count, scans[step].lanes = LANES;
    for (size_t at = 0; at < un_round_up(s.count, FLOAT_TILE); at += TILE) {
        if (s.shape.channels == 1 && at >= s.clear_from && at + TILE <= s.clear_to)
            advance_tile(&single, at, scans, steps, true);
        else
            advance_tile(&s, at, scans, steps, false);
    }
}

UN_INLINE void subtract(float *to, const double *from, const double *query, size_t length,
                        size_t delay) {
    if (delay > 1 || length < LANES) {
        for (size_t j = 0; j < length; j++) to[j] = (float)(from[j * delay] - query[j * delay]);
        return;
    }
    size_t last = length - LANES;
    for (size_t j = 0; j < last; j += LANES)
        store_floats(to + j, vload(from + j) - vload(query + j));
    store_floats(to + last, vload(from + last) - vload(query + last));
}

static void gather(const un_slide *given, size_t step, const uint32_t *found, size_t count,
                   float *rows, size_t width) {
    const un_slide s = *given;
    for (size_t c = 0; c < s.shape.channels; c++) {
        size_t first = c * s.shape.stride + step * s.shape.delay;
        for (size_t k = 0; k < count; k++)
            subtract(rows + k * width + c * s.shape.length, s.candidates + first + found[k],
                     s.query + first, s.shape.length, s.shape.delay);
    }
}

const un_slide_kernels UN_TABLE(un_slide) = {.start = start, .advance = advance, .gather = gather};
