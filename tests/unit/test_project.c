#include <stdlib.h>
#include <string.h>

#include "support/check.h"
#include "unnoise/project.h"

enum { FRAMES = 1500, CHANNELS = 2 };
static const double NOISE = 0.03;

static un_project_options options(void) {
    un_project_options opt;
    un_project_defaults(&opt, sizeof opt);
    opt.isa = test_isa;
    return opt;
}

static double *henon(void) {
    double *x = test_array(FRAMES, sizeof *x);
    for (size_t n = 2; n < FRAMES; n++) x[n] = 1 - 1.4 * x[n - 1] * x[n - 1] + 0.3 * x[n - 2];
    return x;
}

static double *with_noise(const double *clean) {
    double *x = test_noise(FRAMES, 1);
    for (size_t n = 0; n < FRAMES; n++) x[n] = clean[n] + NOISE * x[n];
    return x;
}

typedef struct {
    double distance;
    size_t place;
} neighbour;

static int nearer(const void *a, const void *b) {
    double first = ((const neighbour *)a)->distance, second = ((const neighbour *)b)->distance;
    return (first > second) - (first < second);
}

/* With no axes, a vector becomes the mean of its neighbours. */
static void at_rank_0_it_averages_the_exact_neighbours(void **state) {
    (void)state;
    enum {
        LENGTH = 9,
        DELAY = 2,
        NEIGHBOURS = 7,
        WINDOW = 150,
        VECTORS = FRAMES - (LENGTH - 1) * DELAY
    };
    const double *x = test_noise(FRAMES, 1);
    double *sums = test_array(FRAMES, sizeof *sums), *copies = test_array(FRAMES, sizeof *copies);
    for (size_t n = 0; n < VECTORS; n++) {
        neighbour near[2 * WINDOW + 1] = {0};
        size_t count = 0;
        for (size_t i = n - un_min(n, WINDOW); i <= n + WINDOW && i < VECTORS;
             near[count++].place = i++)
            for (size_t j = 0; j < LENGTH; j++)
                near[count].distance += un_square(x[i + j * DELAY] - x[n + j * DELAY]);
        qsort(near, count, sizeof *near, nearer);
        for (size_t k = 0; k < NEIGHBOURS; k++)
            for (size_t j = 0; j < LENGTH; j++)
                sums[n + j * DELAY] += x[near[k].place + j * DELAY], copies[n + j * DELAY]++;
    }

    un_project_options opt = options();
    opt.embedding = LENGTH, opt.delay = DELAY, opt.neighbours = NEIGHBOURS, opt.window = WINDOW,
    opt.rank = 0;
    double *cleaned = test_array(FRAMES, sizeof *cleaned), correction, squares = 0;
    assert_ok(un_project(x, cleaned, FRAMES, 1, &opt, &correction, &test_error));
    for (size_t n = 0; n < FRAMES; n++) {
        assert_near(cleaned[n], sums[n] / copies[n], 1e-5);
        squares += un_square(cleaned[n] - x[n]);
    }
    assert_near(correction, sqrt(squares / FRAMES), 1e-5);
}

static void each_variant_agrees_between_instruction_sets(void **state) {
    (void)state;
    const double *x = with_noise(henon());
    double *ours = test_array(FRAMES, sizeof *ours), *best = test_array(FRAMES, sizeof *best);
    for (uint32_t variant = 0; variant < 4; variant++) {
        un_project_options opt = options();
        opt.embedding = 18, opt.neighbours = 20, opt.norm = variant / 2, opt.combine = variant % 2;
        assert_ok(un_project(x, ours, FRAMES, 1, &opt, NULL, &test_error));
        opt.isa = UN_ISA_BEST;
        assert_ok(un_project(x, best, FRAMES, 1, &opt, NULL, &test_error));
        assert_at_least(test_snr_db(best, ours, FRAMES), 70);
    }
}

static void the_default_cleans_interleaved_channels_in_place(void **state) {
    (void)state;
    const double *clean = henon(), *noisy = with_noise(clean);
    double(*samples)[CHANNELS] = test_array(FRAMES, sizeof *samples), error = 0;
    for (size_t n = 0; n < FRAMES; n++) samples[n][0] = 7, samples[n][1] = noisy[n];
    un_project_options opt = options();
    un_project_findings found[CHANNELS];
    assert_ok(un_project_auto(*samples, *samples, FRAMES, CHANNELS, &opt, found, &test_error));
    assert_int_equal(found[0].outcome, UN_PROJECT_NO_NOISE);
    assert_int_equal(found[1].outcome, UN_PROJECT_CLEANED);
    assert_near(found[1].noise_level, NOISE, 0.15 * NOISE);
    for (size_t n = 0; n < FRAMES; n++) {
        assert_near(samples[n][0], 7, 0);
        error += un_square(samples[n][1] - clean[n]);
    }
    assert_at_least(NOISE / sqrt(error / FRAMES), 2.5);
}

static void mistakes_are_refused(void **state) {
    (void)state;
    double x[3] = {1, 2, 3};
    un_project_options opt = options();
    assert_int_equal(un_project(x, x, 3, 1, &opt, NULL, &test_error), UN_EDATA);
    assert_non_null(strstr(test_error.text, "needs 101"));
    assert_int_equal(un_project(x, x, 3, 0, &opt, NULL, NULL), UN_EINVAL);
    opt.threads = 1000;
    assert_int_equal(un_project_auto(x, x, 3, 1, &opt, NULL, NULL), UN_EINVAL);
    opt = options(), opt.norm = 2;
    assert_int_equal(un_project(x, x, 3, 1, &opt, NULL, NULL), UN_EINVAL);
    assert_ok(un_project_auto(NULL, NULL, 0, 1, NULL, NULL, &test_error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(at_rank_0_it_averages_the_exact_neighbours),
        cmocka_unit_test(each_variant_agrees_between_instruction_sets),
        cmocka_unit_test(the_default_cleans_interleaved_channels_in_place),
        cmocka_unit_test(mistakes_are_refused),
    };
    return run_on_each_isa(tests);
}
