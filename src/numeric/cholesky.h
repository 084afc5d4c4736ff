/* Small symmetric positive definite systems. Matrices are n by n, row by row. */
#ifndef UN_NUMERIC_CHOLESKY_H
#define UN_NUMERIC_CHOLESKY_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces the lower triangle of `matrix` by L, where L L' is the matrix. The upper triangle is
 * neither read nor written. False if the matrix is not positive definite. */
bool un_cholesky(double *matrix, size_t n);
/* Replaces x by the solution of L y = x. */
void un_cholesky_forward(const double *factor, size_t n, double *x);
/* Replaces x by the solution of L L' y = x. */
void un_cholesky_solve(const double *factor, size_t n, double *x);

#endif
