/* The default canceller's other kernels against plain C. */
#include <complex.h>
#include <string.h>

#include "adaptive/canceller/short_filter.h"
#include "kernels/spectra.h"
#include "support/check.h"

enum { STRIDE = 48, GUARD = 16 };
static const double TOLERANCE = 2e-5;

/* Random values, with more of them before and after. */
static float *random_floats(size_t count, uint64_t seed, bool positive) {
    const double *noise = test_noise(count + 2 * GUARD, seed);
    float *floats = test_array(count + 2 * GUARD, sizeof *floats);
    for (size_t i = 0; i < count + 2 * GUARD; i++)
        floats[i] = (float)(positive ? 0.1 + fabs(noise[i]) : noise[i]);
    return floats + GUARD;
}

static float *random_spectrum(uint64_t seed) { return random_floats(2 * STRIDE, seed, false); }
static float *random_row(uint64_t seed) { return random_floats(STRIDE, seed, true); }
static double complex at(const float *z, int k) { return z[k] + I * (double)z[STRIDE + k]; }
static double power(double complex z) { return creal(z * conj(z)); }
#define assert_bin(z, k, expected) assert_at_most(cabs(at(z, k) - (expected)), TOLERANCE)

static void complex_arithmetic(void **state) {
    (void)state;
    const un_spectra_kernels *s = un_spectra_f32(test_isa);
    const float *a = random_spectrum(1), *b = random_spectrum(2), *c = random_spectrum(3);
    float product[2 * STRIDE], ramp[2 * STRIDE], phase[2 * STRIDE], row[STRIDE];
    float *sum = random_spectrum(3), *cross = random_spectrum(3);
    s->multiply(product, a, b, STRIDE);
    s->multiply_add(sum, 3, a, b, STRIDE);
    s->phase_ramp(ramp, 0.7, STRIDE);
    s->phase_of(phase, STRIDE, a, STRIDE);
    double distance = s->power(row, a, b, STRIDE), score = s->correlate(cross, 0.5F, a, b, STRIDE);
    for (int k = 0; k < STRIDE; k++) {
        assert_bin(product, k, at(a, k) * at(b, k));
        assert_bin(sum, k, at(c, k) + 3 * at(a, k) * at(b, k));
        assert_bin(ramp, k, cexp(-0.7 * I * k));
        assert_bin(phase, k, at(a, k) / cabs(at(a, k)));
        assert_bin(cross, k, 0.5 * at(c, k) + at(a, k) * conj(at(b, k)));
        assert_near(row[k], power(at(a, k) - at(b, k)), TOLERANCE);
        distance -= row[k], score -= power(at(cross, k));
    }
    assert_near(distance, 0, STRIDE * TOLERANCE);
    assert_near(score, 0, STRIDE * TOLERANCE);
}

static void smoothing_and_filtering(void **state) {
    (void)state;
    const un_spectra_kernels *s = un_spectra_f32(test_isa);
    const float *rows[] = {random_row(1), random_row(2), random_row(3)}, *before = random_row(4);
    const float *x = rows[0], taps[] = {1, -2, 3};
    float smooth[STRIDE], scratch[STRIDE + 2] = {0}, *floor = random_row(4), *out = random_row(4);
    s->smooth(smooth, x, 2, STRIDE);
    s->filter(out, taps, 3, x, STRIDE);
    s->note_floor(floor, rows, scratch + 1, true, STRIDE);
    for (int k = 0; k < STRIDE; k++) {
        assert_near(smooth[k], (x[k - 2] + x[k - 1] + x[k] + x[k + 1] + x[k + 2]) / 5, TOLERANCE);
        assert_near(out[k], before[k] + x[k] - 2 * x[k - 1] + 3 * x[k - 2], TOLERANCE);
        double mean = 0;
        for (int j = k - (k > 0); j <= k + (k + 1 < STRIDE); j++)
            mean += (j == k ? 2 : 1) * (rows[0][j] + 2.0 * rows[1][j] + rows[2][j]) / 16;
        assert_near(floor[k], fmin(mean, before[k]), TOLERANCE);
    }
}

static void mixing(void **state) {
    (void)state;
    enum { CELLS = STRIDE / UN_MIX_CELL };
    un_opinion a = {random_spectrum(1), random_row(2)}, b = {random_spectrum(3), random_row(4)};
    const float *d = random_spectrum(5), *known = random_row(6), corrections[] = {-0.4F, 0, 0.4F};
    float pulls[CELLS], masses[CELLS], mixed[2 * STRIDE];
    un_spectra_f32(test_isa)->weigh_mix(pulls, masses, a, b, d, known, STRIDE);
    un_spectra_f32(test_isa)->mix(mixed, a, b, corrections, STRIDE);
    for (int cell = 0, k = 0; cell < CELLS; cell++) {
        double pull = 0, mass = 0;
        for (; k < (cell + 1) * UN_MIX_CELL; k++) {
            double share = 1 / a.variance[k] / (1 / a.variance[k] + 1 / b.variance[k]);
            double complex base = at(b.estimate, k), gap = at(a.estimate, k) - base;
            pull += creal((at(d, k) - base - share * gap) * conj(gap)) / (known[k] + power(gap));
            mass += power(gap) / (known[k] + power(gap));
            assert_bin(mixed, k, base + un_clamp(share + corrections[cell], 0, 1) * gap);
        }
        assert_near(pulls[cell], pull, TOLERANCE);
        assert_near(masses[cell], mass, TOLERANCE);
    }
}

static void lagged_spectra_and_their_gram_matrix(void **state) {
    (void)state;
    enum { HOP = 32, SIZE = 2 * HOP };
    un_short_filter f;
    un_arena arena = {0};
    un_short_init(&f, &arena, HOP, 1, test_isa);
    arena = un_arena_on(test_array(un_arena_bytes(&arena), 1));
    un_short_init(&f, &arena, HOP, 1, test_isa);
    const float *x = random_floats(SIZE, 1, false), *block = x + HOP;
    un_short_view(&f, random_floats(SIZE, 2, false) + HOP, &block);
    un_short_weigh(&f, 1, NULL);

    double complex direct[UN_SHORT_REACH + 1][HOP + 1] = {0};
    for (int j = 0; j <= UN_SHORT_REACH; j++) {
        for (int k = 0; k <= HOP; k++) {
            for (int n = 0; n < SIZE; n++)
                direct[j][k] += (j < UN_SHORT_REACH ? x[n + (int)f.lead - j] : 1) *
                                un_square(sin(UN_PI * n / SIZE)) * cexp(-I * UN_PI * k * n / HOP);
            const double *column = f.columns + 2 * f.stride * (size_t)j;
            assert_at_most(cabs(column[k] + I * column[f.stride + k] - direct[j][k]), 1e-11);
        }
        for (int i = 0; i <= j; i++) {
            double sum = 0;
            for (int k = 0; k <= HOP; k++)
                sum += f.cell_weights[k] * creal(direct[i][k] * conj(direct[j][k]));
            assert_near(f.fresh[(size_t)j * f.count + (size_t)i], sum, 1e-10);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(complex_arithmetic),
        cmocka_unit_test(smoothing_and_filtering),
        cmocka_unit_test(mixing),
        cmocka_unit_test(lagged_spectra_and_their_gram_matrix),
    };
    return run_on_each_isa(tests);
}
