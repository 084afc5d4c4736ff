#include "base/common.h"
#include "kernels/lines.h"
#include "kernels/vmath.h"

enum { VECTORS = UN_BANK / LANES };
#define EACH_VECTOR(v) UNROLL for (int v = 0; v < VECTORS; v++) /* NOLINT(bugprone-macro-*) */

static const float LEAST_POWER = 1e-14F, MOST_POWER = 1e4F; /* Of a signal of unit level. */
/* Rows within the usual scatter of a steady floor weigh alike: weights that followed that scatter
 * would pull each fit toward the last. A floor is steady if the median lies near it. */
static const float FLOOR_QUANTILE = 0.1F, FLOOR_SCATTER = 12;

UN_INLINE vec get(const un_lanes *row, int v) { return vload(row->lane + v * LANES); }
UN_INLINE void put(un_lanes *row, int v, vec x) { vstore(row->lane + v * LANES, x); }
UN_INLINE cvec cget(const un_phasors *row, int v) {
    return cload(row->re + v * LANES, row->im + v * LANES);
}
UN_INLINE void cput(un_phasors *row, int v, cvec z) {
    cstore(row->re + v * LANES, row->im + v * LANES, z);
}
UN_INLINE vec harmonics(int first, int v) {
    int lowest = first + v * LANES;
    return vlanes() + (float)lowest;
}
UN_INLINE vec error_power(const un_phasors *z, const un_phasors *a, size_t t, int v) {
    return cpower(a ? csub(cget(z + t, v), cget(a + t, v)) : cget(z + t, v));
}

/* exp(2 pi j k phase) through one hop. */
typedef struct {
    cvec now[VECTORS], step[VECTORS];
} oscillator;

UN_INLINE oscillator start_hop(un_carrier carrier, size_t t, int first, double sign) {
    double phase = sign * carrier.phase[t];
    float start = (float)(phase - (double)(int64_t)phase);
    float step = (float)((sign * carrier.phase[t + 1] - phase) / (double)carrier.hop);
    oscillator o;
    EACH_VECTOR(v) {
        o.now[v] = vturn(start * harmonics(first, v));
        o.step[v] = vturn(step * harmonics(first, v));
    }
    return o;
}

static void demodulate(un_phasors *z, const float *x, size_t count, un_carrier carrier, int first) {
    vec scale = vsplat(2 / (float)carrier.hop);
    for (size_t t = 0; t * carrier.hop < count; t++, x += carrier.hop) {
        oscillator o = start_hop(carrier, t, first, -1);
        cvec all[VECTORS] = {0}, rising[VECTORS] = {0};
        for (size_t n = 0, end = un_min(carrier.hop, count - t * carrier.hop); n < end; n++) {
            vec sample = vsplat(x[n]);
            sample = vkeep(sample == sample, sample);
            EACH_VECTOR(v) {
                all[v] = cmadd_real(o.now[v], sample, all[v]);
                rising[v] = cmadd_real(o.now[v], sample * carrier.rise[n], rising[v]);
                o.now[v] = cmul(o.now[v], o.step[v]);
            }
        }
        EACH_VECTOR(v) {
            cput(z + t, v, cmadd_real(csub(all[v], rising[v]), scale, cget(z + t, v)));
            cput(z + t + 1, v, cscale(rising[v], scale));
        }
    }
}

static void add_hum(float *x, size_t count, float gain, const un_phasors *a, un_carrier carrier,
                    int first) {
    vec per_hop = vsplat(1 / (float)carrier.hop);
    for (size_t t = 0; t * carrier.hop < count; t++, x += carrier.hop) {
        oscillator o = start_hop(carrier, t, first, 1);
        cvec slope[VECTORS];
        EACH_VECTOR(v) slope[v] = cscale(csub(cget(a + t + 1, v), cget(a + t, v)), per_hop);
        vec place = {0};
        for (size_t n = 0, end = un_min(carrier.hop, count - t * carrier.hop); n < end; n++) {
            vec sum = {0};
            EACH_VECTOR(v) {
                cvec envelope = cmadd_real(slope[v], place, cget(a + t, v));
                sum = vmsub(envelope.im, o.now[v].im, vmadd(envelope.re, o.now[v].re, sum));
                o.now[v] = cmul(o.now[v], o.step[v]);
            }
            x[n] += gain * vsum(sum);
            place += 1;
        }
    }
}

static void rotate(un_phasors *z, const float *turns, size_t rows, int first) {
    for (size_t t = 0; t < rows; t++) {
        EACH_VECTOR(v) cput(z + t, v, cmul(cget(z + t, v), vturn(-turns[t] * harmonics(first, v))));
    }
}

static void scale_add(un_phasors *z, const un_lanes *by, const un_phasors *a, size_t rows) {
    for (size_t t = 0; t < rows; t++) {
        EACH_VECTOR(v) {
            cvec added = a ? cget(a + t, v) : csplat(0, 0);
            cput(z + t, v, cmadd_real(cget(z + t, v), get(by, v), added));
        }
    }
}

static void match_level(un_phasors *out, const un_phasors *z, const un_phasors *a, size_t rows) {
    for (size_t t = 0; t < rows; t++) {
        EACH_VECTOR(v) {
            cvec heard = cget(z + t, v);
            cput(out + t, v,
                 cscale(heard, vsqrt(cpower(cget(a + t, v)) / (cpower(heard) + LEAST_POWER))));
        }
    }
}

static void compare(float *lead, float *trust, const un_phasors *z, const un_phasors *a,
                    const un_lanes *w, size_t rows, int first) {
    for (size_t t = 0; t < rows; t++) {
        vec cross = {0}, power = {0};
        EACH_VECTOR(v) {
            vec k = harmonics(first, v), weight = k * get(w + t, v);
            cross = vmadd(weight, ccross(cget(z + t, v), cget(a + t, v)), cross);
            power = vmadd(k * weight, cpower(cget(a + t, v)), power);
        }
        lead[t] += vsum(cross), trust[t] += vsum(power);
    }
}

UN_INLINE vec triangle(const vec *five) {
    return vmadd(vsplat(3), five[2], vmadd(vsplat(2), five[1] + five[3], five[0] + five[4]));
}

static void spread(un_lanes *power, const un_phasors *z, const un_phasors *a, const float *usable,
                   size_t rows) {
    for (int v = 0; v < VECTORS; v++) {
        vec errors[5] = {0}, shares[5] = {0};
        for (size_t t = 0; t < rows + 2; t++) {
            UNROLL for (int i = 0; i < 4; i++) errors[i] = errors[i + 1], shares[i] = shares[i + 1];
            shares[4] = vsplat(usable[t]);
            errors[4] = usable[t] ? error_power(z, a, t, v) : (vec){0};
            if (t < 2) continue;
            put(power + t - 2, v,
                usable[t - 2] ? triangle(errors) / triangle(shares) + LEAST_POWER
                              : vsplat(INFINITY));
        }
    }
}

/* By bisection of the logarithm, on a sample of the rows: neighbours say much the same. */
static vec quantile(const un_lanes *power, size_t rows, int v, float share) {
    enum { HALVINGS = 9, STRIDE = 3 };
    size_t usable = 0;
    for (size_t t = 0; t < rows; t += STRIDE) usable += power[t].lane[0] < INFINITY;
    vec low = vsplat(LEAST_POWER), high = vsplat(MOST_POWER);
    for (int i = 0; i < HALVINGS; i++) {
        vec middle = vsqrt(low * high);
        mask below = {0};
        for (size_t t = 0; t < rows; t += STRIDE) below -= get(power + t, v) < middle;
        mask is_low = below <= (int32_t)(share * (float)usable);
        low = vselect(is_low, middle, low), high = vselect(is_low, high, middle);
    }
    return high;
}

static void weigh(un_lanes *power, size_t rows, un_lanes *median) {
    for (int v = 0; v < VECTORS; v++) {
        vec floor = quantile(power, rows, v, FLOOR_QUANTILE),
            middle = quantile(power, rows, v, 0.5F);
        vec least = FLOOR_SCATTER * floor * (floor / middle);
        put(median, v, 1 / (vmax(middle, least) + floor));
        for (size_t t = 0; t < rows; t++)
            put(power + t, v, 1 / (vmax(get(power + t, v), least) + floor));
    }
}

static un_lanes gain(const un_lanes *before, const un_lanes *after, size_t rows) {
    un_lanes sum = {0};
    for (size_t t = 0; t < rows; t++) {
        if (before[t].lane[0] == INFINITY) continue;
        EACH_VECTOR(v) put(&sum, v, get(&sum, v) - vlog(get(after + t, v) / get(before + t, v)));
    }
    return sum;
}

static un_lanes loss(const un_phasors *z, const un_phasors *a, const un_lanes *w, float scale,
                     size_t rows) {
    un_lanes sum = {0};
    for (size_t t = 0; t < rows; t++) {
        EACH_VECTOR(v) {
            vec term = vlog(vmadd(scale * get(w + t, v), error_power(z, a, t, v), vsplat(1)));
            put(&sum, v, get(&sum, v) + term);
        }
    }
    return sum;
}

static void pool(un_phasors *means, un_lanes *sums, const un_phasors *z, const un_lanes *w,
                 size_t rows) {
    for (size_t cell = 0; cell * UN_CELL < rows; cell++) {
        EACH_VECTOR(v) {
            cvec total = csplat(0, 0);
            vec weight = {0};
            for (size_t t = cell * UN_CELL; t < un_min(rows, (cell + 1) * UN_CELL); t++) {
                total = cmadd_real(cget(z + t, v), get(w + t, v), total);
                weight += get(w + t, v);
            }
            cput(means + cell, v, cscale(total, vkeep(weight > 0, 1 / weight)));
            put(sums + cell, v, weight);
        }
    }
}

static void expand(un_phasors *a, const un_phasors *cells, size_t rows) {
    size_t last_pair = un_divide_up(rows, UN_CELL) - 2;
    for (size_t t = 0; t < rows; t++) {
        size_t cell = un_min(last_pair, (t - un_min(t, UN_CELL / 2)) / UN_CELL);
        vec share = vsplat(((float)t - (UN_CELL - 1) / 2.0F) / UN_CELL - (float)cell);
        EACH_VECTOR(v) {
            cvec from = cget(cells + cell, v);
            cput(a + t, v, cmadd_real(csub(cget(cells + cell + 1, v), from), share, from));
        }
    }
}

static void blur(un_lanes *w, size_t rows, float length) {
    vec share = vsplat(1 / length);
    for (int v = 0; v < VECTORS; v++) {
        vec mean = get(w, v);
        for (size_t t = 0; t < rows; t++)
            put(w + t, v, mean = vmadd(get(w + t, v) - mean, share, mean));
        for (size_t t = rows; t-- > 0;)
            put(w + t, v, mean = vmadd(get(w + t, v) - mean, share, mean));
    }
}

const un_line_kernels UN_TABLE(un_lines) = {
    .demodulate = demodulate,
    .add_hum = add_hum,
    .rotate = rotate,
    .scale_add = scale_add,
    .match_level = match_level,
    .compare = compare,
    .spread = spread,
    .weigh = weigh,
    .gain = gain,
    .loss = loss,
    .pool = pool,
    .expand = expand,
    .blur = blur,
};
