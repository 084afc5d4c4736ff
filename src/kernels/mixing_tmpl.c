/* Each product is built from blocks that fit the registers. A block's size is a constant where it
 * is called, so its loops unroll. */
#include "kernels/mixing.h"
#include "kernels/vec.h"

enum { TALL = 4, WIDE = 3 };

UN_INLINE void mix_block(real *out, const real *matrix, int rows, size_t inputs, const real *in,
                         size_t in_stride) {
    vec left[TALL] = {0}, right[TALL] = {0};
    for (size_t j = 0; j < inputs; j++, in += in_stride) {
        vec first = vload(in), second = vload(in + LANES);
        UNROLL for (int r = 0; r < rows; r++) {
            vec gain = vsplat(matrix[r * inputs + j]);
            left[r] = vmadd(gain, first, left[r]);
            right[r] = vmadd(gain, second, right[r]);
        }
    }
    UNROLL for (int r = 0; r < rows; r++) {
        vstore(out + r * UN_PITCH, left[r]);
        vstore(out + r * UN_PITCH + LANES, right[r]);
    }
}

static void mix(real *out, const real *matrix, size_t outputs, size_t inputs, const real *in,
                size_t in_stride, size_t length) {
    for (size_t t = 0; t < length; t += 2 * LANES) {
        size_t i = 0;
        for (; i + TALL <= outputs; i += TALL)
            mix_block(out + i * UN_PITCH + t, matrix + i * inputs, TALL, inputs, in + t, in_stride);
        if (outputs & 2) {
            mix_block(out + i * UN_PITCH + t, matrix + i * inputs, 2, inputs, in + t, in_stride);
            i += 2;
        }
        if (outputs & 1)
            mix_block(out + i * UN_PITCH + t, matrix + i * inputs, 1, inputs, in + t, in_stride);
    }
}

typedef struct {
    double *sums;
    const real *a, *b;
    size_t b_rows, b_stride, length;
} product;

UN_INLINE void cross_block(const product *p, size_t i, int rows, size_t j, int columns) {
    vec block[TALL][WIDE] = {0};
    const real *a = p->a + i * UN_PITCH, *b = p->b + j * p->b_stride;
    for (size_t t = 0; t < p->length; t += LANES) {
        vec across[WIDE];
        UNROLL for (int c = 0; c < columns; c++) across[c] = vload(b + c * p->b_stride + t);
        UNROLL for (int r = 0; r < rows; r++) {
            vec down = vload(a + r * UN_PITCH + t);
            UNROLL for (int c = 0; c < columns; c++) {
                block[r][c] = vmadd(down, across[c], block[r][c]);
            }
        }
    }
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (int c = 0; c < columns; c++) {
            p->sums[(i + r) * p->b_rows + j + c] += vsum(block[r][c]);
        }
    }
}

UN_INLINE void cross_band(const product *p, size_t i, int rows, bool lower) {
    size_t j = 0, columns = lower ? i + rows : p->b_rows;
    for (; j + WIDE <= columns && j + WIDE + 1 != columns; j += WIDE)
        cross_block(p, i, rows, j, WIDE);
    for (; j + 2 <= columns; j += 2) cross_block(p, i, rows, j, 2);
    if (j < columns) cross_block(p, i, rows, j, 1);
}

static void cross_bands(const product *p, size_t rows, bool lower) {
    size_t i = 0;
    for (; i + TALL <= rows; i += TALL) cross_band(p, i, TALL, lower);
    if (rows & 2) cross_band(p, i, 2, lower);
    if (rows & 1) cross_band(p, rows - 1, 1, lower);
}

static void cross(double *sums, const real *a, size_t a_rows, const real *b, size_t b_rows,
                  size_t b_stride, size_t length) {
    cross_bands(&(product){sums, a, b, b_rows, b_stride, length}, a_rows, false);
}

static void gram(double *sums, const real *a, size_t rows, size_t length) {
    cross_bands(&(product){sums, a, a, rows, UN_PITCH, length}, rows, true);
}

static void load(real *restrict out, const double *restrict in, double centre, double gain,
                 size_t length) {
    size_t t = 0;
    for (; t + LANES <= length; t += LANES) {
        UNROLL for (int i = 0; i < LANES; i++) out[t + i] = (real)((in[t + i] - centre) * gain);
    }
    for (; t < length; t++) out[t] = (real)((in[t] - centre) * gain);
    for (; t % UN_GRAIN; t++) out[t] = 0;
}

const UN_PRECISION(un_mixing_kernels)
    UN_TABLE(un_mixing) = {.mix = mix, .cross = cross, .gram = gram, .load = load};
