/* Small matrices of doubles, row by row. */
#ifndef UN_SEPARATION_MATRIX_H
#define UN_SEPARATION_MATRIX_H

#include "unnoise/base.h"

/* out = a b, where a is rows by inner and b is inner by columns. */
void un_matrix_multiply(double *out, const double *a, const double *b, size_t rows, size_t inner,
                        size_t columns, un_isa isa);
/* The lower triangle of a a', for a square a. */
void un_matrix_gram(double *out, const double *a, size_t n, un_isa isa);
/* `scratch` holds n by n. False if the matrix is singular. */
bool un_matrix_invert(double *out, const double *a, size_t n, double *scratch, un_isa isa);
void un_matrix_identity(double *out, size_t n);
void un_matrix_to_float(float *out, const double *a, size_t count);

/* Fills `order` with the indices of the values, from the least value up; equal ones keep theirs. */
void un_order_by(uint32_t *order, const double *values, size_t count);

#endif
