/* Each C object and one-shot call, at a low and a high rate, and in calls of many sizes. */
#include <math.h>
#include <stdio.h>

#include "base/common.h"
#include "base/memory.h"
#include "demo/signals.h"
#include "timing.h"
#include "unnoise/unnoise.h"

enum { FRAMES = 300007, TAPS = 47, ROUNDS = 3, LONG_CALL = 4099 };

static double primary[FRAMES], reference[FRAMES], wanted[FRAMES], cleaned[2][FRAMES];
static float narrow_primary[FRAMES], narrow_reference[FRAMES], narrow_cleaned[FRAMES];
static un_error err;

static void make_signals(double rate) {
    un_make_voice(wanted, FRAMES, fmax(rate, 8000), 5);
    un_make_pink(reference, FRAMES, 5);
    for (size_t n = 0; n < FRAMES; n++) {
        double hum = sin(2 * UN_PI * 50.02 * (double)n / rate);
        primary[n] = wanted[n] + 0.3 * (hum + (n < 7 ? 0 : reference[n - 7]));
        narrow_primary[n] = (float)primary[n], narrow_reference[n] = (float)reference[n];
    }
}

/* ---- Streaming objects ---- */

typedef enum { CANCELLER, DEHUMMER, SUPPRESSOR, ENHANCER, WIENER, FILTER } family;

typedef struct {
    const char *name;
    family family;
    un_filter_method method;
    double rate;
    bool in_double;
    size_t call, frames;
} trial;

/* Makes an object of the type, runs `step` for each call with `at` and `count`, and destroys it. */
#define WITH_OBJECT(type, settings, step)                                                          \
    {                                                                                              \
        type##_options options;                                                                    \
        type *made; /* NOLINT(bugprone-macro-parentheses) */                                       \
        type##_defaults(&options, sizeof options);                                                 \
        (settings);                                                                                \
        bench_check(type##_create(&made, &options, &err), &err);                                   \
        for (size_t at = 0, count; (count = un_min(t->call, t->frames - at)); at += count) (step); \
        type##_destroy(made);                                                                      \
    }                                                                                              \
    break

/* The arguments of a call on the two signals, or on the primary alone. */
#define PAIR_F64                                                                                   \
    made, primary + at, &(const double *) { reference + at }
#define PAIR_F32                                                                                   \
    made, narrow_primary + at, &(const float *) { narrow_reference + at }
#define ALONE_F64 made, primary + at, *cleaned + at, count
#define ALONE_F32 made, narrow_primary + at, narrow_cleaned + at, count

static void run_in_double(const trial *t) {
    switch (t->family) {
    case CANCELLER:
        WITH_OBJECT(un_canceller, options.rate = t->rate,
                    un_canceller_process_f64(PAIR_F64, *cleaned + at, count));
    case DEHUMMER:
        WITH_OBJECT(un_dehummer, options.rate = t->rate, un_dehummer_process_f64(ALONE_F64));
    case SUPPRESSOR:
        WITH_OBJECT(un_suppressor, options.rate = t->rate, un_suppressor_process_f64(ALONE_F64));
    case ENHANCER:
        WITH_OBJECT(un_enhancer, options.rate = t->rate, un_enhancer_process_f64(ALONE_F64, NULL));
    case WIENER: WITH_OBJECT(un_wiener, options.taps = TAPS, un_wiener_add_f64(PAIR_F64, count));
    default:
        WITH_OBJECT(un_filter, (options.taps = TAPS, options.method = t->method, options.bits = 64),
                    un_filter_process_f64(PAIR_F64, *cleaned + at, count, NULL));
    }
}

static void run_in_float(const trial *t) {
    switch (t->family) {
    case CANCELLER:
        WITH_OBJECT(un_canceller, options.rate = t->rate,
                    un_canceller_process_f32(PAIR_F32, narrow_cleaned + at, count));
    case DEHUMMER: WITH_OBJECT(un_dehummer, options.rate = t->rate, un_dehummer_process(ALONE_F32));
    case SUPPRESSOR:
        WITH_OBJECT(un_suppressor, options.rate = t->rate, un_suppressor_process(ALONE_F32));
    case WIENER: WITH_OBJECT(un_wiener, options.taps = TAPS, un_wiener_add_f32(PAIR_F32, count));
    default:
        WITH_OBJECT(un_filter, (options.taps = TAPS, options.method = t->method),
                    un_filter_process_f32(PAIR_F32, narrow_cleaned + at, count, NULL));
    }
}

static void run_trial(void *context) {
    const trial *t = context;
    (t->in_double ? run_in_double : run_in_float)(t);
}

static double seconds_of(trial t, bool in_double, size_t call, size_t frames) {
    t.in_double = in_double, t.call = call, t.frames = frames;
    bench_entry entry = {run_trial, &t, 0};
    bench_race(&entry, 1, ROUNDS);
    return entry.seconds;
}

static void print_object(trial t) {
    static const size_t calls[] = {1, 61, LONG_CALL};
    double start = seconds_of(t, true, 1, 0);
    printf(t.family < WIENER ? "| `%s`, %g Hz |" : "| `%s` |", t.name, t.rate);
    printf(" %.0f |", 1e6 * start);
    for (size_t i = 0; i < UN_COUNT(calls); i++)
        printf(" %.0f |", 1e9 * (seconds_of(t, true, calls[i], FRAMES) - start) / FRAMES);
    if (t.family != ENHANCER)
        printf(" %.0f", 1e9 * (seconds_of(t, false, LONG_CALL, FRAMES) - start) / FRAMES);
    puts(" |");
}

static void print_objects(void) {
    static const trial objects[] = {
        {.name = "un_canceller", .family = CANCELLER},
        {.name = "un_dehummer", .family = DEHUMMER},
        {.name = "un_suppressor", .family = SUPPRESSOR},
        {.name = "un_enhancer", .family = ENHANCER},
        {.name = "un_wiener", .family = WIENER},
        {.name = "un_filter`, `ADALINE", .family = FILTER, .method = UN_FILTER_ADALINE},
        {.name = "un_filter`, `NLMS", .family = FILTER, .method = UN_FILTER_NLMS},
        {.name = "un_filter`, `APA", .family = FILTER, .method = UN_FILTER_APA},
        {.name = "un_filter`, `RLS", .family = FILTER, .method = UN_FILTER_RLS}};
    static const double rates[] = {250, 96000};
    puts("| Object | Create, us | Double, ns a sample: calls of 1 | 61 | 4099 | Float: 4099 |\n"
         "|---|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < UN_COUNT(objects); i++) {
        for (size_t r = 0; r < (objects[i].family < WIENER ? UN_COUNT(rates) : 1); r++) {
            trial t = objects[i];
            make_signals(t.rate = rates[r]);
            print_object(t);
        }
    }
}

/* ---- One-shot calls: the context points to the number of frames ---- */

static const double *const mixture[] = {primary, reference}, *const truth[] = {wanted, reference};
static double *const outputs[] = {cleaned[0], cleaned[1]};
static un_refiner *refiner;

static un_project_options project_options(void) {
    un_project_options options;
    un_project_defaults(&options, sizeof options);
    options.threads = 1, options.embedding = 23;
    return options;
}

static void project_auto(void *frames) {
    un_project_options options = project_options();
    bench_check(un_project_auto(primary, *cleaned, *(size_t *)frames, 1, &options, NULL, &err),
                &err);
}

static void project(void *frames) {
    un_project_options options = project_options();
    bench_check(un_project(primary, *cleaned, *(size_t *)frames, 1, &options, NULL, &err), &err);
}

static void separate(void *context) {
    size_t frames = *(size_t *)context;
    un_separator *separator;
    un_separator_options options;
    un_separator_defaults(&options, sizeof options);
    options.threads = 1;
    bench_check(un_separator_learn(&separator, mixture, 2, frames, &options, &err), &err);
    bench_check(un_separator_sources(separator, mixture, frames, outputs, &err), &err);
    un_separator_destroy(separator);
}

static void train(void *frames) {
    un_refiner_options options;
    un_refiner_defaults(&options, sizeof options);
    options.threads = 1;
    un_refiner_destroy(refiner);
    bench_check(un_refiner_train(&refiner, mixture, 2, truth, 2, *(size_t *)frames, &options, &err),
                &err);
}

static void apply(void *frames) {
    bench_check(un_refiner_apply(refiner, mixture, *(size_t *)frames, outputs, &err), &err);
}

static void print_calls(void) {
    static const struct {
        const char *name;
        void (*run)(void *frames);
    } calls[] = {{"un_project_auto", project_auto},
                 {"un_project", project},
                 {"un_separator_learn` and `_sources", separate},
                 {"un_refiner_train", train},
                 {"un_refiner_apply", apply}};
    size_t lengths[] = {331, 9001, 90010};
    make_signals(8000);
    puts("\n| Call | 331 frames, ms | 9001 | 90010 |\n|---|--:|--:|--:|");
    for (size_t i = 0; i < UN_COUNT(calls); i++) {
        printf("| `%s` |", calls[i].name);
        for (size_t k = 0; k < UN_COUNT(lengths); k++) {
            bench_entry entry = {calls[i].run, &lengths[k], 0};
            bench_race(&entry, 1, 1);
            printf(" %.2f |", 1e3 * entry.seconds);
        }
        puts("");
    }
    un_refiner_destroy(refiner);
}

int main(void) {
    print_objects();
    print_calls();
    return 0;
}
