#include "support/filters.h"

#include <string.h>

enum { LONGEST_RANDOM_CHUNK = 150, FLOAT_CHUNK = 4096 };

test_scene test_scene_of(const un_filter_options *options, size_t count, uint64_t seed) {
    static const double path[] = {0.8, -0.3, 0.2, 0.1};
    test_scene scene = {.cleaned = test_array(count, sizeof(double)),
                        .primary = test_array(count, sizeof(double)),
                        .wanted = test_noise(count, seed),
                        .count = count};
    for (size_t n = 0; n < count; n++) scene.primary[n] = scene.wanted[n] *= 0.03;
    for (uint32_t r = 0; r < options->references; r++) {
        double *x = scene.references[r] = test_noise(count, seed + 100 * (uint64_t)(r + 1));
        for (size_t n = 0; n < count; n++) {
            x[n] = (float)(0.3 * x[n] + (n ? 0.5 * x[n - 1] : 0));
            for (size_t k = 0; k < un_min(options->taps, UN_COUNT(path)) && k <= n; k++)
                scene.primary[n] += path[(k + r) % UN_COUNT(path)] * x[n - k];
        }
    }
    for (size_t n = 0; n < count; n++) scene.primary[n] = (float)scene.primary[n];
    return scene;
}

un_filter *test_filter(const un_filter_options *options) {
    un_filter *filter;
    size_t bytes = un_filter_bytes(options);
    char *dirty = memset(test_array(bytes + 1, 1), 0xff, bytes + 1);
    assert_ok(un_filter_init(&filter, dirty + 1, bytes, options, &test_error));
    return filter;
}

static void run_f64(un_filter *filter, const test_scene *scene, size_t at, size_t count,
                    double *samples) {
    const double *rows[MOST_TEST_REFERENCES] = {0};
    double newest[MOST_TEST_REFERENCES] = {0};
    for (int r = 0; r < MOST_TEST_REFERENCES && scene->references[r]; r++)
        rows[r] = scene->references[r] + at, newest[r] = *rows[r];
    if (count == 1)
        *samples = un_filter_sample_f64(filter, *samples, newest);
    else
        assert_ok(un_filter_process_f64(filter, samples, rows, samples, count, &test_error));
}

static void run_f32(un_filter *filter, const test_scene *scene, size_t at, size_t count,
                    double *samples) {
    static float narrow[FLOAT_CHUNK], x[MOST_TEST_REFERENCES][FLOAT_CHUNK];
    const float *rows[MOST_TEST_REFERENCES] = {x[0], x[1], x[2]};
    for (size_t n = 0; n < count; n++) narrow[n] = (float)samples[n];
    for (int r = 0; r < MOST_TEST_REFERENCES && scene->references[r]; r++)
        for (size_t n = 0; n < count; n++) x[r][n] = (float)scene->references[r][at + n];
    if (count == 1)
        *narrow = un_filter_sample_f32(filter, *narrow, (float[]){x[0][0], x[1][0], x[2][0]});
    else
        assert_ok(un_filter_process_f32(filter, narrow, rows, narrow, count, &test_error));
    for (size_t n = 0; n < count; n++) samples[n] = narrow[n];
}

double *test_filter_run(un_filter *filter, const un_filter_options *options,
                        const test_scene *scene, size_t chunk) {
    double *cleaned = scene->cleaned;
    memcpy(cleaned, scene->primary, scene->count * sizeof *cleaned);
    un_random random = un_random_seeded(scene->count, options->taps);
    for (size_t at = 0, count; at < scene->count; at += count) {
        count = chunk ? chunk : 1 + un_random_bits(&random) % LONGEST_RANDOM_CHUNK;
        count = un_min(un_min(count, FLOAT_CHUNK), scene->count - at);
        (options->bits == 32 ? run_f32 : run_f64)(filter, scene, at, count, cleaned + at);
    }
    assert_ok(un_filter_status(filter, &test_error));
    return cleaned;
}
