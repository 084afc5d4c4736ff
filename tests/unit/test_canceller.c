/* The streaming canceller through its public interface. */
#include <string.h>

#include "demo/signals.h"
#include "support/check.h"
#include "unnoise/canceller.h"

enum { RATE = 8000, COUNT = 3 * RATE, LATE = 2 * RATE, ROOM = 400 };

typedef struct {
    double *wanted, *primary, *reference;
} scene;

static double *samples(void) { return test_array(COUNT, sizeof(double)); }

static scene make_scene(void) {
    scene s = {samples(), samples(), samples()};
    double room[ROOM];
    un_make_voice(s.wanted, COUNT, RATE, 1);
    un_make_pink(s.reference, COUNT, 2);
    un_make_room(room, ROOM, RATE, 0.07, 3);
    assert_ok(un_convolve(s.primary, s.reference, COUNT, room, ROOM, &test_error));
    for (size_t n = 0; n < COUNT; n++) s.primary[n] += s.wanted[n];
    return s;
}

static un_canceller_options options_at(double rate) {
    un_canceller_options options;
    un_canceller_defaults(&options, sizeof options);
    options.rate = rate;
    options.isa = test_isa;
    return options;
}

static un_canceller *create(double rate) {
    un_canceller_options options = options_at(rate);
    un_canceller *canceller;
    assert_ok(un_canceller_create(&canceller, &options, &test_error));
    return canceller;
}

/* In calls of `chunk` samples, or of random lengths if that is 0. */
static double *feed(un_canceller *canceller, scene s, size_t chunk) {
    double *cleaned = samples();
    un_random random = un_random_seeded(4, 0);
    for (size_t at = 0, count; at < COUNT; at += count) {
        const double *reference = s.reference + at;
        count = un_min(COUNT - at, chunk ? chunk : un_random_bits(&random) % 700);
        un_canceller_process_f64(canceller, s.primary + at, &reference, cleaned + at, count);
    }
    return cleaned;
}

static double *clean(scene s, size_t *latency) {
    un_canceller *canceller = create(RATE);
    double *cleaned = feed(canceller, s, COUNT);
    *latency = un_canceller_latency(canceller);
    un_canceller_destroy(canceller);
    return cleaned;
}

static double late_snr_db(scene s) {
    size_t latency;
    const double *cleaned = clean(s, &latency);
    return test_snr_db(s.wanted + LATE, cleaned + LATE + latency, COUNT - LATE - latency);
}

static void cleans_a_room_and_finds_its_delay(void **state) {
    (void)state;
    scene s = make_scene();
    assert_at_least(late_snr_db(s), 35);
    un_canceller *canceller = create(RATE);
    feed(canceller, s, COUNT);
    ptrdiff_t lag;
    assert_true(un_canceller_delay(canceller, 0, &lag));
    assert_int_equal(lag, RATE / 500);
    assert_at_least(un_canceller_found(canceller).long_share, 0.9);
    un_canceller_destroy(canceller);
}

static void any_chunking_and_a_reset_give_the_same_bits(void **state) {
    (void)state;
    static const size_t chunks[] = {1, 7, 160, 0};
    scene s = make_scene();
    s.primary[5000] = s.reference[9000] = NAN;
    un_canceller *canceller = create(RATE);
    const double *whole = feed(canceller, s, COUNT);
    for (size_t i = 0; i < UN_COUNT(chunks); i++) {
        un_canceller_reset(canceller);
        assert_memory_equal(feed(canceller, s, chunks[i]), whole, COUNT * sizeof *whole);
    }
    un_canceller_destroy(canceller);
}

static void no_output_depends_on_later_input(void **state) {
    (void)state;
    static const size_t cuts[] = {20479, 12800, 4001};
    scene s = make_scene();
    size_t latency;
    const double *before = clean(s, &latency);
    for (size_t i = 0; i < UN_COUNT(cuts); i++) {
        for (size_t n = cuts[i]; n < COUNT; n++)
            s.primary[n] = 3 * s.reference[n] + 1, s.reference[n] *= -2;
        assert_memory_equal(clean(s, &latency), before, cuts[i] * sizeof *before);
    }
}

static void latency_is_short_and_exact_at_every_rate(void **state) {
    (void)state;
    static const double rates[] = {100, 999, 1000, 8000, 11025, 44100, 48000, 192000};
    scene s = {NULL, test_noise(COUNT, 1), samples()};
    for (size_t i = 0; i < UN_COUNT(rates); i++) {
        un_canceller *canceller = create(rates[i]);
        size_t latency = un_canceller_latency(canceller);
        assert_at_most(latency, rates[i] < 1000 ? 32 : 0.032 * rates[i]);
        const double *cleaned = feed(canceller, s, 0);
        assert_memory_equal(cleaned + latency, s.primary, (COUNT - latency) * sizeof *cleaned);
        un_canceller_destroy(canceller);
    }
}

static void works_in_float_in_place_and_in_lent_memory(void **state) {
    (void)state;
    scene s = make_scene();
    float *primary = test_array(COUNT, sizeof(float)), *x = test_array(COUNT, sizeof(float));
    for (size_t n = 0; n < COUNT; n++) {
        s.primary[n] = primary[n] = (float)s.primary[n];
        s.reference[n] = x[n] = (float)s.reference[n];
    }
    un_canceller_options options = options_at(RATE);
    size_t bytes = un_canceller_bytes(&options), latency;
    char *memory = (char *)memset(test_array(bytes + 1, 1), 0xff, bytes + 1) + 1;
    un_canceller *canceller;
    assert_int_equal(un_canceller_init(&canceller, memory, bytes - 1, &options, NULL), UN_ENOMEM);
    assert_ok(un_canceller_init(&canceller, memory, bytes, &options, &test_error));
    const float *reference = x;
    un_canceller_process_f32(canceller, primary, &reference, primary, COUNT);
    un_canceller_destroy(canceller);
    const double *expected = clean(s, &latency);
    for (size_t n = 0; n < COUNT; n++) assert_true(primary[n] == (float)expected[n]);
}

static void recovers_from_a_wild_sample(void **state) {
    (void)state;
    static const double spikes[] = {1e3, 1e6, 1e12, 1e300};
    for (size_t i = 0; i < 2 * UN_COUNT(spikes); i++) {
        scene s = make_scene();
        (i % 2 ? s.primary : s.reference)[1000] = spikes[i / 2];
        assert_at_least(late_snr_db(s), 20);
    }
}

static void a_start_far_below_the_later_level_does_no_harm(void **state) {
    (void)state;
    scene s = make_scene();
    for (size_t n = 0; n < 1000; n++) s.primary[n] *= 1e-30, s.reference[n] *= 1e-12;
    assert_at_least(late_snr_db(s), 30);
}

static void bad_options_are_named(void **state) {
    (void)state;
    un_canceller *canceller;
    un_canceller_options options = options_at(0);
    assert_int_equal(un_canceller_create(&canceller, &options, &test_error), UN_EINVAL);
    assert_non_null(strstr(test_error.text, "rate is 0"));
    options = options_at(RATE);
    options.references = UN_CANCELLER_MAX_REFERENCES + 1;
    assert_int_equal(un_canceller_bytes(&options), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleans_a_room_and_finds_its_delay),
        cmocka_unit_test(any_chunking_and_a_reset_give_the_same_bits),
        cmocka_unit_test(no_output_depends_on_later_input),
        cmocka_unit_test(latency_is_short_and_exact_at_every_rate),
        cmocka_unit_test(works_in_float_in_place_and_in_lent_memory),
        cmocka_unit_test(recovers_from_a_wild_sample),
        cmocka_unit_test(a_start_far_below_the_later_level_does_no_harm),
        cmocka_unit_test(bad_options_are_named),
    };
    return run_on_each_isa(tests);
}
