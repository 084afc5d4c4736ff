/* Holds vmath.h to libm, in the precision that UN_REAL_BITS names. */
#ifndef UN_TESTS_VMATH_CHECKS_H
#define UN_TESTS_VMATH_CHECKS_H

#include <float.h>

#define UN_VEC_BYTES 16 /* Every processor has these. */
#include "kernels/vmath.h"
#include "support/check.h"

enum { COUNT = 4003, RANGE = BY_PRECISION(87, 708) };
static const long double TWO_PI = 6.283185307179586476925L;
static const double EPSILON = BY_PRECISION(FLT_EPSILON, DBL_EPSILON);

static void matches_libm(void **state) {
    (void)state;
    for (int i = 0; i < COUNT; i++) {
        real x = (real)(RANGE * pow(2.0 * i / (COUNT - 1) - 1, 3));
        vec grown = vexp(vsplat(x));
        cvec turned = vturn(vsplat(x));
        int lane = i % LANES;
        long double logarithm = logl(grown[lane]), angle = TWO_PI * fmodl(x, 1);
        assert_near(grown[lane] / expl(x), 1, 3 * EPSILON);
        assert_near(vlog(grown)[lane], logarithm, 3 * EPSILON * fabsl(logarithm));
        assert_near(turned.re[lane], cosl(angle), 8 * EPSILON);
        assert_near(turned.im[lane], sinl(angle), 8 * EPSILON);
    }
}

static void stays_finite(void **state) {
    (void)state;
    assert_near(vlog(vexp(vsplat(-1e30F)))[0], -RANGE, 0.01);
    assert_near(vlog(vexp(vsplat(1e30F)))[0], RANGE, 0.01);
    assert_near(vlog(vsplat(0))[0], -RANGE, 2);
}

static const struct CMUnitTest vmath_tests[] = {
    cmocka_unit_test(matches_libm),
    cmocka_unit_test(stays_finite),
};

#endif
