/* The usual and the recent power of a reference and of the primary, from which floors are made. */
#ifndef UN_KERNELS_FILTER_LEVEL_H
#define UN_KERNELS_FILTER_LEVEL_H

#include "kernels/vec.h"

/* Less energy than this counts as none, since its inverse could overflow. */
#define LEAST_ENERGY BY_PRECISION(1e-30F, 1e-290)

/* A reference this far below what is expected has faded, and has little to teach. */
#define FALLEN ((real)0.01)

enum {
    LEVEL_MEMORY = 128,  /* The usual levels are a mean over this many spans of full weight. */
    LEVEL_MOST_RISE = 16 /* A span counts as at most this times the usual: a click is no level. */
};

typedef struct {
    real usual, usual_primary; /* Both are 0 until the reference has been heard. */
    real recent, recent_primary;
    real peak; /* Of `recent`. */
    real spans;
} level;

UN_INLINE real lesser(real a, real b) { return a < b ? a : b; }
UN_INLINE real greater(real a, real b) { return a > b ? a : b; }

/* Takes the mean squares of a span. A span weighs as much as its reference is loud, so the usual
 * levels outlast any silence or fade. `pace` is the span's share in the recent levels. */
static inline void level_update(level *l, real power, real primary_power, real pace) {
    if (!isfinite(power + primary_power)) return;
    if (l->spans == 0) pace = 1;
    l->recent += pace * (power - l->recent);
    l->recent_primary += pace * (primary_power - l->recent_primary);
    l->peak = greater(l->peak, l->recent);
    if (power < LEAST_ENERGY) return;

    real rise = l->spans > 0 ? power / l->usual : 1, weight = lesser(rise, 1);
    if (rise > LEVEL_MOST_RISE) {
        power *= LEVEL_MOST_RISE / rise;
        primary_power *= LEVEL_MOST_RISE / rise;
    }
    l->spans = lesser(l->spans + weight, LEVEL_MEMORY);
    real share = weight / l->spans;
    l->usual += share * (power - l->usual);
    l->usual_primary += share * (primary_power - l->usual_primary);
}

/* Turns a power of the primary into the reference's power that usually comes with it. */
UN_INLINE real level_ratio(const level *l) {
    return l->usual_primary > LEAST_ENERGY ? l->usual / l->usual_primary : 0;
}

/* The reference's power that the primary's recent power would lead one to expect. The limit keeps
 * a filter learning when the noise first reaches the primary. */
UN_INLINE real level_expected(const level *l) {
    const real most = 4;
    return lesser(level_ratio(l) * l->recent_primary, most * l->usual);
}

/* The power that RLS adds to the reference's: enough to bound the directions that a tone leaves
 * empty, and to stand in for a reference that has faded. */
UN_INLINE real level_rls_floor(const level *l) {
    const real empty = BY_PRECISION(1e-4F, 1e-7);
    return greater(empty * l->recent, FALLEN * level_expected(l) - l->recent);
}

/* RLS starts as sure of its weights as a tenth of a sample would make it. */
UN_INLINE real level_rls_start(const level *l) { return l->usual / 10; }

#endif
