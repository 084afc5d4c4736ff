/* Logarithm, exponential, sine and cosine of vectors, within a few roundings of the true value. */
#ifndef UN_KERNELS_VMATH_H
#define UN_KERNELS_VMATH_H

#include "kernels/cvec.h"

typedef BY_PRECISION(uint32_t, uint64_t) vbits __attribute__((vector_size(UN_VEC_BYTES)));

enum { FRACTION_BITS = BY_PRECISION(23, 52), EXPONENT_BIAS = BY_PRECISION(127, 1023) };

/* Adding this rounds a number to a whole one, which then stands in the sum's lowest bits. */
#define ROUNDER vsplat(BY_PRECISION(0x1.8p23F, 0x1.8p52))
/* log 2 in two parts; the first is so short that its whole multiples are exact. */
#define LOG2_HIGH vsplat((real)0.693359375)
#define LOG2_LOW vsplat((real)-2.12194440054690582768e-4)

/* terms[0] + terms[1] x + ... */
UN_INLINE vec vpolynomial(vec x, const double *terms, int count) {
    vec sum = vsplat((real)terms[count - 1]);
    UNROLL for (int k = count - 2; k >= 0; k--) sum = vmadd(sum, x, vsplat((real)terms[k]));
    return sum;
}

/* The nearest whole number, for |x| below 2^22 in float and 2^51 in double. */
UN_INLINE vec vround(vec x) { return (x + ROUNDER) - ROUNDER; }

/* For finite x above 0. Zero and subnormals give about the logarithm of the least normal number. */
UN_INLINE vec vlog(vec x) {
    static const double twice_atanh[] = {2.0,      2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,
                                         2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19};
    /* x = m 2^e, with m between the roots of 1/2 and 2. */
    vbits low = (vbits)vsplat((real)0.70710678118654752440), one = (vbits)vsplat(1);
    vbits biased = ((vbits)x + (one - low)) >> FRACTION_BITS;
    vec m = (vec)((vbits)x - (biased << FRACTION_BITS) + one);
    vec e = (vec)((vbits)ROUNDER + biased) - (ROUNDER + (real)EXPONENT_BIAS);
    vec s = (m - 1) / (m + 1);
    vec series = vpolynomial(s * s, twice_atanh, BY_PRECISION(4, 10));
    return vmadd(e, vsplat((real)0.69314718055994530942), s * series);
}

/* x is first clamped to +-87 in float and +-708 in double, so the result is finite and above 0. */
UN_INLINE vec vexp(vec x) {
    static const double taylor[] = {1.0,
                                    1.0,
                                    1.0 / 2,
                                    1.0 / 6,
                                    1.0 / 24,
                                    1.0 / 120,
                                    1.0 / 720,
                                    1.0 / 5040,
                                    1.0 / 40320,
                                    1.0 / 362880,
                                    1.0 / 3628800,
                                    1.0 / 39916800,
                                    1.0 / 479001600,
                                    1.0 / 6227020800};
    const vec limit = vsplat(BY_PRECISION(87, 708));
    x = vmin(vmax(x, -limit), limit);
    vec shifted = vmadd(x, vsplat((real)1.44269504088896340736), ROUNDER), e = shifted - ROUNDER;
    vec rest = vmsub(e, LOG2_LOW, vmsub(e, LOG2_HIGH, x));
    vec series = vpolynomial(rest, taylor, BY_PRECISION(7, 14));
    return (vec)((vbits)series + ((vbits)shifted << FRACTION_BITS));
}

/* The cosine (re) and the sine (im) of 2 pi turns, for |turns| below 2^20 in float and 2^49 in
 * double. Whole turns drop out exactly, as multiples of 2 pi could not. */
UN_INLINE cvec vturn(vec turns) {
    static const double cosine[] = {1.0,
                                    -1.0 / 2,
                                    1.0 / 24,
                                    -1.0 / 720,
                                    1.0 / 40320,
                                    -1.0 / 3628800,
                                    1.0 / 479001600,
                                    -1.0 / 87178291200,
                                    1.0 / 20922789888000};
    static const double sine[] = {
        1.0,          -1.0 / 6,        1.0 / 120,        -1.0 / 5040,
        1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000};
    vec shifted = vmadd(turns, vsplat(4), ROUNDER);
    vec angle = vmsub(shifted - ROUNDER, vsplat((real)0.25), turns) * (real)6.28318530717958647693;
    vec c = vpolynomial(angle * angle, cosine, BY_PRECISION(5, 9));
    vec s = angle * vpolynomial(angle * angle, sine, BY_PRECISION(5, 8));

    vbits quarters = (vbits)shifted, sign = (vbits)vsplat((real)-0.0);
    mask swapped = (mask)(0 - (quarters & 1));
    vbits flip_re = ((quarters + 1) << (UN_REAL_BITS - 2)) & sign;
    vbits flip_im = (quarters << (UN_REAL_BITS - 2)) & sign;
    return (cvec){(vec)((vbits)vselect(swapped, s, c) ^ flip_re),
                  (vec)((vbits)vselect(swapped, c, s) ^ flip_im)};
}

#endif
