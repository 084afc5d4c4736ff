/* Eigenvalues and eigenvectors of a symmetric matrix, for sizes from 1 to some hundreds. */
#ifndef UN_NUMERIC_EIGEN_H
#define UN_NUMERIC_EIGEN_H

#include "kernels/eigen.h"

/* `matrix` is n by n, row by row, and only its lower triangle is read. On return `values` holds the
 * eigenvalues, largest first, and row k of `matrix` the unit eigenvector of values[k], with its
 * largest element positive. `scratch` holds n doubles. False if an element is not finite. */
static inline bool un_eigen(double *matrix, size_t n, double *values, double *scratch, un_isa isa) {
    return un_eigen_f64(isa)->decompose(matrix, n, values, scratch);
}

#endif
