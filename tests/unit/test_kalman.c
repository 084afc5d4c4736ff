/* The Kalman kernels against the textbook equations, on a full matrix in long double. */
#include <complex.h>
#include <string.h>

#include "adaptive/canceller/frames.h"
#include "adaptive/canceller/tracker.h"
#include "support/check.h"

enum { BINS = 21, STRIDE = 32, TAPS = 6, FRAMES = 12 };
static const double TOLERANCE = 2e-4; /* Float rounding, over all the frames. */
typedef long double complex number;

typedef struct {
    number p[TAPS][TAPS], w[TAPS];
    long double prior[TAPS], noise;
} textbook;

typedef struct {
    un_tracker tracker;
    textbook bins[BINS];
    un_random random;
    float x[TAPS][2 * STRIDE], d[2 * STRIDE], variance[STRIDE];
    const float *rows[TAPS];
} rig;

static number at(const float *spectrum, size_t bin) {
    return spectrum[bin] + I * (long double)spectrum[STRIDE + bin];
}

static long double power(number z) { return creall(z * conjl(z)); }

static void fill(rig *r, float *spectrum) {
    for (size_t k = 0; k < BINS; k++) {
        spectrum[k] = (float)un_random_normal(&r->random);
        spectrum[STRIDE + k] = (float)un_random_normal(&r->random);
    }
}

static rig *make_rig(size_t references) {
    rig *r = test_array(1, sizeof *r);
    un_arena arena = {0};
    un_tracker_init(&r->tracker, &arena, BINS, STRIDE, references, TAPS / references, test_isa);
    arena = un_arena_on(test_array(un_arena_bytes(&arena), 1));
    un_tracker_init(&r->tracker, &arena, BINS, STRIDE, references, TAPS / references, test_isa);
    for (size_t i = 0; i < TAPS; i++) {
        float prior = 1 / (1 + (float)i);
        un_tracker_set_prior(&r->tracker, i, prior);
        for (size_t k = 0; k < BINS; k++) r->bins[k].p[i][i] = r->bins[k].prior[i] = prior;
        r->rows[i] = r->x[i];
    }
    un_tracker_start(&r->tracker, TAPS / references, 0, 0);
    r->random = un_random_seeded(1, 0);
    return r;
}

/* K = P conj(x) / (x P conj(x) + noise). Returns x P conj(x). */
static long double measure(textbook *b, const number *x, number d, long double noise) {
    number u[TAPS] = {0}, variance = 0;
    for (int i = 0; i < TAPS; i++) {
        for (int j = 0; j < TAPS; j++) u[i] += b->p[i][j] * conjl(x[j]);
        variance += x[i] * u[i];
        d -= b->w[i] * x[i];
    }
    for (int i = 0; i < TAPS; i++) {
        b->w[i] += u[i] * d / (variance + noise);
        for (int j = 0; j < TAPS; j++) b->p[i][j] -= u[i] * conjl(u[j]) / (variance + noise);
    }
    return creall(variance);
}

static void check_weights(const rig *r) {
    for (size_t k = 0; k < BINS; k++)
        for (size_t i = 0; i < TAPS; i++)
            assert_at_most(cabsl(at(r->tracker.k.newest + i * 2 * STRIDE, k) - r->bins[k].w[i]),
                           TOLERANCE);
}

static void run_frame(rig *r) {
    const float q = 0.01F, angle = 0.03F;
    un_kalman *k = &r->tracker.k;
    for (size_t i = 0; i < TAPS; i++) fill(r, r->x[i]);
    fill(r, r->d);
    r->tracker.spectra->phase_ramp(k->turn, angle, STRIDE);
    r->tracker.kalman->predict(k, r->rows, 0);
    r->tracker.kalman->compare(k, r->d);
    un_kalman_sums sums;
    un_kalman_frame frame = {.x = r->rows, .q = q, .teaches = true, .variance = r->variance};
    r->tracker.kalman->absorb(k, &frame, &sums);

    number x[BINS][TAPS];
    long double surprise[BINS + 2] = {0}, ee = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        number error = at(r->d, bin);
        for (int i = 0; i < TAPS; i++) {
            x[bin][i] = at(r->x[i], bin) * cexpl(-I * angle * (long double)bin);
            error -= r->bins[bin].w[i] * x[bin][i];
        }
        surprise[bin + 1] = power(error);
    }
    for (size_t bin = 0; bin < BINS; bin++) {
        textbook *b = &r->bins[bin];
        const long double *s = surprise + bin + 1;
        b->noise = (b->noise + 0.85L * s[0] + 0.075L * (s[-1] + s[1])) / 2;
        for (size_t i = 0; i < TAPS; i++) b->p[i][i] += q * k->spread[i * STRIDE + bin];
        long double variance = measure(b, x[bin], at(r->d, bin), 2 * b->noise);
        assert_near(r->variance[bin], variance, TOLERANCE * variance);
        ee += s[0] / (variance + 2 * b->noise + s[0]);
    }
    assert_near(sums.ee, ee, TOLERANCE * ee); /* The oldest weights are the newest here. */
    memcpy(k->newest, k->oldest, sizeof(float) * 2 * STRIDE * TAPS);
    check_weights(r);
}

static void follows_the_textbook_recursion(void **state) {
    (void)state;
    rig *r = make_rig(1);
    for (int frame = 0; frame < FRAMES; frame++) run_frame(r);
}

static void a_narrower_prior_is_a_measurement_of_zero(void **state) {
    (void)state;
    const float ratio = 0.1F;
    rig *r = make_rig(3);
    for (int frame = 0; frame < FRAMES; frame++) run_frame(r);
    un_tracker_reweigh(&r->tracker, 1, ratio);
    for (size_t bin = 0; bin < BINS; bin++) {
        for (int tap = 1; tap < TAPS; tap += 3) {
            number x[TAPS] = {0};
            x[tap] = 1;
            long double prior = r->bins[bin].prior[tap];
            measure(&r->bins[bin], x, 0, 1 / (1 / (ratio * prior) - 1 / prior));
        }
    }
    check_weights(r);
    run_frame(r);
}

static void a_wider_prior_replaces_one_that_has_learnt_nothing(void **state) {
    (void)state;
    rig *r = make_rig(3);
    un_tracker_reweigh(&r->tracker, 2, 8);
    for (size_t bin = 0; bin < BINS; bin++)
        for (int tap = 2; tap < TAPS; tap += 3) r->bins[bin].p[tap][tap] *= 8;
    for (int frame = 0; frame < FRAMES; frame++) run_frame(r);
}

static void anchor_and_probe_match_plain_c(void **state) {
    (void)state;
    rig *r = make_rig(1);
    const un_kalman *k = &r->tracker.k;
    run_frame(r), run_frame(r);
    number newest[BINS], slow[BINS];
    for (size_t bin = 0; bin < BINS; bin++)
        newest[bin] = at(k->by_newest, bin), slow[bin] = at(k->by_slow, bin);
    r->tracker.kalman->anchor(k, r->x[0], 0.75F);
    float sums[3 * STRIDE] = {0}, score = r->tracker.kalman->probe(k, r->x[1], 0.5F, sums);
    long double expected = 0;
    for (size_t bin = 0; bin < BINS; bin++) {
        number shift = 0.75L * (at(r->x[0], bin) / at(k->turn, bin) - newest[bin]);
        assert_at_most(cabsl(at(k->by_newest, bin) - newest[bin] - shift), TOLERANCE);
        assert_at_most(cabsl(at(k->by_slow, bin) - slow[bin] - shift), TOLERANCE);
        number e = at(k->target, bin) - at(k->by_newest, bin);
        number term = e * conjl(at(r->x[1], bin)) / (k->total[bin] + power(e));
        assert_at_most(cabsl(at(sums, bin) - term), TOLERANCE);
        expected += power(e) / (power(e) + 0.5L * power(at(k->by_newest, bin)));
    }
    assert_near(score, expected, TOLERANCE * expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_textbook_recursion),
        cmocka_unit_test(a_narrower_prior_is_a_measurement_of_zero),
        cmocka_unit_test(a_wider_prior_replaces_one_that_has_learnt_nothing),
        cmocka_unit_test(anchor_and_probe_match_plain_c),
    };
    return run_on_each_isa(tests);
}
