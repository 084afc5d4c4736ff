/* The classic filters beside the textbook loops and liquid-dsp, in nanoseconds a sample.
 * Arguments, if any, are the lengths at which to time LMS and NLMS alone. */
#include <liquid/liquid.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "demo/signals.h"
#include "textbook.h"
#include "timing.h"
#include "unnoise/filter.h"

enum {
    MOST_TAPS = 4096,
    LONGEST = 32768,
    STRIDE = MOST_TAPS + LONGEST,
    REFERENCES = 3,
    ROUNDS = 25
};

static float references[REFERENCES * STRIDE], primary[LONGEST], cleaned[LONGEST];
static double wide_references[REFERENCES][LONGEST], wide_primary[LONGEST], wide_cleaned[LONGEST];

typedef struct {
    textbook_job job;
    un_filter_options options;
    un_filter *filter;
} race;

static void make_signals(void) {
    un_make_white(wide_primary, LONGEST, REFERENCES);
    for (size_t r = 0; r < REFERENCES; r++) {
        un_make_white(wide_references[r], LONGEST, r);
        for (size_t n = 0; n < LONGEST; n++)
            references[r * STRIDE + MOST_TAPS + n] = (float)(wide_references[r][n] *= 0.1);
    }
    for (size_t n = 0; n < LONGEST; n++)
        primary[n] = (float)(wide_primary[n] = 0.01 * wide_primary[n] + wide_references[0][n] / 2);
}

static void run_ours(void *context) {
    const race *r = context;
    const double *wide[REFERENCES] = {wide_references[0], wide_references[1], wide_references[2]};
    un_error err;
    size_t count = r->job.count;
    un_filter_reset(r->filter);
    if (r->options.one_by_one)
        for (size_t n = 0; n < count; n++)
            cleaned[n] = un_filter_sample_f32(r->filter, primary[n], r->job.reference + n);
    else if (r->options.bits == 32)
        un_filter_process_f32(r->filter, primary, &r->job.reference, cleaned, count, NULL);
    else
        un_filter_process_f64(r->filter, wide_primary, wide, wide_cleaned, count, NULL);
    bench_check(un_filter_status(r->filter, &err), &err);
}

#pragma GCC diagnostic ignored                                                                     \
    "-Wdeprecated-declarations" /* liquid-dsp 1.5 marks the wrong ones. */
static void run_liquid(void *context) {
    const textbook_job *job = context;
    eqlms_rrrf filter = eqlms_rrrf_create(references, job->taps); /* It starts with zeros. */
    eqlms_rrrf_set_bw(filter, (float)job->step);
    for (size_t n = 0; n < job->count; n++) {
        float estimate;
        eqlms_rrrf_push(filter, job->reference[n]);
        eqlms_rrrf_execute(filter, &estimate);
        eqlms_rrrf_step(filter, primary[n], estimate);
        cleaned[n] = primary[n] - estimate;
    }
    eqlms_rrrf_destroy(filter);
}

static race enter(uint32_t method, int taps, int count_of_references) {
    size_t weights = (size_t)taps * count_of_references;
    size_t work = method == UN_FILTER_RLS ? weights * weights / 4 : weights;
    race r = {.job = {taps, count_of_references, 0.1, primary, references + MOST_TAPS, cleaned,
                      (size_t)un_clamp(8e6 / (double)(work + 1), 256, LONGEST), STRIDE}};
    un_filter_defaults(&r.options, sizeof r.options);
    r.options.method = method, r.options.taps = taps, r.options.references = count_of_references;
    if (method == UN_FILTER_RLS)
        r.options.forgetting = r.job.step = 0.9999, r.options.bits = 64;
    else
        r.options.step = r.job.step = method == UN_FILTER_LMS ? 1.0 / taps : 0.1;
    return r;
}

/* Prints our time, each peer's, and how many times faster we are than the fastest. */
static void print_race(race r, void (*gcc)(void *), void (*clang)(void *), bool with_liquid) {
    un_error err;
    bench_check(un_filter_create(&r.filter, &r.options, &err), &err);
    r.job.memory = bench_alloc(
        textbook_bytes(un_filter_weight_count(r.filter), r.options.method == UN_FILTER_RLS), 1);
    bench_entry entries[] = {
        {run_ours, &r, 0}, {gcc, &r.job, 0}, {clang, &r.job, 0}, {run_liquid, &r.job, 0}};
    bench_race(entries, 3, ROUNDS);
    if (with_liquid) bench_race(entries + 3, 1, 3);
    double fastest = INFINITY;
    for (int i = 0; i < 3 + with_liquid; i++) {
        printf(" %.1f |", 1e9 * entries[i].seconds / (double)r.job.count);
        if (i > 0) fastest = fmin(fastest, entries[i].seconds);
    }
    printf(" **%.2f** |", fastest / entries[0].seconds);
    un_free(r.job.memory);
    un_filter_destroy(r.filter);
}

static void gradient_table(const int *lengths, size_t count, bool by_one) {
    printf(
        "\n%s, float, ns a sample\n\n| Taps | LMS | gcc | clang | Ratio | NLMS | gcc | clang |%s "
        "Ratio |\n|--:|--:|--:|--:|--:|--:|--:|--:|--:|%s\n",
        by_one ? "One sample a call" : "Blocks", by_one ? "" : " liquid-dsp |",
        by_one ? "" : "--:|");
    const textbook_build *gcc = &textbook_gcc, *clang = &textbook_clang;
    for (size_t i = 0; i < count; i++) {
        race lms = enter(UN_FILTER_LMS, lengths[i], 1), nlms = enter(UN_FILTER_NLMS, lengths[i], 1);
        lms.options.one_by_one = nlms.options.one_by_one = by_one;
        printf("| %d |", lengths[i]);
        print_race(lms, by_one ? gcc->lms_by_one : gcc->lms,
                   by_one ? clang->lms_by_one : clang->lms, false);
        print_race(nlms, by_one ? gcc->nlms_by_one : gcc->nlms,
                   by_one ? clang->nlms_by_one : clang->nlms, !by_one);
        puts("");
    }
}

static void rls_table(void) {
    static const int shapes[][2] = {{1, 5}, {1, 32}, {1, 128}, {1, 512}, {2, 1}, {2, 2},
                                    {2, 3}, {2, 5},  {3, 5},   {2, 16},  {2, 64}};
    puts("\nRLS in double, ns a sample. The textbook runs in float on one reference, and in double "
         "on several.\n\n| References | Taps | RLS | gcc | clang | Ratio "
         "|\n|--:|--:|--:|--:|--:|--:|");
    for (size_t i = 0; i < UN_COUNT(shapes); i++) {
        bool one = shapes[i][0] == 1;
        printf("| %d | %d |", shapes[i][0], shapes[i][1]);
        print_race(enter(UN_FILTER_RLS, shapes[i][1], shapes[i][0]),
                   one ? textbook_gcc.rls_f32 : textbook_gcc.rls_f64,
                   one ? textbook_clang.rls_f32 : textbook_clang.rls_f64, false);
        puts("");
    }
}

int main(int count, char **arguments) {
    static const int lengths[] = {1,  2,  3,   4,   5,   8,   13,  16,  24,   32,   33,  64,
                                  77, 96, 128, 192, 256, 257, 384, 512, 1024, 2048, 4096};
    static const int live_lengths[] = {1, 2, 3, 4, 5, 8, 16, 32, 128, 512, 2048};
    make_signals();
    if (count > 1) {
        int *chosen = bench_alloc(count, sizeof *chosen);
        for (int i = 1; i < count; i++)
            chosen[i] = (int)un_clamp(strtod(arguments[i], NULL), 1, MOST_TAPS);
        gradient_table(chosen + 1, count - 1, false);
        un_free(chosen);
        return 0;
    }
    gradient_table(lengths, UN_COUNT(lengths), false);
    gradient_table(live_lengths, UN_COUNT(live_lengths), true);
    rls_table();
    return 0;
}
