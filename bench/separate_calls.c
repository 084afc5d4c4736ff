/* The calls that bench_separate.py times. Arrays are channels by frames, and one thread works. */
#include <time.h>

#include "demo/signals.h"
#include "separation/room/iva.h"
#include "timing.h"
#include "unnoise/refine.h"
#include "unnoise/separate.h"

enum { MOST_CHANNELS = 64 };

UN_API void bench_voice(double *out, size_t frames, double rate, uint64_t seed);
UN_API void bench_separate(double *x, size_t channels, size_t frames, double rate, uint32_t method,
                           double *out);
UN_API double bench_auxiva(double *x, size_t channels, size_t frames, size_t size, size_t sweeps,
                           double *out);
UN_API uint32_t bench_refine(double *x, double *targets, size_t channels, size_t frames,
                             size_t known, double *out);

typedef struct {
    double *row[MOST_CHANNELS];
} table;

static table rows_of(double *x, size_t channels, size_t frames) {
    table t = {0};
    for (size_t c = 0; c < channels; c++) t.row[c] = x + c * frames;
    return t;
}

void bench_voice(double *out, size_t frames, double rate, uint64_t seed) {
    un_make_voice(out, frames, rate, seed);
}

void bench_separate(double *x, size_t channels, size_t frames, double rate, uint32_t method,
                    double *out) {
    un_error err;
    un_separator *separator;
    un_separator_options options;
    un_separator_defaults(&options, sizeof options);
    options.threads = 1, options.rate = rate, options.method = method;
    table in = rows_of(x, channels, frames), sources = rows_of(out, channels, frames);
    const double *const *rows = (const double *const *)in.row;
    bench_check(un_separator_learn(&separator, rows, channels, frames, &options, &err), &err);
    bench_check(un_separator_sources(separator, rows, frames, sources.row, &err), &err);
    un_separator_destroy(separator);
}

/* Plain AuxIVA, heard in the first channel. Returns the seconds that an iteration takes. */
double bench_auxiva(double *x, size_t channels, size_t frames, size_t size, size_t sweeps,
                    double *out) {
    un_error err;
    un_pool pool = {0};
    un_iva iva;
    un_machine machine = {.isa = un_isa_best(), .threads = 1};
    un_signals signals = un_signals_take(&pool, channels, frames, size);
    bench_check(pool.failed ? UN_OUT_OF_MEMORY(&err) : UN_OK, &err);
    for (size_t i = 0; i < channels * frames; i++)
        signals.samples[i / frames * signals.stride + i % frames] = (float)x[i];
    bench_check(un_iva_init(&iva, &signals, size, &machine, &err), &err);
    clock_t start = clock();
    for (size_t sweep = 0; sweep < sweeps; sweep++)
        bench_check(un_iva_sweep_by_frames(&iva, &err), &err);
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    bench_check(un_iva_resynthesise(&iva, (float[UN_MOST_BAND_SOURCES]){1}, &signals, &err), &err);
    for (size_t i = 0; i < channels * frames; i++)
        out[i] = signals.samples[i / frames * signals.stride + i % frames];
    un_iva_free(&iva);
    un_pool_free(&pool);
    return seconds / (double)sweeps;
}

/* Trains on the first `known` frames and refines all. Returns how many neurons are active. */
uint32_t bench_refine(double *x, double *targets, size_t channels, size_t frames, size_t known,
                      double *out) {
    un_error err;
    un_refiner *refiner;
    un_refiner_options options;
    un_refiner_defaults(&options, sizeof options);
    options.threads = 1;
    table in = rows_of(x, channels, frames), truth = rows_of(targets, channels, frames),
          refined = rows_of(out, channels, frames);
    const double *const *rows = (const double *const *)in.row;
    bench_check(un_refiner_train(&refiner, rows, channels, (const double *const *)truth.row,
                                 channels, known, &options, &err),
                &err);
    bench_check(un_refiner_apply(refiner, rows, frames, refined.row, &err), &err);
    uint32_t active = un_refiner_findings(refiner)->active_neurons;
    un_refiner_destroy(refiner);
    return active;
}
