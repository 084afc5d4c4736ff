/* Normal equations that may be singular, by Cholesky's method with pivoting. */
#ifndef UN_NUMERIC_LEAST_NORM_H
#define UN_NUMERIC_LEAST_NORM_H

#include <stdatomic.h>

#include "base/arena.h"
#include "kernels/vector.h"

typedef struct {
    size_t size, stride, rank;
    double *matrix; /* Row by row, `stride` apart. Only the upper triangle is used. */
    /* For each unknown, the caller sets this to the largest diagonal entry among those of its unit.
     * Whatever is a rounding error beside that counts as zero. */
    double *scale;
    double *remaining, *solution, *work;
    uint32_t *order;
    const un_vector_kernels_f64 *vector;
} un_least_norm;

/* With a measuring arena this only counts the memory. */
void un_least_norm_init(un_least_norm *system, un_arena *arena, size_t size, un_isa isa);

/* Replaces b by the shortest x with A x = b, and sets the rank. A is positive semidefinite and is
 * destroyed. Fails only if `stop`, which may be NULL, is set. */
un_status un_least_norm_solve(un_least_norm *system, double *b, const atomic_bool *stop,
                              un_error *err);

#endif
