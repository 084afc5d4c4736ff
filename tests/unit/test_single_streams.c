/* What the streaming objects for one input promise: any chunking, lent memory, and reset. */
#include <string.h>

#include "demo/signals.h"
#include "support/check.h"
#include "unnoise/anc.h"
#include "unnoise/dehum.h"
#include "unnoise/enhance.h"
#include "unnoise/suppress.h"

enum { RATE = 8000, COUNT = 5 * RATE, LATE = 4 * RATE };

static double *voice(void) {
    double *speech = test_array(COUNT, sizeof *speech);
    un_make_voice(speech, COUNT, RATE, 1);
    return speech;
}

static double *spoil(const double *speech, double hiss, double hum) {
    double *noisy = test_noise(COUNT, 2);
    for (size_t n = 0; n < COUNT; n++) {
        double phase = 2 * UN_PI * 50.03 * (double)n / RATE;
        noisy[n] = speech[n] + hiss * noisy[n] + hum * (sin(phase) + sin(19 * phase) / 4);
    }
    noisy[10000] = NAN;
    return noisy;
}

/* Defines a function that runs an object whole and then, in place, in pieces; and returns the
 * result. The memory is dirty and unaligned. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RUNS_ALIKE(name, type, ...)                                                                \
    static double *name(type **object, type##_options *options, const double *samples) {           \
        static const size_t pieces[] = {1, 7, 160};                                                \
        options->isa = test_isa, options->rate = RATE;                                             \
        size_t bytes = type##_bytes(options);                                                      \
        char *memory = memset(test_array(bytes + 1, 1), 0xFF, bytes + 1);                          \
        assert_int_equal(type##_init(object, memory, bytes - 1, options, NULL), UN_ENOMEM);        \
        assert_ok(type##_init(object, memory + 1, bytes, options, &test_error));                   \
        double *whole = test_array(COUNT, sizeof *whole),                                          \
               *again = test_array(COUNT, sizeof *again);                                          \
        type##_process_f64(*object, samples, whole, COUNT __VA_ARGS__);                            \
        for (size_t p = 0; p < UN_COUNT(pieces); p++) {                                            \
            type##_reset(*object);                                                                 \
            memcpy(again, samples, COUNT * sizeof *again);                                         \
            for (size_t n = 0; n < COUNT; n += pieces[p])                                          \
                type##_process_f64(*object, again + n, again + n,                                  \
                                   un_min(pieces[p], COUNT - n) __VA_ARGS__);                      \
            assert_memory_equal(again, whole, COUNT * sizeof *again);                              \
        }                                                                                          \
        return whole;                                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RUNS_ALIKE(run_suppressor, un_suppressor, )
RUNS_ALIKE(run_dehummer, un_dehummer, )
RUNS_ALIKE(run_enhancer, un_enhancer, , NULL)

static void the_suppressor_cleans_after_its_latency(void **state) {
    (void)state;
    un_suppressor *suppressor;
    un_suppressor_options options;
    un_suppressor_defaults(&options, sizeof options);
    assert_int_equal(un_suppressor_create(&suppressor, &options, NULL), UN_EINVAL); /* No rate. */
    const double *speech = voice(), *noisy = spoil(speech, 0.5, 0);
    const double *cleaned = run_suppressor(&suppressor, &options, noisy);
    size_t lag = un_suppressor_latency(suppressor);
    assert_true(un_suppressor_has_acted(suppressor) && isnan(cleaned[10000 + lag]));
    assert_at_least(test_snr_db(speech + 2 * RATE, cleaned + 2 * RATE + lag, 2 * RATE), 12);

    float *narrow = test_array(COUNT, sizeof *narrow);
    for (size_t n = 0; n < COUNT; n++) narrow[n] = (float)noisy[n];
    assert_ok(un_suppressor_create(&suppressor, &options, &test_error));
    un_suppressor_process(suppressor, narrow, narrow, COUNT);
    for (size_t n = LATE; n < COUNT; n++) assert_near(narrow[n], cleaned[n], 1e-3);

    for (size_t n = 0; n < COUNT; n++) narrow[n] = (float)noisy[n];
    un_suppressor_set_depth(suppressor, -1); /* Held to 0, which lowers nothing. */
    un_suppressor_process(suppressor, narrow, narrow, COUNT);
    un_suppressor_destroy(suppressor);
    for (size_t n = LATE; n < COUNT; n++) assert_near(narrow[n], noisy[n - lag], 1e-3);
}

static void the_dehummer_cleans_without_latency(void **state) {
    (void)state;
    un_dehummer *dehummer;
    un_dehummer_options options;
    un_dehummer_defaults(&options, sizeof options);
    const double *speech = voice(), *noisy = spoil(speech, 0, 1);
    const double *cleaned = run_dehummer(&dehummer, &options, noisy);
    assert_int_equal(un_dehummer_latency(dehummer), 0);
    assert_memory_equal(cleaned, noisy, RATE * sizeof *noisy);
    assert_near(un_dehummer_frequency(dehummer, 0), 50.03, 0.02);
    assert_near(un_dehummer_frequency(dehummer, 1), 0, 0);
    assert_at_least(test_snr_db(speech + LATE, cleaned + LATE, COUNT - LATE), 25);

    float *narrow = test_array(COUNT, sizeof *narrow);
    for (size_t n = 0; n < COUNT; n++) narrow[n] = (float)noisy[n];
    assert_ok(un_dehummer_create(&dehummer, &options, &test_error));
    un_dehummer_process(dehummer, narrow, narrow, COUNT);
    un_dehummer_destroy(dehummer);
    for (size_t n = LATE; n < COUNT; n++) assert_near(narrow[n], cleaned[n], 1e-3);
    options.frequency = RATE / 2.0;
    assert_int_equal(un_dehummer_create(&dehummer, &options, NULL), UN_EINVAL);
}

static void the_enhancer_takes_out_tones(void **state) {
    (void)state;
    un_enhancer *enhancer;
    un_enhancer_options options;
    un_enhancer_defaults(&options, sizeof options);
    assert_int_equal(un_enhancer_create(&enhancer, &options, NULL), UN_EINVAL); /* No rate. */
    const double *speech = voice();
    double *noisy = spoil(speech, 0, 3), *cleaned = run_enhancer(&enhancer, &options, noisy);
    assert_at_least(test_snr_db(speech + LATE, cleaned + LATE, COUNT - LATE), 10);

    assert_ok(un_enhancer_create(&enhancer, &options, &test_error));
    assert_ok(un_enhancer_process_f64(enhancer, noisy, noisy, COUNT, &test_error));
    assert_int_equal(un_enhancer_settings(enhancer)->delay, RATE / 20);
    un_enhancer_destroy(enhancer);
    assert_memory_equal(noisy, cleaned, COUNT * sizeof *noisy);
}

/* The noise takes 5 samples and the loudspeaker 2, so the answer is one weight, at 3. */
static void the_controller_finds_the_exact_weights(void **state) {
    (void)state;
    enum { TAPS = 37, STEPS = 8000 };
    const double model[] = {0, 0, 0.25}, *noise = test_noise(STEPS, 3);
    for (uint32_t method = UN_ANC_KALMAN; method <= UN_ANC_NLMS; method++) {
        un_anc *anc;
        un_anc_options options;
        un_anc_defaults(&options, sizeof options);
        options.isa = test_isa, options.method = method;
        options.taps = TAPS, options.model_taps = UN_COUNT(model);
        assert_ok(un_anc_create(&anc, &options, &test_error));
        assert_ok(un_anc_set_model(anc, model, &test_error));
        assert_true(un_anc_is_muted(anc));
        double *played = test_array(STEPS, sizeof *played), weights[TAPS];
        for (size_t n = 5; n < STEPS; n++) {
            played[n] = un_anc_drive(anc, noise[n]);
            un_anc_listen(anc, n == 1000 ? NAN : 0.5 * noise[n - 5] + 0.25 * played[n - 2]);
        }
        un_anc_get_weights(anc, weights);
        for (int k = 0; k < TAPS; k++) assert_near(weights[k], k == 3 ? 2 : 0, 1e-5);
        assert_int_equal(un_anc_guard_trips(anc), 0);
        assert_false(un_anc_is_muted(anc));
        un_anc_reset(anc);
        un_anc_get_weights(anc, weights);
        assert_true(un_anc_is_muted(anc) && weights[3] == 0);
        un_anc_destroy(anc);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_suppressor_cleans_after_its_latency),
        cmocka_unit_test(the_dehummer_cleans_without_latency),
        cmocka_unit_test(the_enhancer_takes_out_tones),
        cmocka_unit_test(the_controller_finds_the_exact_weights),
    };
    return run_on_each_isa(tests);
}
