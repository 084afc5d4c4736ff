/* A sample as a smooth function of those before it: Gaussian bumps, a linear part and a constant.
 */
#ifndef UN_PROJECTIVE_LAW_H
#define UN_PROJECTIVE_LAW_H

#include "projective/auto/record.h"

enum { UN_MOST_MEMORY = 15, UN_LAW_WIDTH = UN_MOST_MEMORY + 1, UN_LAW_BLOCK = 128 };

typedef struct {
    const double
        *x; /* Of zero mean and unit deviation. Step n leads from x[n] on to x[n + memory]. */
    const bool *usable; /* For each step. */
    size_t steps, memory, bumps, columns;
    un_isa isa;
    double sharpness; /* A bump is exp(-sharpness distance^2 / 2). */
    double *centres;  /* A column for each, times the sharpness. */
    double *offsets;  /* -sharpness |centre|^2 / 2 */
    double *block;    /* For each of some steps: its terms, then its target. */
    double *sums, *part, *weights;
    double *weighted; /* For each bump: its centre and a 1, times its weight. */
} un_law;

/* Spreads the bumps over the states that x visits. False if memory runs out. */
bool un_law_init(un_law *law, un_pool *pool, const double *x, const bool *usable, size_t frames,
                 size_t memory, un_isa isa);
/* Least squares on x as it is now. False if that fails. */
bool un_law_fit(un_law *law);
/* For each step: by how much x misses the law, and in a row of UN_LAW_WIDTH, the slopes of that
 * miss by its memory + 1 samples. */
void un_law_misses(un_law *law, double *misses, double *slopes);

#endif
