#include "numeric/cholesky.h"

#include <math.h>

static double dot(const double *a, const double *b, size_t count) {
    double even = 0, odd = 0;
    for (size_t i = 0; i + 1 < count; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    return count % 2 ? even + odd + a[count - 1] * b[count - 1] : even + odd;
}

/* Column by column, since the rows of one column do not wait for each other. */
bool un_cholesky(double *matrix, size_t n) {
    for (size_t j = 0; j < n; j++) {
        double *pivot_row = matrix + j * n;
        double pivot = pivot_row[j] - dot(pivot_row, pivot_row, j);
        if (!(pivot > 0 && isfinite(pivot))) return false;
        pivot_row[j] = sqrt(pivot);
        double inverse = 1 / pivot_row[j];
        for (double *row = pivot_row + n; row < matrix + n * n; row += n)
            row[j] = (row[j] - dot(row, pivot_row, j)) * inverse;
    }
    return true;
}

void un_cholesky_forward(const double *factor, size_t n, double *x) {
    for (size_t i = 0; i < n; i++) x[i] = (x[i] - dot(factor + i * n, x, i)) / factor[i * n + i];
}

void un_cholesky_solve(const double *factor, size_t n, double *x) {
    un_cholesky_forward(factor, n, x);
    for (size_t i = n; i--;) {
        double solved = x[i] /= factor[i * n + i];
        for (size_t j = 0; j < i; j++) x[j] -= factor[i * n + j] * solved;
    }
}
