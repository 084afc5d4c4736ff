/* A tile is UN_BUCKET vectors of consecutive candidates, and a bucket is one lane of a tile. */
#include <float.h>
#include <stdbool.h>

#include "base/common.h"
#include "kernels/neighbours.h"
#include "kernels/vec.h"

typedef UN_PRECISION(un_scan) scan;

enum { TILE = UN_BUCKET * LANES };
#define FARTHEST BY_PRECISION(FLT_MAX, DBL_MAX)
static const real_bits FIRST_STRIDE =
    (real_bits)1 << (BY_PRECISION(FLT_MANT_DIG, DBL_MANT_DIG) - 4); /* An eighth of an octave. */
/* Distances in quantised data tie, and rounding must not be what decides between them. */
static const real TIE = BY_PRECISION(1e-6F, 1e-9);

UN_INLINE void store_tile(const scan *s, size_t at, const vec *tile) {
    real *distance = s->distance + at, *least = s->least + at / UN_BUCKET;
    const real *barred = s->barred + at;
    bool is_clear = at >= s->clear_from && at + TILE <= s->clear_to;
    vec open[UN_BUCKET];
    UNROLL for (int v = 0; v < UN_BUCKET; v++) vstore(distance + v * LANES, open[v] = tile[v]);
    if (!is_clear) {
        UNROLL for (int v = 0; v < UN_BUCKET; v++) open[v] += vload(barred + v * LANES);
    }
    UNROLL for (int half = UN_BUCKET / 2; half; half /= 2) {
        UNROLL for (int v = 0; v < half; v++) open[v] = vmin(open[v], open[v + half]);
    }
    vstore(least, open[0]);
}

/* The candidates that fill the last tile stay infinitely far, however often they slide. */
static void close_last_tile(const scan *s) {
    size_t at = s->count / TILE * TILE;
    if (at == s->count) return;
    for (size_t i = s->count; i < at + TILE; i++) s->distance[i] = INFINITY;
    vec tile[UN_BUCKET];
    for (int v = 0; v < UN_BUCKET; v++) tile[v] = vload(s->distance + at + v * LANES);
    store_tile(s, at, tile);
}

UN_INLINE void measure_tile(const scan *s, size_t at, bool levelled) {
    vec tile[UN_BUCKET] = {0}, shift[UN_BUCKET] = {0};
    UNROLL for (int v = 0; v < UN_BUCKET; v++) {
        if (levelled) shift[v] = vload(s->levels + at + v * LANES) - s->query_level;
    }
    for (size_t c = 0; c < s->shape.channels; c++) {
        for (size_t j = 0, term = c * s->shape.stride; j < s->shape.length;
             j++, term += s->shape.delay) {
            vec query = vsplat(s->query[term]);
            UNROLL for (int v = 0; v < UN_BUCKET; v++) {
                vec apart = query - vload(s->candidates + at + term + v * LANES);
                if (levelled) apart += shift[v];
                tile[v] = vmadd(apart, apart, tile[v]);
            }
        }
    }
    store_tile(s, at, tile);
}

static void measure(const scan *given) {
    const scan s = *given; /* A copy, which the stores cannot be taken to change. */
    for (size_t at = 0; at < s.count; at += TILE) {
        if (s.levels)
            measure_tile(&s, at, true);
        else
            measure_tile(&s, at, false);
    }
    close_last_tile(&s);
}

static void slide(const scan *given) {
    const scan s = *given;
    size_t span = s.shape.length * s.shape.delay;
    for (size_t at = 0; at < s.count; at += TILE) {
        vec tile[UN_BUCKET];
        UNROLL for (int v = 0; v < UN_BUCKET; v++) tile[v] = vload(s.distance + at + v * LANES);
        for (size_t c = 0; c < s.shape.channels; c++) {
            const real *query = s.query + c * s.shape.stride - s.shape.delay;
            const real *other = s.candidates + c * s.shape.stride - s.shape.delay + at;
            UNROLL for (int v = 0; v < UN_BUCKET; v++) {
                vec leaving = query[0] - vload(other + v * LANES);
                vec entering = query[span] - vload(other + span + v * LANES);
                tile[v] = vmadd(entering, entering, vmsub(leaving, leaving, tile[v]));
            }
        }
        store_tile(&s, at, tile);
    }
}

/* `values` is padded with infinities to whole vectors. */
static size_t count_within(const real *values, size_t count, real bound) {
    mask lanes = {0};
    _Pragma("GCC unroll 4") for (size_t i = 0; i < count; i += LANES) lanes -=
        vload(values + i) <= bound;
    real_bits sum = 0;
    UNROLL for (int l = 0; l < LANES; l++) sum += lanes[l];
    return (size_t)sum;
}

typedef union {
    real value;
    real_bits bits; /* In the order of the values, where those are not negative. */
} pattern;

/* A bound that `wanted` values lie within, and at most `spare` more unless they tie. It strides
 * away from the guess until that is passed, and then halves, with no branch on any one value. */
static real bound_of(const real *values, size_t count, size_t wanted, size_t spare, real guess) {
    pattern high = {FARTHEST}, probe = {guess < FARTHEST ? guess : 1};
    real_bits low = -1, stride = FIRST_STRIDE;
    while (high.bits - low > 1) {
        size_t within = count_within(values, count, probe.value);
        if (within >= wanted && within <= wanted + spare) return probe.value;
        low = within < wanted ? probe.bits : low;
        high.bits = within < wanted ? high.bits : probe.bits;
        real_bits half = (high.bits - low) / 2;
        stride = stride < half ? stride : half;
        probe.bits = within < wanted ? low + stride : high.bits - stride;
        stride *= 2;
    }
    return high.value;
}

static size_t collect(const scan *s, size_t buckets, real bound) {
    const real *least = s->least, *distance = s->distance, *barred = s->barred;
    size_t open = 0, found = 0;
    for (size_t b = 0; b < buckets; b++) {
        s->buckets[open] = (uint32_t)b;
        open += least[b] <= bound;
    }
    for (size_t b = 0; b < open; b++) {
        uint32_t first = s->buckets[b] / LANES * TILE + s->buckets[b] % LANES;
        UNROLL for (uint32_t v = 0; v < UN_BUCKET; v++) {
            uint32_t i = first + v * LANES;
            real apart = distance[i] + barred[i];
            s->near[found] = apart;
            s->found[found] = i;
            found += apart <= bound;
        }
    }
    for (size_t i = found; i % LANES; i++) s->near[i] = INFINITY;
    return found;
}

/* Ranks the candidates anew: those nearer than the last one wanted, then its equals by place. */
static real break_ties(const scan *s, size_t count, size_t wanted, real bound) {
    real last = 0;
    for (size_t i = 0; i < count; i++) {
        real within = s->near[i] <= bound ? s->near[i] : 0;
        last = within > last ? within : last;
    }
    if (count_within(s->near, count, last * (1 + TIE)) == wanted) return bound;
    for (size_t i = 0; i < count; i++)
        s->near[i] = s->near[i] < last * (1 - TIE)    ? 0
                     : s->near[i] <= last * (1 + TIE) ? (real)s->found[i] + 1
                                                      : INFINITY;
    return bound_of(s->near, count, wanted, 0, (real)s->count);
}

static size_t pick(scan *s, size_t fewest, size_t most, real radius) {
    size_t buckets = un_divide_up(s->count, TILE) * LANES;
    real bound = s->guess = bound_of(s->least, buckets, fewest, fewest / 4, s->guess);
    if (bound < radius) bound = radius;
    size_t count = collect(s, buckets, bound < FARTHEST / 2 ? bound * (1 + TIE) : FARTHEST);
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

typedef float narrow __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

UN_INLINE void subtract(float *to, const real *from, const real *query, size_t length,
                        size_t delay) {
    if (delay > 1 || length < LANES) {
        for (size_t j = 0; j < length; j++) to[j] = (float)(from[j * delay] - query[j * delay]);
        return;
    }
    for (size_t next = 0; next < length; next += LANES) {
        size_t j = un_min(next, length - LANES);
        *(narrow *)(to + j) = __builtin_convertvector(vload(from + j) - vload(query + j), narrow);
    }
}

static void gather(const scan *s, size_t found, float *rows, size_t width) {
    const un_embedding shape = s->shape;
    for (size_t k = 0; k < found; k++)
        for (size_t c = 0; c < shape.channels; c++)
            subtract(rows + k * width + c * shape.length,
                     s->candidates + s->found[k] + c * shape.stride, s->query + c * shape.stride,
                     shape.length, shape.delay);
}

const UN_PRECISION(un_neighbour_kernels)
    UN_TABLE(un_neighbours) = {.measure = measure, .slide = slide, .pick = pick, .gather = gather};
