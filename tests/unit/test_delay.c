#include "numeric/delay.h"
#include "numeric/level.h"
#include "support/check.h"

enum { FRAMES = 20000, SPARE = 8000 };

static un_delay find(const double *primary, const double *reference, size_t frames, size_t reach) {
    un_delay delay;
    assert_ok(un_find_delay(primary, reference, frames, reach, test_isa, &delay, &test_error));
    return delay;
}

static void finds_a_lag_of_either_sign_through_noise_and_gaps(void **state) {
    (void)state;
    static const ptrdiff_t lags[] = {0, 1, -1, 500, -500, 7777};
    const double *reference = test_noise(FRAMES + 2 * SPARE, 1) + SPARE;
    for (size_t i = 0; i < UN_COUNT(lags); i++) {
        double *primary = test_noise(FRAMES, 2);
        for (ptrdiff_t n = 0; n < FRAMES; n++)
            primary[n] = 1e-6 * (100 + primary[n] - reference[n - lags[i]]);
        primary[123] = NAN;
        un_delay delay = find(primary, reference, FRAMES, lags[i] > 500 ? SIZE_MAX : 500);
        assert_true(delay.found);
        assert_int_equal(delay.lag, lags[i]);
    }
}

static void invents_none(void **state) {
    (void)state;
    const double *noise = test_noise(FRAMES, 1), *silence = test_array(FRAMES, sizeof(double));
    assert_false(find(noise, test_noise(FRAMES, 2), FRAMES, 4000).found);
    assert_false(find(noise, silence, FRAMES, 4000).found);
    assert_false(find(noise, noise, 0, 4000).found);
    assert_false(find(noise, noise, 1, 4000).found);
}

static void a_level_is_measured_at_any_scale(void **state) {
    (void)state;
    for (int exponent = -200; exponent <= 200; exponent += 200) {
        double scale = pow(10, exponent), x[] = {NAN, 9 * scale, 11 * scale, INFINITY};
        un_level level = un_measure_level(x, UN_COUNT(x), test_isa);
        assert_int_equal(level.count, 2);
        assert_near(level.mean / scale, 10, 1e-12);
        assert_near(level.deviation / scale, 1, 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_a_lag_of_either_sign_through_noise_and_gaps),
        cmocka_unit_test(invents_none),
        cmocka_unit_test(a_level_is_measured_at_any_scale),
    };
    return run_on_each_isa(tests);
}
