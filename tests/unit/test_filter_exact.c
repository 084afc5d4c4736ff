/* Conformance of every method, form, precision and instruction set: the recursion itself. */
#include <string.h>

#include "support/filters.h"
#include "support/textbook.h"

enum { COUNT = 701 };

typedef void check_fn(const un_filter_options *options);

static un_filter_options plain(uint32_t method, uint32_t taps, uint32_t references) {
    un_filter_options options;
    un_filter_defaults(&options, sizeof options);
    options.isa = test_isa, options.method = method;
    options.taps = taps, options.references = references;
    if (method >= UN_FILTER_NLMS) options.epsilon = 0.05;
    if (method == UN_FILTER_RLS)
        options.forgetting = 0.995;
    else
        options.step = method >= UN_FILTER_NLMS ? 0.3 : 0.5 / (taps * references + 4);
    return options;
}

static void in_each_form(check_fn *check, un_filter_options options) {
    for (options.bits = 32; options.bits <= 64; options.bits += 32) {
        for (uint32_t other = 0; other <= (options.method != UN_FILTER_APA); other++) {
            *(options.method == UN_FILTER_RLS ? &options.exact_weights : &options.one_by_one) =
                other;
            check(&options);
        }
    }
}

/* The lengths lie on both sides of each change of layout, at every lane count. */
static void over_all_filters(check_fn *check) {
    static const uint32_t lengths[] = {1,  2,  3,  4,  5,  7,  8,  9,  13,
                                       16, 17, 24, 25, 33, 49, 64, 77, 600};
    for (uint32_t method = UN_FILTER_ADALINE; method <= UN_FILTER_RLS; method++) {
        for (size_t i = 0; i < UN_COUNT(lengths); i++) {
            if (method >= UN_FILTER_APA && lengths[i] > 33) continue;
            in_each_form(check, plain(method, lengths[i], 1));
            if (lengths[i] > (method == UN_FILTER_RLS ? 9 : 77)) continue;
            un_filter_options full = plain(method, lengths[i], 2 + i % 2);
            full.bias = i % 3 != 0, full.random_start = i % 2, full.seed = i, full.order = 1 + i;
            if (method != UN_FILTER_RLS) full.leakage = 0.002, full.step_decay = 300;
            in_each_form(check, full);
        }
    }
}

static test_scene scene_with_gaps(const un_filter_options *options) {
    test_scene scene = test_scene_of(options, COUNT, options->taps);
    memset(scene.references[0] + 300, 0, 90 * sizeof(double));
    scene.primary[200] = scene.primary[201] = scene.primary[447] = NAN;
    scene.references[options->references - 1][500] = INFINITY;
    return scene;
}

/* The second form of a filter follows the first, and shares its answer: long double is slow where
 * software computes it. */
static const double *textbook_answer(const un_filter_options *options, const test_scene *scene,
                                     un_filter *filter) {
    static double *answer; /* The cleaned samples, then the weights. */
    if (options->exact_weights || options->one_by_one) return answer;
    answer = test_array(COUNT + un_filter_weight_count(filter), sizeof *answer);
    un_filter_get_weights(filter, answer + COUNT);
    textbook_filter(options, scene->primary, (const double *const *)scene->references, COUNT,
                    answer, answer + COUNT);
    return answer;
}

static void matches_the_textbook(const un_filter_options *options) {
    test_scene scene = scene_with_gaps(options);
    un_filter *filter = test_filter(options);
    size_t size = un_filter_weight_count(filter);
    const double *expected = textbook_answer(options, &scene, filter);
    const double *expected_weights = expected + COUNT;
    double *weights = test_array(size, sizeof *weights);
    const double *cleaned = test_filter_run(filter, options, &scene, COUNT);
    un_filter_get_weights(filter, weights);

    /* Solving for several samples at once multiplies the rounding by the condition number. */
    double tolerance =
        (options->bits == 32 ? 0x1p-23 : 0x1p-52) * (options->method >= UN_FILTER_APA ? 2000 : 100);
    for (size_t n = 0; n < COUNT; n++)
        if (isnan(scene.primary[n]) ? !isnan(cleaned[n])
                                    : !(fabs(cleaned[n] - expected[n]) <= tolerance))
            fail_msg("method %u, %u taps, %u references, %u bits: sample %zu is %.17g, not %.17g",
                     options->method, options->taps, options->references, options->bits, n,
                     cleaned[n], expected[n]);
    bool estimated =
        options->method == UN_FILTER_RLS && !options->exact_weights && size == options->taps;
    for (size_t i = 0; i < size; i++)
        assert_near(weights[i], expected_weights[i], estimated ? 0.1 : tolerance);
}

static void is_repeatable(const un_filter_options *options) {
    static const size_t chunks[] = {0, 1, 7, 160};
    test_scene scene = scene_with_gaps(options);
    un_filter *filter = test_filter(options);
    double whole[COUNT];
    memcpy(whole, test_filter_run(filter, options, &scene, COUNT), sizeof whole);
    for (size_t i = 0; i < UN_COUNT(chunks); i++) {
        un_filter_reset(filter);
        assert_memory_equal(test_filter_run(filter, options, &scene, chunks[i]), whole,
                            COUNT * sizeof *whole);
    }
}

/* The reference starts faint, so that the guard has a burst to stop. */
static void is_repeatable_with_defaults(const un_filter_options *given) {
    un_filter_options options = *given;
    options.step = options.epsilon = NAN;
    test_scene scene = scene_with_gaps(&options);
    for (uint32_t r = 0; r < options.references; r++)
        for (size_t n = 0; n < 230; n++) scene.references[r][n] *= 0x1p-13;
    un_filter *filter = test_filter(&options);
    double whole[COUNT];
    memcpy(whole, test_filter_run(filter, &options, &scene, COUNT), sizeof whole);
    for (size_t chunk = 0; chunk < 2; chunk++) {
        un_filter_reset(filter);
        assert_memory_equal(test_filter_run(filter, &options, &scene, chunk), whole,
                            COUNT * sizeof *whole);
    }
}

static void each_filter_matches_the_textbook(void **state) {
    (void)state;
    over_all_filters(matches_the_textbook);
}

static void chunking_and_resetting_change_no_bit(void **state) {
    (void)state;
    over_all_filters(is_repeatable);
    over_all_filters(is_repeatable_with_defaults);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_filter_matches_the_textbook),
        cmocka_unit_test(chunking_and_resetting_change_no_bit),
    };
    return run_on_each_isa(tests);
}
