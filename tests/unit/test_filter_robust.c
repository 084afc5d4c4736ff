/* Conformance of every method, form, precision and instruction set: hard input, with defaults. */
#include <stdlib.h>
#include <string.h>

#include "support/filters.h"
#include "unnoise/wiener.h"

enum { TAPS = 32, SETTLE = 8000, TAIL = 1000 };

typedef void check_fn(const un_filter_options *options);

static un_filter_options defaults(uint32_t method) {
    un_filter_options options;
    un_filter_defaults(&options, sizeof options);
    options.isa = test_isa, options.method = method, options.taps = TAPS;
    return options;
}

static void over_all_filters(check_fn *check) {
    for (uint32_t method = UN_FILTER_ADALINE; method <= UN_FILTER_RLS; method++) {
        un_filter_options options = defaults(method);
        bool rls = method == UN_FILTER_RLS;
        if (rls) options.forgetting = 0.99, options.taps = 8;
        for (options.bits = 32; options.bits <= 64; options.bits += 32)
            for (uint32_t other = 0; other <= (rls || method == UN_FILTER_NLMS); other++)
                options.exact_weights = options.one_by_one = other, check(&options);
    }
}

static double peak_of(const double *x, size_t count) {
    double peak = 0;
    for (size_t n = 0; n < count && !isnan(peak); n++)
        peak = fabs(x[n]) <= peak ? peak : fabs(x[n]);
    return peak;
}

/* The noise is 19 dB above the wanted signal. */
static void assert_settles(const test_scene *scene, const double *cleaned) {
    size_t from = scene->count - TAIL;
    assert_at_least(test_snr_db(scene->wanted + from, cleaned + from, TAIL), 3);
}

static void ignores_scale(const un_filter_options *options) {
    static const double gains[][2] = {{1e-6, 1e-6}, {32768, 32768}, {1, 1e-6}, {1e-6, 1e6}};
    test_scene plain = test_scene_of(options, SETTLE, 1),
               scaled = test_scene_of(options, SETTLE, 1);
    const double *expected = test_filter_run(test_filter(options), options, &plain, SETTLE);
    assert_settles(&plain, expected);
    for (size_t i = 0; i < UN_COUNT(gains); i++) {
        for (size_t n = 0; n < SETTLE; n++) {
            scaled.primary[n] = gains[i][0] * plain.primary[n];
            scaled.references[0][n] = gains[i][1] * plain.references[0][n];
        }
        double *cleaned = test_filter_run(test_filter(options), options, &scaled, SETTLE);
        for (size_t n = 0; n < SETTLE; n++) cleaned[n] /= gains[i][0];
        assert_at_least(test_snr_db(expected, cleaned, SETTLE), options->bits == 32 ? 80 : 220);
    }
}

static void outlasts_silence(const un_filter_options *options) {
    enum { PIECE = 8192, PIECES = 123 }; /* A million samples. */
    test_scene scene = test_scene_of(options, SETTLE, 2),
               silence = test_scene_of(options, PIECE, 3);
    memset(silence.references[0], 0, PIECE * sizeof(double));
    un_filter *filter = test_filter(options);
    for (int i = 0; i < PIECES; i++)
        assert_memory_equal(test_filter_run(filter, options, &silence, PIECE), silence.primary,
                            PIECE * sizeof(double));
    assert_settles(&scene, test_filter_run(filter, options, &scene, SETTLE));
}

typedef enum { SILENT, CONSTANT, TONE, FAINT, ALL_FAINT, SPELLS } spell;

/* The primary keeps its wanted signal, and hears the reference that there is. */
static test_scene spell_of(const un_filter_options *options, spell kind, size_t count) {
    test_scene scene = test_scene_of(options, count, 4);
    double *x = scene.references[0];
    for (size_t n = 0; n < count; n++) {
        double tone = 0.4 * sin(2 * UN_PI * 1234 * (double)n / (double)count);
        x[n] = kind == SILENT ? 0 : kind == CONSTANT ? 0.3 : kind == TONE ? tone : 1e-4 * x[n];
        scene.primary[n] = (kind == ALL_FAINT ? 1e-4 : 1) * scene.wanted[n] + 0.7 * x[n];
    }
    return scene;
}

/* A run of 1e7 samples takes a second, so only one form of each method and one set go that far. */
static size_t pieces_for(const un_filter_options *options, spell kind) {
    bool far = options->isa == un_isa_best() && options->bits == 32 && !options->one_by_one &&
               (options->method == UN_FILTER_NLMS || options->method == UN_FILTER_RLS);
    return getenv("UNNOISE_LONG_TESTS") || (far && (kind == TONE || kind == FAINT)) ? 1250 : 4;
}

static void never_bursts(const un_filter_options *options) {
    test_scene usual = test_scene_of(options, SETTLE, 5);
    double loudest = peak_of(usual.primary, SETTLE);
    for (spell kind = SILENT; kind < SPELLS; kind++) {
        test_scene odd = spell_of(options, kind, SETTLE);
        for (int odd_first = 0; odd_first < 2; odd_first++) {
            un_filter *filter = test_filter(options);
            if (!odd_first) test_filter_run(filter, options, &usual, SETTLE);
            size_t pieces = odd_first ? 2 : pieces_for(options, kind);
            for (size_t i = 0; i < pieces; i++)
                assert_at_most(peak_of(test_filter_run(filter, options, &odd, SETTLE), SETTLE),
                               i < 2 ? 2 * loudest : 0.3 * loudest);
            const double *cleaned = test_filter_run(filter, options, &usual, SETTLE);
            assert_at_most(peak_of(cleaned, SETTLE), (odd_first ? 2 : 1.5) * loudest);
            assert_settles(&usual, cleaned);
        }
    }
}

static void keeps_a_gap_in_its_place(const un_filter_options *options) {
    enum { GAP = SETTLE - TAIL - 1 };
    test_scene scene = test_scene_of(options, SETTLE, 6);
    scene.primary[GAP] = scene.primary[3] = scene.references[0][GAP - TAPS] = NAN;
    const double *cleaned = test_filter_run(test_filter(options), options, &scene, SETTLE);
    for (size_t n = 0; n < SETTLE; n++) assert_int_equal(!isfinite(cleaned[n]), n == GAP || n == 3);
    assert_settles(&scene, cleaned);
}

#define FOR_ALL_FILTERS(check)                                                                     \
    static void each_filter_##check(void **state) {                                                \
        (void)state;                                                                               \
        over_all_filters(check);                                                                   \
    }
FOR_ALL_FILTERS(ignores_scale)
FOR_ALL_FILTERS(outlasts_silence)
FOR_ALL_FILTERS(never_bursts)
FOR_ALL_FILTERS(keeps_a_gap_in_its_place)

static void a_diverging_step_is_an_error_and_makes_no_nan(void **state) {
    (void)state;
    un_filter_options options = defaults(UN_FILTER_LMS);
    options.bits = 64, options.step = 2;
    test_scene scene = test_scene_of(&options, SETTLE, 7);
    double *cleaned = test_array(SETTLE, sizeof *cleaned);
    assert_int_equal(un_filter_process_f64(test_filter(&options), scene.primary,
                                           (const double *const *)scene.references, cleaned, SETTLE,
                                           &test_error),
                     UN_EDIVERGED);
    assert_at_most(peak_of(cleaned, SETTLE), 32 * peak_of(scene.primary, SETTLE));
    assert_true(cleaned[SETTLE - 1] == scene.primary[SETTLE - 1]);
    assert_non_null(strstr(test_error.text, "is stable"));
}

static void misuse_is_refused(void **state) {
    (void)state;
    un_filter_options options = defaults(UN_FILTER_RLS);
    un_filter *filter;
    char memory[64];
    assert_int_equal(un_filter_init(&filter, memory, sizeof memory, &options, NULL), UN_ENOMEM);
    assert_ok(un_filter_create(&filter, &options, &test_error));
    assert_int_equal(un_filter_process_f64(filter, NULL, NULL, NULL, 0, NULL), UN_EINVAL);
    assert_int_equal(un_filter_set_weights(filter, test_noise(TAPS, 0), NULL), UN_EINVAL);
    un_filter_destroy(filter);
    options.taps = 0;
    assert_int_equal(un_filter_create(&filter, &options, NULL), UN_EINVAL);
    assert_null(filter);
}

static void the_curve_is_the_mean_square_of_each_stretch(void **state) {
    (void)state;
    un_filter_options options = defaults(UN_FILTER_NLMS);
    options.bits = 64, options.curve_points = 10;
    test_scene scene = test_scene_of(&options, SETTLE, 8);
    un_filter *filter = test_filter(&options);
    const double *cleaned = test_filter_run(filter, &options, &scene, 0);
    size_t count;
    uint64_t interval;
    const un_curve_point *points = un_filter_curve(filter, &count, &interval);
    assert_true(count >= 5 && count == SETTLE / interval);
    for (size_t i = 0; i < count; i++) {
        double energy = 0;
        for (size_t n = i * interval; n < (i + 1) * interval; n++) energy += un_square(cleaned[n]);
        assert_near(points[i].cleaned, energy / (double)interval, 1e-15);
    }
}

/* The least error is orthogonal to each tap. */
static void wiener_leaves_nothing_that_the_taps_explain(void **state) {
    (void)state;
    enum { COUNT = 1500, LENGTH = 70, SIZE = 2 * LENGTH + 1 };
    un_filter_options applied = defaults(UN_FILTER_LMS);
    applied.bits = 64, applied.taps = LENGTH, applied.references = 2, applied.bias = 1,
    applied.step = 0;
    test_scene scene = test_scene_of(&applied, COUNT, 9);
    scene.primary[600] = NAN;
    un_wiener_options options;
    un_wiener_defaults(&options, sizeof options);
    assert_true(options.references == 1 && !options.bias);
    options.isa = test_isa, options.taps = LENGTH, options.references = 2, options.bias = 1;
    un_wiener *wiener;
    un_wiener_fit fit;
    double weights[SIZE], again[SIZE];
    assert_ok(un_wiener_create(&wiener, &options, &test_error));
    un_wiener_add_f64(wiener, scene.wanted, (const double *const *)scene.references, COUNT);
    un_wiener_reset(wiener);
    un_wiener_add_f64(wiener, scene.primary, (const double *const *)scene.references, COUNT);
    assert_ok(un_wiener_solve(wiener, weights, &fit, &test_error));
    for (size_t n = 0; n < COUNT; n++) {
        float row[] = {(float)scene.primary[n], (float)scene.references[0][n],
                       (float)scene.references[1][n]};
        un_wiener_add_f32(wiener, row, (const float *[]){row + 1, row + 2}, 1);
    }
    assert_ok(un_wiener_solve(wiener, again, &fit, &test_error));
    un_wiener_destroy(wiener);
    assert_memory_equal(weights, again, sizeof weights);
    assert_true(fit.rank == SIZE && fit.samples == COUNT - 1);

    un_filter *filter = test_filter(&applied);
    assert_ok(un_filter_set_weights(filter, weights, &test_error));
    const double *error = test_filter_run(filter, &applied, &scene, 0);
    for (size_t i = 0; i < SIZE; i++) {
        long double sum = 0;
        for (size_t n = i % LENGTH; n < COUNT; n++)
            if (n != 600)
                sum += error[n] * (i + 1 < SIZE ? scene.references[i / LENGTH][n - i % LENGTH] : 1);
        assert_near(sum, 0, 1e-11);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_filter_ignores_scale),
        cmocka_unit_test(each_filter_outlasts_silence),
        cmocka_unit_test(each_filter_never_bursts),
        cmocka_unit_test(each_filter_keeps_a_gap_in_its_place),
        cmocka_unit_test(a_diverging_step_is_an_error_and_makes_no_nan),
        cmocka_unit_test(misuse_is_refused),
        cmocka_unit_test(the_curve_is_the_mean_square_of_each_stretch),
        cmocka_unit_test(wiener_leaves_nothing_that_the_taps_explain),
    };
    return run_on_each_isa(tests);
}
