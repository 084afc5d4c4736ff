#include "separation/matrix.h"

#include <string.h>

#include "kernels/vector.h"
#include "numeric/cholesky.h"

void un_matrix_multiply(double *out, const double *a, const double *b, size_t rows, size_t inner,
                        size_t columns, un_isa isa) {
    memset(out, 0, rows * columns * sizeof *out);
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < inner; k++)
            un_vector_f64(isa)->add_scaled(out + i * columns, a[i * inner + k], b + k * columns,
                                           columns);
}

void un_matrix_gram(double *out, const double *a, size_t n, un_isa isa) {
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++)
            out[i * n + j] = un_vector_f64(isa)->dot(a + i * n, a + j * n, n);
}

/* The inverse is a' (a a')^-1. Squaring does no harm to matrices that act on whitened data. */
bool un_matrix_invert(double *out, const double *a, size_t n, double *scratch, un_isa isa) {
    un_matrix_gram(scratch, a, n, isa);
    if (!un_cholesky(scratch, n)) return false;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) out[i * n + j] = a[j * n + i];
        un_cholesky_solve(scratch, n, out + i * n);
    }
    return true;
}

void un_matrix_identity(double *out, size_t n) {
    for (size_t i = 0; i < n * n; i++) out[i] = i % (n + 1) == 0;
}

void un_matrix_to_float(float *out, const double *a, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = (float)a[i];
}

void un_order_by(uint32_t *order, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t place = i;
        for (; place > 0 && values[order[place - 1]] > values[i]; place--)
            order[place] = order[place - 1];
        order[place] = (uint32_t)i;
    }
}
