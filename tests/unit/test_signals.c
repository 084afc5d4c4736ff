/* The built-in signals have the properties that their users rely on. */
#include "support/check.h"

#include "demo/signals.h"
#include "numeric/score.h"

enum { RATE = 8000, COUNT = 10 * RATE };

static double mean_square(const double *samples, size_t count) {
    double sum = 0;
    for (size_t n = 0; n < count; n++) sum += un_square(samples[n]);
    return sum / (double)count;
}

/* A periodogram averaged over blocks, by the definition. */
static double power_db_at(const double *samples, double cycles) {
    enum { BLOCK = 400 };
    double power = 0;
    for (size_t at = 0; at + BLOCK <= COUNT; at += BLOCK) {
        double re = 0, im = 0;
        for (int n = 0; n < BLOCK; n++) {
            double windowed = samples[at + n] * un_square(sin(UN_PI * n / BLOCK));
            re += windowed * cos(2 * UN_PI * cycles * n);
            im += windowed * sin(2 * UN_PI * cycles * n);
        }
        power += re * re + im * im;
    }
    return 10 * log10(power);
}

static void pink_noise_falls_by_ten_db_a_decade(void **state) {
    (void)state;
    double *pink = test_array(COUNT, sizeof *pink);
    un_make_pink(pink, COUNT, 1);
    assert_near(mean_square(pink, COUNT), 1, 1e-9);
    assert_near(power_db_at(pink, 0.02) - power_db_at(pink, 0.2), 10, 1.5);
}

static void talkers_pause_and_differ(void **state) {
    (void)state;
    enum { BLOCK = 200 };
    double *first = test_array(COUNT, sizeof *first), *second = test_array(COUNT, sizeof *second);
    un_make_voice(first, COUNT, RATE, 0);
    un_make_voice(second, COUNT, RATE, 1);
    double quiet = 0;
    for (size_t at = 0; at < COUNT; at += BLOCK) quiet += mean_square(first + at, BLOCK) < 1e-5;
    assert_near(quiet * BLOCK / COUNT, 0.25, 0.17);
    assert_near(un_score(first, second, COUNT, RATE).correlation, 0, 0.03);
}

static void sounds_have_unit_power_at_any_rate_and_length(void **state) {
    (void)state;
    static const double rates[] = {1000, 8000, 48000};
    static const size_t counts[] = {50, 1001, 30000};
    double *out = test_array(COUNT, sizeof *out);
    for (size_t r = 0; r < UN_COUNT(rates); r++) {
        for (size_t c = 0; c < UN_COUNT(counts); c++) {
            un_make_voice(out, counts[c], rates[r], c);
            assert_near(mean_square(out, counts[c]), 1, 1e-9);
            un_make_music(out, counts[c], rates[r], c);
            assert_near(mean_square(out, counts[c]), 1, 1e-9);
        }
    }
}

static void convolution_with_a_room_matches_the_direct_sum(void **state) {
    (void)state;
    enum { LENGTH = 9001 };
    size_t taps = un_room_length(RATE, 0.1);
    double *room = test_array(taps, sizeof *room), *out = test_array(LENGTH, sizeof *out);
    const double *in = test_noise(LENGTH, 1);
    un_make_room(room, taps, RATE, 0.1, 2);
    assert_near(mean_square(room, taps) * (double)taps, 1, 1e-9);
    assert_ok(un_convolve(out, in, LENGTH, room, taps, &test_error));
    for (size_t n = 0; n < LENGTH; n++) {
        double sum = 0;
        for (size_t k = 0; k < taps && k <= n; k++) sum += room[k] * in[n - k];
        assert_near(out[n], sum, 1e-12);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pink_noise_falls_by_ten_db_a_decade),
        cmocka_unit_test(talkers_pause_and_differ),
        cmocka_unit_test(sounds_have_unit_power_at_any_rate_and_length),
        cmocka_unit_test(convolution_with_a_room_matches_the_direct_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
