#include <float.h>

#include "base/common.h"
#include "kernels/neighbours.h"
#include "kernels/vec.h"

enum { TILE = UN_BUCKET * LANES };
enum { FIRST_STRIDE = 1 << (FLT_MANT_DIG - 4) }; /* In bit patterns: an eighth of an octave. */
/* Distances in quantised data tie, and rounding must not be what decides between them. */
static const float TIE = 4 * FLT_EPSILON;

UN_INLINE void measure_tile(const un_query *q, size_t at, bool levelled, vec *tile) {
    vec shift[UN_BUCKET] = {0};
    UNROLL for (int v = 0; v < UN_BUCKET; v++) {
        tile[v] = vload(q->barred + at + v * LANES);
        if (levelled) shift[v] = vload(q->levels + at + v * LANES) - q->query_level;
    }
    for (size_t c = 0; c < q->shape.channels; c++) {
        size_t term = c * q->shape.stride;
        for (size_t j = 0; j < q->shape.length; j++, term += q->shape.delay) {
            vec query = vsplat(q->query[term]);
            UNROLL for (int v = 0; v < UN_BUCKET; v++) {
                vec apart = query - vload(q->candidates + at + term + v * LANES);
                if (levelled) apart += shift[v];
                tile[v] = vmadd(apart, apart, tile[v]);
            }
        }
    }
}

static void measure(const un_query *query, un_scan *scan) {
    const un_query q = *query; /* Copies, which the stores cannot be taken to change. */
    const un_scan s = *scan;
    const size_t lanes = scan->lanes = LANES;
    for (size_t at = 0; at < s.count; at += TILE) {
        vec tile[UN_BUCKET], least = vsplat(INFINITY);
        if (q.levels)
            measure_tile(&q, at, true, tile);
        else
            measure_tile(&q, at, false, tile);
        if (at + TILE > s.count) {
            UNROLL for (int v = 0; v < UN_BUCKET; v++) {
                tile[v] = vselect(vlanes() + (float)v * (float)lanes < (float)(s.count - at),
                                  tile[v], least);
            }
        }
        UNROLL for (int v = 0; v < UN_BUCKET; v++) {
            vstore(s.distance + at + v * LANES, tile[v]);
            least = vmin(tile[v], least);
        }
        vstore(s.least + at / UN_BUCKET, least);
    }
}

/* `values` is padded with infinities to whole vectors. */
static size_t count_within(const float *values, size_t count, float bound) {
    mask lanes = {0};
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i += LANES) lanes -=
        vload(values + i) <= bound;
    int32_t sum = 0;
    UNROLL for (int l = 0; l < LANES; l++) sum += lanes[l];
    return (size_t)sum;
}

typedef union {
    float value;
    int32_t bits; /* In the order of the values, where those are not negative. */
} pattern;

/* A bound that `wanted` values lie within, and at most `spare` more unless they tie. It strides
 * away from the guess until that is passed, and then halves, with no branch on any one value. */
static float bound_of(const float *values, size_t count, size_t wanted, size_t spare, float guess) {
    pattern high = {FLT_MAX}, probe = {guess < FLT_MAX ? guess : 1};
    int64_t low = -1, stride = FIRST_STRIDE;
    while (high.bits - low > 1) {
        size_t within = count_within(values, count, probe.value);
        if (within >= wanted && within <= wanted + spare) return probe.value;
        low = within < wanted ? probe.bits : low;
        high.bits = within < wanted ? high.bits : probe.bits;
        int64_t half = (high.bits - low) / 2;
        stride = stride < half ? stride : half;
        probe.bits = (int32_t)(within < wanted ? low + stride : high.bits - stride);
        stride *= 2;
    }
    return high.value;
}

/* Few buckets are within the bound, so they are found as the bits of a word. */
static size_t open_buckets(const un_scan *s, size_t buckets, float bound) {
    typedef uint32_t word __attribute__((vector_size(UN_VEC_BYTES)));
    enum { WORD_BITS = 32 };
    const word first_bits = ((word){0} + 1) << __builtin_convertvector(vlanes(), word);
    size_t open = 0;
    for (size_t first = 0; first < buckets; first += WORD_BITS) {
        word lanes = {0}, bits = first_bits;
        for (size_t b = first; b < un_min(buckets, first + WORD_BITS); b += LANES, bits <<= LANES)
            lanes |= (word)(vload(s->least + b) <= bound) & bits;
        uint32_t within = 0;
        UNROLL for (int l = 0; l < LANES; l++) within |= lanes[l];
        for (; within; within &= within - 1)
            s->buckets[open++] = (uint32_t)first + (uint32_t)__builtin_ctz(within);
    }
    return open;
}

static size_t collect(const un_scan *scan, size_t buckets, float bound) {
    const un_scan s = *scan;
    size_t open = open_buckets(&s, buckets, bound), found = 0;
    for (size_t b = 0; b < open; b++) {
        size_t lane = s.buckets[b] & (s.lanes - 1), i = (s.buckets[b] - lane) * UN_BUCKET + lane;
        UNROLL for (int v = 0; v < UN_BUCKET; v++, i += s.lanes) {
            s.found[found] = (uint32_t)i;
            found += s.distance[i] <= bound;
        }
    }
    for (size_t k = 0; k < found; k++) s.near[k] = s.distance[s.found[k]];
    for (size_t i = found; i % LANES; i++) s.near[i] = INFINITY;
    return found;
}

/* Ranks the candidates anew: those nearer than the last one wanted, then its equals by place. */
static float break_ties(const un_scan *s, size_t count, size_t wanted, float bound) {
    float last = 0;
    for (size_t i = 0; i < count; i++) {
        float within = s->near[i] <= bound ? s->near[i] : 0;
        last = within > last ? within : last;
    }
    if (count_within(s->near, count, last * (1 + TIE)) == wanted) return bound;
    for (size_t i = 0; i < count; i++)
        s->near[i] = s->near[i] < last * (1 - TIE)    ? 0
                     : s->near[i] <= last * (1 + TIE) ? (float)s->found[i] + 1
                                                      : INFINITY;
    return bound_of(s->near, count, wanted, 0, (float)s->count);
}

static size_t pick(un_scan *s, size_t fewest, size_t most, float radius) {
    size_t buckets = un_divide_up(s->count, TILE) * LANES;
    float bound = s->guess = bound_of(s->least, buckets, fewest, fewest / 4, s->guess);
    if (bound < radius) bound = radius;
    size_t count = collect(s, buckets, bound < FLT_MAX / 2 ? bound * (1 + TIE) : FLT_MAX);
    size_t wanted = un_min(most, un_max(fewest, count_within(s->near, count, radius)));
    if (wanted >= count) return count;

    bound = break_ties(s, count, wanted, bound_of(s->near, count, wanted, 0, bound));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        s->found[kept] = s->found[i];
        kept += s->near[i] <= bound;
    }
    return un_min(kept, wanted);
}

const un_neighbour_kernels UN_TABLE(un_neighbours) = {.measure = measure, .pick = pick};
