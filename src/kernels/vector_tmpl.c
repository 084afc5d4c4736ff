/* The order of additions depends on the count alone, never on an address. */
#include "kernels/vec.h"
#include "kernels/vector.h"

enum { CHAINS = 4 }; /* So that one multiply-add need not wait for the last. */

static real dot(const real *a, const real *b, size_t count) {
    vec chain[CHAINS] = {0};
    size_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        UNROLL for (int c = 0; c < CHAINS; c++) {
            chain[c] = vmadd(vload(a + i + c * LANES), vload(b + i + c * LANES), chain[c]);
        }
    }
    for (; i + LANES <= count; i += LANES) chain[0] = vmadd(vload(a + i), vload(b + i), chain[0]);
    real sum = vsum((chain[0] + chain[1]) + (chain[2] + chain[3]));
    for (; i < count; i++) sum = madd(a[i], b[i], sum);
    return sum;
}

static void add_scaled(real *y, real gain, const real *x, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        vstore(y + i, vmadd(vsplat(gain), vload(x + i), vload(y + i)));
    for (; i < count; i++) y[i] = madd(gain, x[i], y[i]);
}

UN_INLINE void combine_vectors(int vectors, real *y, const real *gains, size_t terms, const real *x,
                               size_t stride) {
    vec sum[2 * CHAINS] = {0};
    for (size_t k = 0; k < terms; k++, x += stride) {
        UNROLL for (int v = 0; v < 2 * CHAINS; v++) {
            if (v < vectors) sum[v] = vmadd(vsplat(gains[k]), vload(x + v * LANES), sum[v]);
        }
    }
    UNROLL for (int v = 0; v < 2 * CHAINS; v++) {
        if (v < vectors) vstore(y + v * LANES, vload(y + v * LANES) + sum[v]);
    }
}

static void add_combination(real *y, const real *gains, size_t terms, const real *x, size_t stride,
                            size_t count) {
    size_t i = 0;
    for (; i + 2 * CHAINS * LANES <= count; i += 2 * CHAINS * LANES)
        combine_vectors(2 * CHAINS, y + i, gains, terms, x + i, stride);
    for (; i + LANES <= count; i += LANES) combine_vectors(1, y + i, gains, terms, x + i, stride);
    for (; i < count; i++) {
        real sum = 0;
        for (size_t k = 0; k < terms; k++) sum = madd(gains[k], x[i + k * stride], sum);
        y[i] += sum;
    }
}

/* Compilers vectorise these two well, and make poor code of a vector wider than a register. */
static void from_double(real *restrict out, const double *restrict x, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = (real)x[i];
}

static void to_double(double *restrict out, const real *restrict x, size_t count) {
    for (size_t i = 0; i < count; i++) out[i] = x[i];
}

static void multiply(real *out, const real *a, const real *b, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) vstore(out + i, vload(a + i) * vload(b + i));
    for (; i < count; i++) out[i] = a[i] * b[i];
}

static void moments(const real *x, real centre, size_t count, real sums[2]) {
    vec first[CHAINS] = {0}, second[CHAINS] = {0};
    size_t i = 0;
    for (; i + CHAINS * LANES <= count; i += CHAINS * LANES) {
        UNROLL for (int c = 0; c < CHAINS; c++) {
            vec deviation = vload(x + i + c * LANES) - centre;
            first[c] += deviation;
            second[c] = vmadd(deviation, deviation, second[c]);
        }
    }
    real sum = vsum((first[0] + first[1]) + (first[2] + first[3]));
    real squares = vsum((second[0] + second[1]) + (second[2] + second[3]));
    for (; i < count; i++) {
        sum += x[i] - centre;
        squares = madd(x[i] - centre, x[i] - centre, squares);
    }
    sums[0] = sum;
    sums[1] = squares;
}

const UN_PRECISION(un_vector_kernels) UN_TABLE(un_vector) = {.dot = dot,
                                                             .add_scaled = add_scaled,
                                                             .add_combination = add_combination,
                                                             .from_double = from_double,
                                                             .to_double = to_double,
                                                             .multiply = multiply,
                                                             .moments = moments};
