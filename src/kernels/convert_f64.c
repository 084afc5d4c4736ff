#include "kernels/convert.h"
#include "kernels/vfloats.h"

static void widen(double *out, const float *x, size_t count) {
    size_t n = 0;
    for (; n + LANES <= count; n += LANES) vstore(out + n, load_floats(x + n));
    for (; n < count; n++) out[n] = x[n];
}

static void narrow(float *out, const double *x, size_t count) {
    size_t n = 0;
    for (; n + LANES <= count; n += LANES) store_floats(out + n, vload(x + n));
    for (; n < count; n++) out[n] = (float)x[n];
}

static size_t to_float(float *out, const double *x, double centre, double scale, size_t count) {
    vec present = {0};
    size_t n = 0;
    for (; n + LANES <= count; n += LANES) {
        vec scaled = (vload(x + n) - centre) * scale;
        mask is_finite = vabs(scaled) < INFINITY;
        present += vkeep(is_finite, vsplat(1));
        store_floats(out + n, vkeep(is_finite, scaled));
    }
    size_t gaps = n - (size_t)vsum(present);
    for (; n < count; n++) {
        double scaled = (x[n] - centre) * scale;
        gaps += !isfinite(scaled);
        out[n] = isfinite(scaled) ? (float)scaled : 0;
    }
    return gaps;
}

static void subtract(double *out, const double *x, double gain, const float *y, size_t count) {
    size_t n = 0;
    for (; n + LANES <= count; n += LANES)
        vstore(out + n, vload(x + n) - gain * load_floats(y + n));
    for (; n < count; n++) out[n] = x[n] - gain * y[n];
}

static void exchange(double *out, double *delayed, const double *x, double gain, const float *y,
                     size_t count) {
    size_t n = 0;
    for (; n + LANES <= count; n += LANES) {
        vec newest = vload(x + n);
        vstore(out + n, vload(delayed + n) - gain * load_floats(y + n));
        vstore(delayed + n, newest);
    }
    for (; n < count; n++) {
        double newest = x[n];
        out[n] = delayed[n] - gain * y[n];
        delayed[n] = newest;
    }
}

const un_convert_kernels UN_TABLE(un_convert) = {.widen = widen,
                                                 .narrow = narrow,
                                                 .to_float = to_float,
                                                 .subtract = subtract,
                                                 .exchange = exchange};
