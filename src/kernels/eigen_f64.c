/* Householder reflections make the matrix tridiagonal, and QR steps with Wilkinson's shift make it
 * diagonal. Eigenvectors are rows, so that every inner loop runs along memory. */
#include <float.h>

#include "kernels/eigen.h"
#include "kernels/vec.h"

enum { MOST_STEPS_PER_VALUE = 40 };
static const double NEGLIGIBLE = 1e-100; /* Of the largest element; its square is still normal. */

UN_INLINE double dot(const double *a, const double *b, size_t count) {
    vec sums = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) sums = vmadd(vload(a + i), vload(b + i), sums);
    double sum = vsum(sums);
    for (; i < count; i++) sum = madd(a[i], b[i], sum);
    return sum;
}

/* out = p a + q b */
UN_INLINE void combine(double *out, double p, const double *a, double q, const double *b,
                       size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vstore(out + i, vmadd(vsplat(q), vload(b + i), p * vload(a + i)));
    for (; i < count; i++) out[i] = madd(q, b[i], p * a[i]);
}

UN_INLINE void rotate(double *a, double *b, double cosine, double sine, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vec x = vload(a + i), y = vload(b + i);
        vstore(a + i, vmadd(vsplat(sine), y, cosine * x));
        vstore(b + i, vmsub(vsplat(sine), x, cosine * y));
    }
    for (; i < count; i++) {
        double x = a[i], y = b[i];
        a[i] = madd(sine, y, cosine * x);
        b[i] = madd(-sine, x, cosine * y);
    }
}

/* Mirrors the lower triangle and brings the largest element near 1, so that no square overflows.
 * Returns the factor that undoes this, or NaN. */
static double normalise(double *matrix, size_t n) {
    double largest = DBL_MIN;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double size = fabs(matrix[i * n + j]);
            if (!isfinite(size)) return NAN;
            if (size > largest) largest = size;
        }
    }
    double inverse = 1 / largest;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j <= i; j++) matrix[j * n + i] = matrix[i * n + j] *= inverse;
    return largest;
}

/* Turns x into the v for which I - v v' maps x onto its last axis, and returns where it lands. */
static double make_reflector(double *x, size_t count) {
    double last = x[count - 1], others = dot(x, x, count - 1);
    if (others < NEGLIGIBLE * NEGLIGIBLE) {
        for (size_t i = 0; i < count; i++) x[i] = 0;
        return last;
    }
    double length = copysign(sqrt(madd(last, last, others)), last);
    x[count - 1] += length;
    double scale = 1 / sqrt(length * x[count - 1]);
    for (size_t i = 0; i < count; i++) x[i] *= scale;
    return -length;
}

/* Leaves reflector k in row k. beside[k] couples k and k + 1. */
static void tridiagonalise(double *matrix, size_t n, double *diagonal, double *beside) {
    double *w = diagonal; /* Its first k elements are not yet in use. */
    for (size_t k = n - 1; k > 0; k--) {
        double *v = matrix + k * n;
        diagonal[k] = v[k];
        beside[k - 1] = make_reflector(v, k);
        for (size_t i = 0; i < k; i++) w[i] = dot(matrix + i * n, v, k);
        combine(w, 1, w, -0.5 * dot(v, w, k), v, k);
        for (size_t i = 0; i < k; i++) {
            combine(matrix + i * n, 1, matrix + i * n, -v[i], w, k);
            combine(matrix + i * n, 1, matrix + i * n, -w[i], v, k);
        }
    }
    diagonal[0] = matrix[0];
}

static void multiply_reflectors(double *matrix, size_t n) {
    for (size_t k = 0; k < n; k++) {
        double *v = matrix + k * n;
        for (double *row = matrix; row < v; row += n) combine(row, 1, row, -dot(row, v, k), v, k);
        for (size_t i = 0; i < k; i++) v[i] = matrix[i * n + k] = 0;
        v[k] = 1;
    }
}

/* One implicit QR step on the rows from `first` to `last`. */
static void chase_bulge(double *vectors, size_t n, double *diagonal, double *beside, size_t first,
                        size_t last) {
    double half_gap = 0.5 * (diagonal[last - 1] - diagonal[last]);
    double coupling = beside[last - 1] * beside[last - 1];
    double root = copysign(sqrt(madd(half_gap, half_gap, coupling)), half_gap);
    double shift = diagonal[last] - coupling / (half_gap + root);
    double kept = diagonal[first] - shift, bulge = beside[first];
    for (size_t k = first; k < last; k++) {
        double length = sqrt(madd(kept, kept, bulge * bulge));
        double cosine = length > 0 ? kept / length : 1, sine = length > 0 ? bulge / length : 0;
        if (k > first) beside[k - 1] = length;
        double turn = madd(diagonal[k + 1] - diagonal[k], sine, 2 * cosine * beside[k]);
        diagonal[k] += sine * turn;
        diagonal[k + 1] -= sine * turn;
        kept = beside[k] = madd(cosine, turn, -beside[k]);
        if (k + 1 < last) {
            bulge = sine * beside[k + 1];
            beside[k + 1] *= cosine;
        }
        rotate(vectors + k * n, vectors + (k + 1) * n, cosine, sine, n);
    }
}

static bool is_coupled(const double *diagonal, const double *beside, size_t k) {
    double rounding = 0.5 * DBL_EPSILON * (fabs(diagonal[k]) + fabs(diagonal[k + 1]));
    return fabs(beside[k]) > rounding + DBL_EPSILON * DBL_EPSILON;
}

static bool diagonalise(double *vectors, size_t n, double *diagonal, double *beside) {
    size_t steps_left = MOST_STEPS_PER_VALUE * n;
    for (size_t last = n - 1; last > 0;) {
        size_t first = last;
        while (first > 0 && is_coupled(diagonal, beside, first - 1)) first--;
        if (first > 0) beside[first - 1] = 0;
        if (first == last)
            last--;
        else if (steps_left--)
            chase_bulge(vectors, n, diagonal, beside, first, last);
        else
            return false;
    }
    return true;
}

static void sort_and_orient(double *vectors, size_t n, double *values) {
    for (size_t k = 0; k < n; k++) {
        size_t best = k, peak = 0;
        for (size_t i = k + 1; i < n; i++)
            if (values[i] > values[best]) best = i;
        double *row = vectors + k * n, *other = vectors + best * n, value = values[best];
        values[best] = values[k];
        values[k] = value;
        if (best != k) rotate(row, other, 0, 1, n);
        for (size_t i = 1; i < n; i++)
            if (fabs(row[i]) > fabs(row[peak])) peak = i;
        if (row[peak] < 0)
            for (size_t i = 0; i < n; i++) row[i] = -row[i];
    }
}

static bool decompose(double *matrix, size_t n, double *values, double *scratch) {
    if (n == 0) return true;
    double scale = normalise(matrix, n);
    if (isnan(scale)) return false;
    tridiagonalise(matrix, n, values, scratch);
    multiply_reflectors(matrix, n);
    if (!diagonalise(matrix, n, values, scratch)) return false;
    sort_and_orient(matrix, n, values);
    for (size_t k = 0; k < n; k++) values[k] *= scale;
    return true;
}

const un_eigen_kernels UN_TABLE(un_eigen) = {.decompose = decompose};
