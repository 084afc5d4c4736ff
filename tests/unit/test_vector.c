#include <float.h>

#include "kernels/vector.h"
#include "support/check.h"

enum { LONGEST = 150 }; /* Every length up to this runs the unrolled loops and all their tails. */

/* Arrays start at element 1, so that they are not aligned. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MATCHES_PLAIN_C(name, real, kernels, epsilon)                                              \
    static void name(void **state) {                                                               \
        (void)state;                                                                               \
        const double *first = test_noise(LONGEST + 2, 1), *second = test_noise(LONGEST + 2, 2);    \
        for (size_t count = 0; count <= LONGEST; count++) {                                        \
            real a[LONGEST + 2], b[LONGEST + 2], sum[LONGEST + 2], product[LONGEST + 2], sums[2];  \
            for (size_t i = 0; i < LONGEST + 2; i++)                                               \
                product[i] = sum[i] = a[i] = (real)first[i], b[i] = (real)second[i];               \
            kernels(test_isa)->add_scaled(sum + 1, 3, b + 1, count);                               \
            kernels(test_isa)->multiply(product + 1, product + 1, b + 1, count);                   \
            kernels(test_isa)->moments(a + 1, 1, count, sums);                                     \
            long double dot = 0, level = 0, power = 0;                                             \
            for (size_t i = 1; i <= count; i++) {                                                  \
                dot += (long double)a[i] * b[i], level += a[i] - 1.0L;                             \
                power += (a[i] - 1.0L) * (a[i] - 1.0L);                                            \
                assert_near(sum[i], a[i] + 3.0L * b[i], 16 * epsilon);                             \
                assert_near(product[i], (long double)a[i] * b[i], 16 * epsilon);                   \
            }                                                                                      \
            assert_true(sum[count + 1] == a[count + 1] && product[count + 1] == a[count + 1]);     \
            assert_near(kernels(test_isa)->dot(a + 1, b + 1, count), dot, 8 * epsilon * count);    \
            assert_near(sums[0], level, 8 * epsilon * count);                                      \
            assert_near(sums[1], power, 16 * epsilon * count);                                     \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

MATCHES_PLAIN_C(float_matches_plain_c, float, un_vector_f32, FLT_EPSILON)
MATCHES_PLAIN_C(double_matches_plain_c, double, un_vector_f64, DBL_EPSILON)

static void combinations_and_conversions_match_plain_c(void **state) {
    (void)state;
    enum { TERMS = 5, STRIDE = 3 };
    const double *x = test_noise(LONGEST + TERMS * STRIDE, 1), *gains = test_noise(TERMS, 2);
    for (size_t count = 0; count < LONGEST; count++) {
        double sum[LONGEST] = {1}, widened[LONGEST] = {0};
        float narrowed[LONGEST] = {0};
        un_vector_f64(test_isa)->add_combination(sum, gains, TERMS, x, STRIDE, count);
        un_vector_f32(test_isa)->from_double(narrowed, x + 1, count);
        un_vector_f32(test_isa)->to_double(widened, narrowed, count);
        for (size_t i = 0; i <= count; i++) {
            long double expected = i == 0;
            for (size_t k = 0; i < count && k < TERMS; k++)
                expected += gains[k] * x[i + k * STRIDE];
            assert_near(sum[i], expected, 64 * DBL_EPSILON);
            assert_true(widened[i] == (i < count ? (float)x[i + 1] : 0));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(float_matches_plain_c),
        cmocka_unit_test(double_matches_plain_c),
        cmocka_unit_test(combinations_and_conversions_match_plain_c),
    };
    return run_on_each_isa(tests);
}
