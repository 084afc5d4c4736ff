/* Vectors of complex numbers, with the real and the imaginary parts apart. */
#ifndef UN_KERNELS_CVEC_H
#define UN_KERNELS_CVEC_H

#include "kernels/vec.h"

typedef struct {
    vec re, im;
} cvec;

UN_INLINE cvec cload(const real *re, const real *im) { return (cvec){vload(re), vload(im)}; }
UN_INLINE void cstore(real *re, real *im, cvec z) { vstore(re, z.re), vstore(im, z.im); }
UN_INLINE cvec csplat(real re, real im) { return (cvec){vsplat(re), vsplat(im)}; }

UN_INLINE cvec cadd(cvec a, cvec b) { return (cvec){a.re + b.re, a.im + b.im}; }
UN_INLINE cvec csub(cvec a, cvec b) { return (cvec){a.re - b.re, a.im - b.im}; }
UN_INLINE cvec cscale(cvec z, vec by) { return (cvec){z.re * by, z.im * by}; }
UN_INLINE cvec cconj(cvec z) { return (cvec){z.re, -z.im}; }

/* Re(a conj(b)) and Im(a conj(b)) */
UN_INLINE vec cdot(cvec a, cvec b) { return vmadd(a.re, b.re, a.im * b.im); }
UN_INLINE vec ccross(cvec a, cvec b) { return vmsub(a.re, b.im, a.im * b.re); }
UN_INLINE vec cpower(cvec z) { return cdot(z, z); }

UN_INLINE cvec cmul(cvec a, cvec b) {
    return (cvec){vmsub(a.im, b.im, a.re * b.re), vmadd(a.im, b.re, a.re * b.im)};
}

/* c + z by */
UN_INLINE cvec cmadd_real(cvec z, vec by, cvec c) {
    return (cvec){vmadd(z.re, by, c.re), vmadd(z.im, by, c.im)};
}

/* c + a b */
UN_INLINE cvec cmadd(cvec a, cvec b, cvec c) {
    return (cvec){vmsub(a.im, b.im, vmadd(a.re, b.re, c.re)),
                  vmadd(a.im, b.re, vmadd(a.re, b.im, c.im))};
}

/* c + a conj(b) */
UN_INLINE cvec cmadd_conj(cvec a, cvec b, cvec c) {
    return (cvec){vmadd(a.im, b.im, vmadd(a.re, b.re, c.re)),
                  vmsub(a.re, b.im, vmadd(a.im, b.re, c.im))};
}

/* c - a conj(b) */
UN_INLINE cvec cmsub_conj(cvec a, cvec b, cvec c) {
    return (cvec){vmsub(a.im, b.im, vmsub(a.re, b.re, c.re)),
                  vmadd(a.re, b.im, vmsub(a.im, b.re, c.im))};
}

#endif
