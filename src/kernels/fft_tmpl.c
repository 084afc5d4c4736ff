/* One real FFT on full vectors.
 *
 * The even and odd samples form a complex signal z. Lane l of row m holds z[LANES m + l], so
 * self-sorting (Stockham) passes over the rows transform every lane at once with no shuffle. One
 * last pass transposes and transforms across the lanes. */
#include "kernels/cvec.h"
#include "kernels/fft.h"

typedef struct {
    real *re, *im;
} buffer;

enum { MAX_RADIX = 16 };

UN_INLINE cvec get(buffer from, size_t at) { return cload(from.re + at, from.im + at); }
UN_INLINE void put(buffer to, size_t at, cvec z) { cstore(to.re + at, to.im + at, z); }
UN_INLINE cvec creverse(cvec z) { return (cvec){vreverse(z.re), vreverse(z.im)}; }

/* a - j b and a + j b */
UN_INLINE cvec minus_j(cvec a, cvec b) { return (cvec){a.re + b.im, a.im - b.re}; }
UN_INLINE cvec plus_j(cvec a, cvec b) { return (cvec){a.re - b.im, a.im + b.re}; }

UN_INLINE void dft2(cvec *z) {
    cvec first = z[0];
    z[0] = cadd(first, z[1]);
    z[1] = csub(first, z[1]);
}

UN_INLINE void dft3(cvec *z) {
    cvec sum = cadd(z[1], z[2]), middle = cmadd_real(sum, vsplat((real)-0.5), z[0]);
    cvec side = cscale(csub(z[1], z[2]), vsplat((real)0.86602540378443864676));
    z[0] = cadd(z[0], sum);
    z[1] = minus_j(middle, side);
    z[2] = plus_j(middle, side);
}

UN_INLINE void dft4(cvec *z) {
    cvec even_sum = cadd(z[0], z[2]), even_step = csub(z[0], z[2]);
    cvec odd_sum = cadd(z[1], z[3]), odd_step = csub(z[1], z[3]);
    z[0] = cadd(even_sum, odd_sum);
    z[1] = minus_j(even_step, odd_step);
    z[2] = csub(even_sum, odd_sum);
    z[3] = plus_j(even_step, odd_step);
}

UN_INLINE void dft5(cvec *z) {
    const vec cos72 = vsplat((real)0.30901699437494742410);
    const vec sin72 = vsplat((real)0.95105651629515357212);
    const vec cos144 = vsplat((real)-0.80901699437494742410);
    const vec sin144 = vsplat((real)0.58778525229247312917);
    cvec sum1 = cadd(z[1], z[4]), step1 = csub(z[1], z[4]);
    cvec sum2 = cadd(z[2], z[3]), step2 = csub(z[2], z[3]);
    cvec middle1 = cmadd_real(sum1, cos72, cmadd_real(sum2, cos144, z[0]));
    cvec middle2 = cmadd_real(sum1, cos144, cmadd_real(sum2, cos72, z[0]));
    cvec side1 = cmadd_real(step1, sin72, cscale(step2, sin144));
    cvec side2 = cmadd_real(step1, sin144, cscale(step2, -sin72));
    z[0] = cadd(z[0], cadd(sum1, sum2));
    z[1] = minus_j(middle1, side1);
    z[2] = minus_j(middle2, side2);
    z[3] = plus_j(middle2, side2);
    z[4] = plus_j(middle1, side1);
}

/* z exp(-2 pi j k / 16), for k below 4. */
UN_INLINE cvec turn_sixteenths(cvec z, int k) {
    static const real cosine[] = {1, (real)0.92387953251128675613, (real)0.70710678118654752440,
                                  (real)0.38268343236508977173};
    if (k == 0) return z;
    if (k == 2) return cscale(minus_j(z, z), vsplat(cosine[2]));
    return cmul(z, csplat(cosine[k], -cosine[4 - k]));
}

/* Joins the transforms of the even and the odd elements into one of 8 or 16. */
UN_INLINE void join_halves(cvec *z, const cvec *even, const cvec *odd, int size) {
    UNROLL for (int k = 0; k < size / 4; k++) {
        int later = k + size / 4;
        cvec turned = turn_sixteenths(odd[k], k * 16 / size);
        z[k] = cadd(even[k], turned);
        z[k + size / 2] = csub(even[k], turned);
        turned = turn_sixteenths(odd[later], k * 16 / size);
        z[later] = minus_j(even[later], turned);
        z[later + size / 2] = plus_j(even[later], turned);
    }
}

UN_INLINE void dft8(cvec *z) {
    cvec even[] = {z[0], z[2], z[4], z[6]}, odd[] = {z[1], z[3], z[5], z[7]};
    dft4(even), dft4(odd);
    join_halves(z, even, odd, 8);
}

UN_INLINE void dft16(cvec *z) {
    cvec even[8], odd[8];
    UNROLL for (int k = 0; k < 8; k++) even[k] = z[2 * k], odd[k] = z[2 * k + 1];
    dft8(even), dft8(odd);
    join_halves(z, even, odd, 16);
}

UN_INLINE void dft(cvec *z, int size) {
    switch (size) {
    case 2: dft2(z); break;
    case 3: dft3(z); break;
    case 4: dft4(z); break;
    case 5: dft5(z); break;
    case 8: dft8(z); break;
    default: dft16(z);
    }
}

/* `stride` is in elements: LANES times the radices of the passes before this one. */
UN_INLINE void pass(int radix, size_t butterflies, size_t stride, const real *twiddle, buffer from,
                    buffer to) {
    size_t leg = butterflies * stride;
    for (size_t b = 0; b < butterflies; b++, twiddle += 2 * (radix - 1)) {
        for (size_t q = 0; q < stride; q += LANES) {
            cvec z[MAX_RADIX];
            UNROLL for (int j = 0; j < radix; j++) z[j] = get(from, b * stride + q + j * leg);
            dft(z, radix);
            UNROLL for (int j = 0; j < radix; j++) {
                if (j && b) z[j] = cmul(z[j], csplat(twiddle[2 * j - 2], twiddle[2 * j - 1]));
                put(to, (b * radix + j) * stride + q, z[j]);
            }
        }
    }
}

/* The last tile overlaps the one before it if the rows do not fill whole tiles. */
static void across_lanes(const un_fft_plan *plan, buffer from, buffer to) {
    size_t rows = plan->rows;
    buffer twiddle = {plan->lane_twiddles[0], plan->lane_twiddles[1]};
    for (size_t tile = 0; tile < rows; tile += LANES) {
        size_t row = tile + LANES <= rows ? tile : rows - LANES;
        vec re[LANES], im[LANES];
        cvec z[MAX_RADIX];
        UNROLL for (int l = 0; l < LANES; l++) re[l] = vload(from.re + (row + l) * LANES);
        vtranspose(re);
        UNROLL for (int l = 0; l < LANES; l++) im[l] = vload(from.im + (row + l) * LANES);
        vtranspose(im);
        UNROLL for (int l = 0; l < LANES; l++) {
            z[l] = (cvec){re[l], im[l]};
            if (l) z[l] = cmul(z[l], get(twiddle, l * rows + row));
        }
        dft(z, LANES);
        UNROLL for (int l = 0; l < LANES; l++) put(to, l * rows + row, z[l]);
    }
}

static buffer work(const un_fft_plan *plan, int which) {
    return (buffer){plan->work[which][0], plan->work[which][1]};
}

/* Transforms work buffer 0, and returns the buffer that holds the result. */
static buffer complex_transform(const un_fft_plan *plan) {
    const real *twiddle = plan->pass_twiddles;
    size_t butterflies = plan->rows, stride = LANES;
    int current = 0;
    for (const uint8_t *radix = plan->radices; *radix; radix++, current ^= 1) {
        buffer from = work(plan, current), to = work(plan, current ^ 1);
        butterflies /= *radix;
        switch (*radix) {
        case 2: pass(2, butterflies, stride, twiddle, from, to); break;
        case 3: pass(3, butterflies, stride, twiddle, from, to); break;
        case 4: pass(4, butterflies, stride, twiddle, from, to); break;
        case 5: pass(5, butterflies, stride, twiddle, from, to); break;
        default: pass(8, butterflies, stride, twiddle, from, to);
        }
        twiddle += 2 * butterflies * (*radix - 1U);
        stride *= *radix;
    }
    across_lanes(plan, work(plan, current), work(plan, current ^ 1));
    return work(plan, current ^ 1);
}

/* Turns the spectrum of z into that of the real signal, or back, a bin and its mirror at a time. */
UN_INLINE void untangle(const un_fft_plan *plan, buffer from, buffer to, real scale, bool back) {
    size_t half = plan->size / 2;
    buffer twiddle = {plan->real_twiddles[0], plan->real_twiddles[1]};
    for (size_t k = 0; k <= half / 2; k += LANES) {
        size_t mirror = half - k - (LANES - 1);
        cvec low = get(from, k), high = cconj(creverse(get(from, mirror))), w = get(twiddle, k);
        cvec even = cscale(cadd(low, high), vsplat(scale));
        cvec odd = cmul(cscale(csub(low, high), vsplat(scale)), back ? cconj(w) : w);
        put(to, mirror, creverse(cconj(back ? minus_j(even, odd) : plus_j(even, odd))));
        put(to, k, back ? plus_j(even, odd) : minus_j(even, odd));
    }
}

static void forward(const un_fft_plan *plan, const void *signal, void *re, void *im) {
    const real *x = signal;
    size_t half = plan->size / 2;
    buffer z = work(plan, 0);
    for (size_t n = 0; n < half; n += LANES) {
        vec a = vload(x + 2 * n), b = vload(x + 2 * n + LANES);
        put(z, n, (cvec){veven(a, b), vodd(a, b)});
    }
    z = complex_transform(plan);
    z.re[half] = z.re[0], z.im[half] = z.im[0];
    untangle(plan, z, (buffer){re, im}, (real)0.5, false);
}

/* Swapping the real and imaginary parts before and after makes a forward transform run back. */
static void inverse(const un_fft_plan *plan, const void *re, const void *im, void *signal) {
    real *x = signal, scale = 1 / (real)plan->size;
    size_t half = plan->size / 2;
    buffer spectrum = {(real *)re, (real *)im}, z = work(plan, 0);
    untangle(plan, spectrum, (buffer){z.im, z.re}, scale, true);
    z.im[0] = scale * (spectrum.re[0] + spectrum.re[half]); /* The end bins count as real. */
    z.re[0] = scale * (spectrum.re[0] - spectrum.re[half]);
    z = complex_transform(plan);
    for (size_t n = 0; n < half; n += LANES) {
        cvec pair = get(z, n);
        vstore(x + 2 * n, vzip_low(pair.im, pair.re));
        vstore(x + 2 * n + LANES, vzip_high(pair.im, pair.re));
    }
}

const un_fft_kernels UN_TABLE(un_fft) = {.lanes = LANES, .forward = forward, .inverse = inverse};
