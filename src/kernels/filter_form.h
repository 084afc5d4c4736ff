/* What the forms of the classic filters share with filter_tmpl.c, which feeds them.
 *
 * Time is cut into spans, counted from the first sample and never from a call. Levels and floors
 * change only between spans. */
#ifndef UN_KERNELS_FILTER_FORM_H
#define UN_KERNELS_FILTER_FORM_H

#include "base/common.h"
#include "kernels/filter.h"
#include "kernels/filter_level.h"

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define INSTRUMENTED
#elif defined __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define INSTRUMENTED
#endif
#endif

/* Unrolled copies of these kernels would fill a firmware's memory, and take a sanitizer minutes. */
#if defined __OPTIMIZE_SIZE__ || defined INSTRUMENTED
#undef UN_INLINE
#undef UNROLL
#define UN_INLINE static inline
#define UNROLL
#define UNROLL_FURTHER
#else
#define UNROLL_FURTHER _Pragma("GCC unroll 32")
#endif

enum {
    SPAN = 128,
    BLOCK = LANES > 8 ? LANES : 8 /* Samples in one pass over the weights. It divides SPAN. */
};

/* No sample here is a gap. Those not yet filled in are stale, but may be read. */
typedef struct {
    _Alignas(UN_VEC_BYTES) real primary[SPAN];
    real error[SPAN];
    real step[SPAN]; /* 0 where a sample must teach nothing. */
    /* reference[r][t] holds from t = -(taps + order + 2 BLOCK) up to SPAN + BLOCK. */
    real **reference;
    level *level;                       /* For each reference, if the plan follows levels. */
    real epsilon, floor, outlier_floor; /* See NORMALISER. */
    real bias_power;                    /* The square of the bias's constant input, or 0. */
} span;

/* RLS takes a gap for proof of its weights, so it does not start while this is 0. */
UN_INLINE size_t count_teaching(const span *s) {
    size_t count = 0;
    for (size_t t = 0; t < SPAN; t++) count += s->step[t] > 0;
    return count;
}

/* What NLMS divides its step by, given x.x and the primary. It is a macro to serve vectors too. */
#define NORMALISER(s, energy, primary, spread, larger)                                             \
    larger(larger((energy) + (s)->epsilon, spread((s)->floor)),                                    \
           (s)->outlier_floor *(primary) * (primary))

UN_INLINE real normalised(const span *s, real step, real energy, real primary) {
    real divisor = NORMALISER(s, energy, primary, , greater);
    return divisor > LEAST_ENERGY ? step / divisor : 0;
}

UN_INLINE vec vnormalise(const span *s, vec step, vec energy, vec primary) {
    vec divisor = NORMALISER(s, energy, primary, vsplat, vmax);
    return vkeep(divisor > LEAST_ENERGY, step / divisor);
}

typedef struct {
    /* Takes zeroed memory from the arena, and sets it up unless it is only measured. */
    void *(*lay_out)(un_arena *arena, const un_filter_plan *plan);
    /* Sets error[t], and learns, for t from `from` up to `to`. Calls follow on from each other. */
    void (*run)(void *state, span *s, size_t from, size_t to);
    /* Called when a span is full and the levels have taken it in. May be NULL. */
    void (*end_span)(void *state, span *s);
    /* `filled` samples of the span have been run. */
    void (*get_weights)(void *state, const span *s, size_t filled, double *weights);
    /* Between spans only. May be NULL. */
    void (*set_weight)(void *state, size_t index, real weight);
} form;

extern const form UN_TABLE(un_lms_block), UN_TABLE(un_lms_sample), UN_TABLE(un_lms_tiny),
    UN_TABLE(un_apa), UN_TABLE(un_rls_lattice), UN_TABLE(un_rls_matrix);

/* Moves the lanes up by one, and puts `first` in lane 0. */
#define FROM_LANE_BELOW(i, x) ((i) ? (i)-1 : LANES)
UN_INLINE vec vshift_in(vec v, real first) { return SHUFFLE(v, vsplat(first), FROM_LANE_BELOW, 0); }

/* Lane i of the result is the sum of the lanes of rows[i]. The rows are overwritten. */
#define QUAD (LANES < 4 ? LANES : 4)
#define PAIR_IN_QUAD(i, second)                                                                    \
    ((i) / QUAD * QUAD + (i) % (QUAD / 2) * 2 + (second) + ((i) % QUAD >= QUAD / 2 ? LANES : 0))
#define ADD_HALVES(rows, size)                                                                     \
    UNROLL for (ptrdiff_t i = 0; i < LANES / 2 / (size); i++) {                                    \
        vec a = (rows)[2 * i], b = (rows)[2 * i + 1];                                              \
        (rows)[i] = SHUFFLE(a, b, UPPER_ROW, size) + SHUFFLE(a, b, LOWER_ROW, size);               \
    }
UN_INLINE vec vsum_each(vec rows[LANES]) {
    /* Shuffles within four lanes are the cheapest, so most of the work is done there. */
    UNROLL for (int size = 1; size < QUAD; size *= 2) {
        UNROLL for (ptrdiff_t i = 0; i < LANES / 2; i++) {
            if (i >= LANES / 2 / size) continue;
            vec a = rows[2 * i], b = rows[2 * i + 1];
            rows[i] = SHUFFLE(a, b, PAIR_IN_QUAD, 0) + SHUFFLE(a, b, PAIR_IN_QUAD, 1);
        }
    }
    ADD_HALVES(rows, 4)
    ADD_HALVES(rows, 8)
    return rows[0];
}

#endif
