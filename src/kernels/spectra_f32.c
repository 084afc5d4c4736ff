#include "kernels/spectra.h"

#include "kernels/cvec.h"

static const float TINY = 1e-30F;

UN_INLINE cvec get(const float *spectrum, size_t stride, size_t bin) {
    return cload(spectrum + bin, spectrum + stride + bin);
}

UN_INLINE void put(float *spectrum, size_t stride, size_t bin, cvec z) {
    cstore(spectrum + bin, spectrum + stride + bin, z);
}

static void multiply(float *out, const float *a, const float *b, size_t stride) {
    for (size_t k = 0; k < stride; k += LANES)
        put(out, stride, k, cmul(get(a, stride, k), get(b, stride, k)));
}

static void multiply_add(float *out, float gain, const float *a, const float *b, size_t stride) {
    for (size_t k = 0; k < stride; k += LANES) {
        cvec product = cmul(get(a, stride, k), get(b, stride, k));
        put(out, stride, k, cmadd_real(product, vsplat(gain), get(out, stride, k)));
    }
}

static float power(float *out, const float *a, const float *b, size_t stride) {
    vec total = {0};
    for (size_t k = 0; k < stride; k += LANES) {
        vec p = cpower(b ? csub(get(a, stride, k), get(b, stride, k)) : get(a, stride, k));
        vstore(out + k, p);
        total += p;
    }
    return vsum(total);
}

static void smooth(float *out, const float *in, size_t radius, size_t stride) {
    float scale = 1 / (float)(2 * radius + 1);
    for (size_t k = 0; k < stride; k += LANES) {
        vec sum = vload(in + k);
        for (size_t j = 1; j <= radius; j++) sum += vload(in + k - j) + vload(in + k + j);
        vstore(out + k, sum * scale);
    }
}

/* Each vector is the first one times a factor that is carried in double, so errors do not add. */
static void phase_ramp(float *out, double angle, size_t stride) {
    double step_re = cos(angle), step_im = -sin(angle), re = 1, im = 0;
    cvec first = {0};
    for (size_t k = 0; k < stride + LANES; k += k < LANES ? 1 : LANES) {
        if (k == LANES) step_re = re, step_im = im, re = 1, im = 0;
        if (k < LANES)
            first.re[k] = (float)re, first.im[k] = (float)im;
        else
            put(out, stride, k - LANES, cmul(first, csplat((float)re, (float)im)));
        double turned = re * step_re - im * step_im;
        im = re * step_im + im * step_re;
        re = turned;
    }
}

static void phase_of(float *out, size_t stride, const float *in, size_t in_stride) {
    for (size_t k = 0; k < stride; k += LANES) {
        cvec z = get(in, in_stride, k);
        put(out, stride, k, cscale(z, 1 / vsqrt(cpower(z) + TINY)));
    }
}

static float correlate(float *cross, float memory, const float *d, const float *x, size_t stride) {
    vec total = {0};
    for (size_t k = 0; k < stride; k += LANES) {
        cvec kept = cscale(get(cross, stride, k), vsplat(memory));
        cvec sum = cmadd_conj(get(d, stride, k), get(x, stride, k), kept);
        put(cross, stride, k, sum);
        total += cpower(sum);
    }
    return vsum(total);
}

static void filter(float *out, const float *taps, size_t tap_count, const float *x, size_t count) {
    for (size_t n = 0; n < count; n += LANES) {
        vec sum = vload(out + n);
        for (size_t j = 0; j < tap_count; j++) sum = vmadd(vsplat(taps[j]), vload(x + n - j), sum);
        vstore(out + n, sum);
    }
}

static void note_floor(float *floor, const float *const rows[3], float *scratch, bool lowers,
                       size_t stride) {
    for (size_t k = 0; k < stride; k += LANES)
        vstore(scratch + k, vload(rows[0] + k) + 2 * vload(rows[1] + k) + vload(rows[2] + k));
    for (size_t k = 0; k < stride; k += LANES) {
        vec mean = (vload(scratch + k - 1) + 2 * vload(scratch + k) + vload(scratch + k + 1)) / 16;
        vstore(floor + k, lowers ? vmin(mean, vload(floor + k)) : mean);
    }
}

UN_INLINE vec earned_share(un_opinion a, un_opinion b, size_t k) {
    return vload(b.variance + k) / (vload(a.variance + k) + vload(b.variance + k) + TINY);
}

static void weigh_mix(float *pulls, float *masses, un_opinion a, un_opinion b, const float *d,
                      const float *known, size_t stride) {
    for (size_t cell = 0; cell < stride / UN_MIX_CELL; cell++) {
        vec pull = {0}, mass = {0};
        for (size_t k = cell * UN_MIX_CELL; k < (cell + 1) * UN_MIX_CELL; k += LANES) {
            cvec base = get(b.estimate, stride, k), gap = csub(get(a.estimate, stride, k), base);
            cvec error = csub(get(d, stride, k), cmadd_real(gap, earned_share(a, b, k), base));
            vec weight = 1 / (vload(known + k) + cpower(gap) + TINY);
            pull = vmadd(weight, cdot(error, gap), pull);
            mass = vmadd(weight, cpower(gap), mass);
        }
        pulls[cell] = vsum(pull), masses[cell] = vsum(mass);
    }
}

static void mix(float *out, un_opinion a, un_opinion b, const float *corrections, size_t stride) {
    for (size_t k = 0; k < stride; k += LANES) {
        vec share = earned_share(a, b, k) + corrections[k / UN_MIX_CELL];
        cvec base = get(b.estimate, stride, k), gap = csub(get(a.estimate, stride, k), base);
        put(out, stride, k, cmadd_real(gap, vmin(vmax(share, vsplat(0)), vsplat(1)), base));
    }
}

const un_spectra_kernels UN_TABLE(un_spectra) = {.multiply = multiply,
                                                 .multiply_add = multiply_add,
                                                 .power = power,
                                                 .smooth = smooth,
                                                 .phase_ramp = phase_ramp,
                                                 .phase_of = phase_of,
                                                 .correlate = correlate,
                                                 .filter = filter,
                                                 .note_floor = note_floor,
                                                 .weigh_mix = weigh_mix,
                                                 .mix = mix};
