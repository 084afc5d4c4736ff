#include "kernels/compare.h"
#include "kernels/vec.h"

static un_pair_sums pair(const real *a, real a_centre, const real *b, real b_centre, size_t count) {
    vec sum_a = {0}, sum_b = {0}, aa = {0}, bb = {0}, ab = {0}, difference = {0};
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) {
        vec x = vload(a + i), y = vload(b + i);
        difference = vmadd(y - x, y - x, difference);
        x -= a_centre, y -= b_centre;
        sum_a += x, sum_b += y;
        aa = vmadd(x, x, aa), bb = vmadd(y, y, bb), ab = vmadd(x, y, ab);
    }
    un_pair_sums sums = {vsum(sum_a), vsum(sum_b), vsum(aa), vsum(bb), vsum(ab), vsum(difference)};
    for (; i < count; i++) {
        real x = a[i] - a_centre, y = b[i] - b_centre;
        sums.difference += (b[i] - a[i]) * (b[i] - a[i]);
        sums.a += x, sums.b += y;
        sums.aa += x * x, sums.bb += y * y, sums.ab += x * y;
    }
    return sums;
}

static void segments(const real *a, const real *b, size_t count, size_t length,
                     un_segment_sums *out) {
    for (size_t i = 0; i < count; out++) {
        size_t end = count - i < length ? count : i + length;
        vec energy = {0}, difference = {0};
        for (; i + LANES <= end; i += LANES) {
            vec x = vload(a + i), error = vload(b + i) - x;
            energy = vmadd(x, x, energy), difference = vmadd(error, error, difference);
        }
        un_segment_sums sums = {vsum(energy), vsum(difference)};
        for (; i < end; i++)
            sums.energy += a[i] * a[i], sums.difference += (b[i] - a[i]) * (b[i] - a[i]);
        *out = sums;
    }
}

static void widen(const real *x, size_t count, real range[2]) {
    vec low = vsplat(range[0]), high = vsplat(range[1]);
    size_t i = 0;
    for (; i + 2 * LANES <= count; i += 2 * LANES) {
        vec first = vload(x + i), second = vload(x + i + LANES);
        low = vmin(low, vmin(first, second));
        high = vmax(high, vmax(first, second));
    }
    for (; i < count; i++) low = vmin(low, vsplat(x[i])), high = vmax(high, vsplat(x[i]));
    for (int lane = 0; lane < LANES; lane++) {
        if (low[lane] < range[0]) range[0] = low[lane];
        if (high[lane] > range[1]) range[1] = high[lane];
    }
}

const un_compare_kernels UN_TABLE(un_compare) = {
    .pair = pair, .segments = segments, .widen = widen};
