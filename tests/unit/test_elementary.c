#include <float.h>

#include "kernels/elementary.h"
#include "support/check.h"

enum { COUNT = 4003 }; /* Leaves a tail on any number of lanes. */
static const long double TWO_PI = 6.283185307179586476925L;

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MATCHES_LIBM(name, real, kernels, epsilon, range)                                          \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        static real x[COUNT], grown[COUNT], back[COUNT], cosine[COUNT], sine[COUNT];               \
        for (int i = 0; i < COUNT; i++) x[i] = (real)(range * pow(2.0 * i / (COUNT - 1) - 1, 3));  \
        kernels(test_isa)->exp(grown, x, COUNT);                                                   \
        kernels(test_isa)->log(back, grown, COUNT);                                                \
        kernels(test_isa)->cos_sin(cosine, sine, x, COUNT);                                        \
        for (int i = 0; i < COUNT; i++) {                                                          \
            assert_near(grown[i] / expl(x[i]), 1, 3 * epsilon);                                    \
            assert_near(back[i], logl(grown[i]), 3 * epsilon * fabsl(logl(grown[i])));             \
            assert_near(cosine[i], cosl(TWO_PI *fmodl(x[i], 1)), 8 * epsilon);                     \
            assert_near(sine[i], sinl(TWO_PI *fmodl(x[i], 1)), 8 * epsilon);                       \
        }                                                                                          \
        real ends[] = {-1e30, 1e30, 0};                                                            \
        kernels(test_isa)->exp(ends, ends, 2);                                                     \
        kernels(test_isa)->log(ends, ends, 3);                                                     \
        assert_near(ends[0], -range, 0.01);                                                        \
        assert_near(ends[1], range, 0.01);                                                         \
        assert_near(ends[2], -range, 2);                                                           \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

MATCHES_LIBM(float_matches_libm, float, un_elementary_f32, FLT_EPSILON, 87)
MATCHES_LIBM(double_matches_libm, double, un_elementary_f64, DBL_EPSILON, 708)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_matches_libm),
        cmocka_unit_test(double_matches_libm),
    };
    return run_on_each_isa(tests);
}
