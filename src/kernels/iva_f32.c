/* The step is that of R. Scheibler and N. Ono, "Fast and stable blind source separation with rank-1
 * updates", 2020. It inverts no matrix, so it is safe in float and runs on many bins at once. */
#include "kernels/iva.h"
#include "kernels/vmath.h"

enum { GROUPS = UN_BAND / LANES };
#define EACH_GROUP(g)                                                                              \
    UNROLL for (int g = 0; g < GROUPS; g++) /* NOLINT(bugprone-macro-parentheses) */

static const float EMPTY = 1e-12F; /* A bin's weighted power, which steering brings to 1. */
static const float SILENCE = 1e-10F;

UN_INLINE cvec value_at(const float *values, size_t t, int g) {
    const float *re = values + t * UN_COMPLEX_BAND + g * LANES;
    return cload(re, re + UN_BAND);
}

UN_INLINE void set_value(float *values, size_t t, int g, cvec z) {
    float *re = values + t * UN_COMPLEX_BAND + g * LANES;
    cstore(re, re + UN_BAND, z);
}

/* to += by from */
UN_INLINE void accumulate(float *to, const cvec by[GROUPS], const float *from, size_t count) {
    for (size_t t = 0; t < count; t++) {
        EACH_GROUP(g) set_value(to, t, g, cmadd(by[g], value_at(from, t, g), value_at(to, t, g)));
    }
}

/* Takes from source m what source k predicts of it, under m's weights. */
static void take_out(const un_band *band, size_t m, size_t k, const float *weights) {
    float *target = un_band_source(band, m);
    const float *pivot = un_band_source(band, k);
    cvec share[GROUPS] = {0}, minus[GROUPS];
    vec power[GROUPS] = {0};
    for (size_t t = 0; t < band->frames; t++) {
        EACH_GROUP(g) {
            cvec y = value_at(pivot, t, g);
            cvec weighed = cscale(y, vload(weights + t * UN_BAND + g * LANES));
            share[g] = cmadd_conj(value_at(target, t, g), weighed, share[g]);
            power[g] += cdot(y, weighed);
        }
    }
    EACH_GROUP(g) {
        share[g] = cscale(share[g], 1 / (power[g] + EMPTY));
        minus[g] = (cvec){-share[g].re, -share[g].im};
    }
    accumulate(target, minus, pivot, band->frames + band->inputs);
    accumulate(un_band_column(band, k), share, un_band_column(band, m), band->inputs);
}

static void normalise(const un_band *band, size_t k, const float *weights) {
    float *source = un_band_source(band, k), *column = un_band_column(band, k);
    vec level[GROUPS] = {0}, gain[GROUPS];
    for (size_t t = 0; t < band->frames; t++) {
        EACH_GROUP(g) {
            vec weight = vload(weights + t * UN_BAND + g * LANES);
            level[g] = vmadd(cpower(value_at(source, t, g)), weight, level[g]);
        }
    }
    EACH_GROUP(g) {
        level[g] = vselect(level[g] > EMPTY, vsqrt(level[g] / (float)band->frames), vsplat(1));
        gain[g] = 1 / level[g];
    }
    for (size_t t = 0; t < band->frames + band->inputs; t++) {
        EACH_GROUP(g) set_value(source, t, g, cscale(value_at(source, t, g), gain[g]));
    }
    for (size_t j = 0; j < band->inputs; j++) {
        EACH_GROUP(g) set_value(column, j, g, cscale(value_at(column, j, g), level[g]));
    }
}

static void steer(const un_band *band, const float *weights) {
    for (size_t k = 0; k < band->count; k++) {
        for (size_t m = 0; m < band->count; m++)
            if (m != k) take_out(band, m, k, weights + m * band->frames * UN_BAND);
        normalise(band, k, weights + k * band->frames * UN_BAND);
    }
}

static void correlate(float sum[UN_COMPLEX_BAND], const float *a, const float *b, size_t count) {
    cvec sums[GROUPS] = {0};
    for (size_t t = 0; t < count; t++) {
        EACH_GROUP(g) sums[g] = cmadd_conj(value_at(a, t, g), value_at(b, t, g), sums[g]);
    }
    EACH_GROUP(g) set_value(sum, 0, g, sums[g]);
}

static void add_multiple(float *to, const float *by, const float *from, size_t count) {
    cvec factor[GROUPS];
    EACH_GROUP(g) factor[g] = value_at(by, 0, g);
    accumulate(to, factor, from, count);
}

static void add_power(float *sums, const float *values, size_t count) {
    for (size_t t = 0; t < count; t++, sums += UN_BAND) {
        EACH_GROUP(g)
        vstore(sums + g * LANES, vload(sums + g * LANES) + cpower(value_at(values, t, g)));
    }
}

static void sum_power(float sums[UN_BAND], const float *values, size_t count) {
    for (size_t t = 0; t < count; t++) add_power(sums, values + t * UN_COMPLEX_BAND, 1);
}

static void sum_logs(float sums[UN_BAND], const float *reals, size_t count) {
    for (size_t t = 0; t < count; t++, reals += UN_BAND) {
        EACH_GROUP(g)
        vstore(sums + g * LANES, vload(sums + g * LANES) + vlog(vload(reals + g * LANES)));
    }
}

/* Returns the mean. */
static vec smooth_in_time(float *power, size_t frames, bool smooth) {
    vec before = vload(power), sum = {0};
    for (size_t t = 0; t < frames; t++, power += UN_BAND) {
        vec now = vload(power), after = t + 1 < frames ? vload(power + UN_BAND) : now;
        if (smooth) vstore(power, (before + now + after) * (1.0F / 3));
        sum += before = now;
    }
    return sum / (float)frames;
}

static void weigh(const un_band *band, float *power, bool smooth, float leak, float floor) {
    size_t row = band->frames * UN_BAND;
    for (float *group = power; group < power + UN_BAND; group += LANES) {
        vec floors[UN_MOST_BAND_SOURCES];
        for (size_t k = 0; k < band->count; k++)
            floors[k] = floor * smooth_in_time(group + k * row, band->frames, smooth) + SILENCE;
        for (float *at = group; at < group + row; at += UN_BAND) {
            vec total = {0};
            for (size_t k = 0; k < band->count; k++) total += vload(at + k * row);
            for (size_t k = 0; k < band->count; k++)
                vstore(at + k * row, 1 / (vload(at + k * row) + leak * total + floors[k]));
        }
    }
}

static void gather_product(float *re, float *im, const float *a, const float *b, size_t b_stride,
                           size_t bands) {
    for (size_t i = 0; i < bands; i++, re += UN_BAND, im += UN_BAND) {
        EACH_GROUP(g) {
            cstore(re + g * LANES, im + g * LANES,
                   cmul(value_at(a, i, g), value_at(b + i * b_stride, 0, g)));
        }
    }
}

static void scatter_power(float *out, size_t out_stride, const float *re, const float *im,
                          size_t bands, size_t width, float *scratch) {
    float *power = scratch + UN_BAND;
    for (size_t f = 0; f < bands * UN_BAND; f += LANES)
        vstore(power + f, cpower(cload(re + f, im + f)));
    for (size_t f = 0; f < bands * UN_BAND; f += LANES) {
        vec sum = {0};
        for (size_t i = 0; i < width; i++) sum += vload(power + f + i - width / 2);
        vstore(out + f / UN_BAND * out_stride + f % UN_BAND, sum * (1 / (float)width));
    }
}

static void add_product(float *sum, const float *a, const float *b, size_t stride) {
    for (size_t f = 0; f < stride; f += LANES)
        cstore(sum + f, sum + stride + f,
               cmadd(cload(a + f, a + stride + f), cload(b + f, b + stride + f),
                     cload(sum + f, sum + stride + f)));
}

const un_iva_kernels UN_TABLE(un_iva) = {.steer = steer,
                                         .correlate = correlate,
                                         .add_multiple = add_multiple,
                                         .add_power = add_power,
                                         .sum_power = sum_power,
                                         .sum_logs = sum_logs,
                                         .weigh = weigh,
                                         .gather_product = gather_product,
                                         .scatter_power = scatter_power,
                                         .add_product = add_product};
