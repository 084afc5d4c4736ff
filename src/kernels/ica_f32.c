#include "kernels/cvec.h"
#include "kernels/ica.h"

enum { HALF = UN_CELL_PLANES / 2 };

/* Lambert's continued fraction, cut where it meets 1. */
UN_INLINE vec quick_tanh(vec x) {
    x = vmin(vmax(x, vsplat(-4.97F)), vsplat(4.97F));
    vec s = x * x;
    vec above = vmadd(vmadd(s + 378, s, vsplat(17325)), s, vsplat(135135));
    vec below =
        vmadd(vmadd(vmadd(s, vsplat(28), vsplat(3150)), s, vsplat(62370)), s, vsplat(135135));
    return x * above / below;
}

static float squash(float *y, size_t length) {
    vec squares = {0};
    for (size_t t = 0; t < length; t += LANES) {
        vec g = quick_tanh(vload(y + t));
        vstore(y + t, g);
        squares = vmadd(g, g, squares);
    }
    return vsum(squares);
}

static void basis(float *rows, const float *y, size_t length) {
    const vec clip = vsplat(3);
    for (size_t t = 0; t < length; t += LANES) {
        vec x = vload(y + t), b = vmin(vmax(x, -clip), clip);
        vstore(rows + UN_BASIS_LINE * UN_PITCH + t, x);
        UNROLL for (int k = 0; k < UN_BASIS_ONE - UN_BASIS_TANH; k++) {
            vstore(rows + (UN_BASIS_TANH + k) * UN_PITCH + t, quick_tanh(un_tanh_steepness[k] * x));
        }
        vstore(rows + UN_BASIS_ONE * UN_PITCH + t, vsplat(1));
        vstore(rows + UN_BASIS_SQUARE * UN_PITCH + t, b * b);
        vstore(rows + UN_BASIS_CUBE * UN_PITCH + t, b * b * b);
        vstore(rows + UN_BASIS_INNER * UN_PITCH + t, vkeep(b == x, x));
    }
}

UN_INLINE vec bin_power(const float *planes) {
    vec sum = {0};
    UNROLL for (int p = 0; p < HALF; p++) {
        vec part = vload(planes + p * UN_TILE_CELLS);
        sum = vmadd(part, part, sum);
    }
    return sum;
}

static void cell_power(float *power, float *inverse, const float *tile, float floor) {
    for (size_t c = 0; c < UN_TILE_CELLS; c += LANES) {
        vec sum = bin_power(tile + c) + bin_power(tile + HALF * UN_TILE_CELLS + c);
        vstore(power + c, sum);
        vstore(inverse + c, 1 / (sum + floor));
    }
}

static void add_bin_power(double *restrict lower, double *restrict upper, const float *tile) {
    for (size_t c = 0; c < UN_TILE_CELLS; c += LANES) {
        vec low = bin_power(tile + c), high = bin_power(tile + HALF * UN_TILE_CELLS + c);
        UNROLL for (int i = 0; i < LANES; i++) lower[c + i] += low[i], upper[c + i] += high[i];
    }
}

static void weigh_cells(float *out, const float *tile, const float *lower, const float *upper) {
    for (size_t c = 0; c < UN_TILE_CELLS; c += LANES) {
        vec low = vload(lower + c), high = vload(upper + c);
        UNROLL for (int p = 0; p < UN_CELL_PLANES; p++) {
            size_t at = p * UN_TILE_CELLS + c;
            vstore(out + at, vload(tile + at) * (p < HALF ? low : high));
        }
    }
}

UN_INLINE cvec channel_at(const float *spectra, size_t channel, size_t stride) {
    return cload(spectra + 2 * channel * stride, spectra + (2 * channel + 1) * stride);
}

static void add_lags(float *lags, float *power, const float *spectra, size_t channels,
                     size_t stride) {
    const float silence = 1e-10F; /* Above the rounding of a transform of unit samples. */
    for (size_t f = 0; f < stride; f += LANES) {
        vec total = {0};
        for (size_t i = 0; i < channels; i++) total += cpower(channel_at(spectra + f, i, stride));
        vstore(power + f, vload(power + f) + total);
        vec inverse = 1 / (total + silence);
        float *sums = lags + f;
        for (size_t i = 1; i < channels; i++) {
            cvec scaled = cscale(channel_at(spectra + f, i, stride), inverse);
            for (size_t j = 0; j < i; j++, sums += 2 * stride) {
                vec q = ccross(scaled, channel_at(spectra + f, j, stride));
                vstore(sums, vload(sums) + q);
                vstore(sums + stride, vmadd(q, q, vload(sums + stride)));
            }
        }
    }
}

const un_ica_kernels UN_TABLE(un_ica) = {.squash = squash,
                                         .basis = basis,
                                         .cell_power = cell_power,
                                         .add_bin_power = add_bin_power,
                                         .weigh_cells = weigh_cells,
                                         .add_lags = add_lags};
