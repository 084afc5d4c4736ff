/* The separator and the refiner through their C calls, on each instruction set. */
#include <string.h>

#include "demo/signals.h"
#include "separation/refiner/network.h"
#include "support/check.h"
#include "unnoise/refine.h"
#include "unnoise/separate.h"

enum { FRAMES = 24001, RATE = 8000 };
static const double GAINS[2][2] = {{1, 0.6}, {-0.5, 0.9}};

typedef struct {
    double *image[2], *channel[2], *output[2];
} scene;

/* The first voice reaches the second channel `delay` samples late. */
static scene two_voices(size_t delay) {
    scene s;
    for (size_t k = 0; k < 2; k++) {
        s.image[k] = test_array(FRAMES, sizeof(double));
        s.channel[k] = test_array(FRAMES, sizeof(double));
        s.output[k] = test_array(FRAMES, sizeof(double));
        un_make_voice(s.image[k], FRAMES, RATE, k);
        double mean = 0;
        for (size_t t = 0; t < FRAMES; t++) mean += s.image[k][t] / FRAMES;
        for (size_t t = 0; t < FRAMES; t++) s.image[k][t] = GAINS[0][k] * (s.image[k][t] - mean);
    }
    for (size_t t = 0; t < FRAMES; t++) {
        s.channel[0][t] = s.image[0][t] + s.image[1][t];
        s.channel[1][t] = GAINS[1][1] / GAINS[0][1] * s.image[1][t];
        if (t >= delay) s.channel[1][t] += GAINS[1][0] * s.image[0][t - delay];
    }
    return s;
}

static un_separator *separate(const scene *s, un_separate_method method, double least_db) {
    const double *const *channels = (const double *const *)s->channel;
    un_separator *separator;
    un_separator_options options;
    un_separator_defaults(&options, sizeof options);
    options.isa = test_isa, options.rate = RATE, options.method = method;
    assert_ok(un_separator_learn(&separator, channels, 2, FRAMES, &options, &test_error));
    assert_int_equal(un_separator_findings(separator)->sources, 2);
    assert_ok(un_separator_sources(separator, channels, FRAMES, s->output, &test_error));
    for (size_t k = 0; k < 2; k++)
        assert_at_least(test_snr_db(s->image[k], s->output[k], FRAMES), least_db);
    return separator;
}

static void an_instantaneous_mixture_gives_its_gains(void **state) {
    (void)state;
    scene s = two_voices(0);
    un_separator_destroy(separate(&s, UN_SEPARATE_FASTICA, 25));
    un_separator *separator = separate(&s, UN_SEPARATE_AUTO, 55);
    const un_separation *found = un_separator_findings(separator);
    assert_int_equal(found->method, UN_SEPARATE_NEWTON);
    for (size_t i = 0; i < 4; i++)
        assert_near(found->mixing[i], GAINS[i / 2][i % 2] / GAINS[0][i % 2], 2e-3);
    un_separator_destroy(separator);
}

static void a_delayed_mixture_may_come_in_blocks(void **state) {
    (void)state;
    scene s = two_voices(2);
    un_separator *separator = separate(&s, UN_SEPARATE_AUTO, 25);
    size_t reach = un_separator_findings(separator)->reach;
    assert_true(reach > 0 && 6 * reach < FRAMES);
    const double *block[] = {s.channel[0] + 3 * reach, s.channel[1] + 3 * reach};
    double *out[] = {test_array(3 * reach, sizeof(double)), test_array(3 * reach, sizeof(double))};
    assert_ok(un_separator_sources(separator, block, 3 * reach, out, &test_error));
    for (size_t k = 0; k < 2; k++)
        assert_memory_equal(out[k] + reach, s.output[k] + 4 * reach, reach * sizeof(double));
    un_separator_destroy(separator);
}

static long double error_by_definition(const un_network *net, const un_examples *e) {
    long double sum = 0;
    for (size_t n = 0; n < e->count; n++) {
        for (size_t k = 0; k < net->outputs; k++) {
            const double *u = net->output + k * (net->neurons + net->inputs);
            long double error = e->targets[k * e->stride + n];
            for (size_t i = 0; i < net->inputs; i++)
                error -= (long double)u[net->neurons + i] * e->inputs[i * e->stride + n];
            for (size_t h = 0; h < net->neurons; h++) {
                long double drive = 0;
                for (size_t i = 0; i < net->inputs; i++)
                    drive += (long double)net->hidden[h * net->inputs + i] *
                             e->inputs[i * e->stride + n];
                error -= u[h] * tanh((double)drive);
            }
            sum += error * error * e->weights[n] * e->weights[n];
        }
    }
    return sum / e->count;
}

static void check_slopes(const un_network *net, const un_examples *e, double *weights,
                         const double *slopes, size_t count) {
    const double step = 1e-5;
    for (size_t i = 0; i < count; i++) {
        weights[i] += step;
        long double above = error_by_definition(net, e);
        weights[i] -= 2 * step;
        long double below = error_by_definition(net, e);
        weights[i] += step;
        assert_near(slopes[i], (above - below) / (2 * step), 1e-7);
    }
}

static void back_propagation_matches_finite_differences(void **state) {
    (void)state;
    enum {
        INPUTS = 3,
        NEURONS = 5,
        OUTPUTS = 2,
        FEATURES = INPUTS + NEURONS,
        COUNT = UN_TILE + 37
    };
    un_pool pool = {0};
    un_network net = {INPUTS, NEURONS, OUTPUTS, test_noise(NEURONS * INPUTS, 1),
                      test_noise(OUTPUTS * FEATURES, 2)};
    un_network slope = un_network_take(&pool, INPUTS, NEURONS, OUTPUTS);
    un_examples e = un_examples_take(&pool, &net, COUNT);
    un_workspace work = un_workspace_take(&pool, &net, 0, test_isa);
    assert_false(pool.failed);
    memcpy(e.inputs, test_noise(INPUTS * e.stride, 3), INPUTS * e.stride * sizeof(double));
    memcpy(e.targets, test_noise(OUTPUTS * e.stride, 4), OUTPUTS * e.stride * sizeof(double));
    memcpy(e.weights, test_noise(COUNT, 5), COUNT * sizeof(double));

    assert_near(un_network_gradient(&net, &e, &work, &slope), error_by_definition(&net, &e), 1e-11);
    check_slopes(&net, &e, net.hidden, slope.hidden, NEURONS * INPUTS);
    check_slopes(&net, &e, net.output, slope.output, OUTPUTS * FEATURES);

    double least =
        un_network_solve(&net, &e, &work); /* There the output layer has no slope left. */
    assert_near(un_network_gradient(&net, &e, &work, &slope), least, 1e-7);
    for (size_t i = 0; i < OUTPUTS * FEATURES; i++) assert_near(slope.output[i], 0, 1e-7);
    un_pool_free(&pool);
}

static void a_refiner_learns_a_curve_and_survives_its_file(void **state) {
    (void)state;
    enum { COUNT = 2000 };
    double *bent = test_array(COUNT, sizeof(double)), *truth = test_noise(COUNT, 1);
    double *first = test_array(COUNT, sizeof(double)), *second = test_array(COUNT, sizeof(double));
    for (size_t n = 0; n < COUNT; n++) bent[n] = 3 * tanh(truth[n] / 3);
    const double *estimates[] = {bent}, *targets[] = {truth};
    un_refiner *trained, *loaded;
    un_refiner_options options;
    un_refiner_defaults(&options, sizeof options);
    options.isa = test_isa, options.population = 10, options.generations = 5;
    assert_ok(un_refiner_train(&trained, estimates, 1, targets, 1, COUNT, &options, &test_error));
    assert_ok(un_refiner_load(&loaded, un_refiner_json(trained), test_isa, &test_error));
    assert_ok(un_refiner_apply(trained, estimates, COUNT, &first, &test_error));
    assert_ok(un_refiner_apply(loaded, estimates, COUNT, &second, &test_error));
    assert_at_least(test_snr_db(truth, first, COUNT), 45);
    for (size_t n = 0; n < COUNT; n++) assert_near(second[n], first[n], 1e-11);
    const un_refinement *found = un_refiner_findings(trained), *kept = un_refiner_findings(loaded);
    assert_int_equal(found->trained_frames + found->held_out_frames, COUNT);
    assert_at_least(found->snr_db[0], found->linear_snr_db[0] + 10);
    assert_true(kept->active_neurons == found->active_neurons && kept->generations == 0);
    un_refiner_destroy(trained);
    un_refiner_destroy(loaded);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_instantaneous_mixture_gives_its_gains),
        cmocka_unit_test(a_delayed_mixture_may_come_in_blocks),
        cmocka_unit_test(back_propagation_matches_finite_differences),
        cmocka_unit_test(a_refiner_learns_a_curve_and_survives_its_file),
    };
    return run_on_each_isa(tests);
}
