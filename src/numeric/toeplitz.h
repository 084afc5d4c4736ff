/* Symmetric Toeplitz systems, by Levinson's recursion: n^2 steps and no matrix. */
#ifndef UN_NUMERIC_TOEPLITZ_H
#define UN_NUMERIC_TOEPLITZ_H

#include "unnoise/base.h"

/* Solves T x = b, where T[i][j] = column[|i - j|]. `work` holds 3 n doubles.
 * Returns n, or the size of the largest leading block that is positive definite: x then solves that
 * block, and is zero beyond it. */
size_t un_toeplitz_solve(const double *column, const double *b, size_t n, double *x, double *work,
                         un_isa isa);

/* For each of `count` rows b of n values, a row of n values: the kth is b.x, where x solves the
 * leading block of size k + 1. That is the energy which a filter of so many taps explains. */
void un_toeplitz_explain(const double *column, const double *b, size_t count, size_t n,
                         double *explained, double *work, un_isa isa);

#endif
