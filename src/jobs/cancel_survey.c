/* How many taps the opening needs. Fixed filters of growing length are fitted to it, and the length
 * is taken at which more taps stop paying for themselves. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"
#include "jobs/workshops.h"
#include "numeric/fft.h"
#include "numeric/level.h"
#include "numeric/toeplitz.h"

enum { FEWEST_TAPS = 4, LEAST_FFT = 1024, GROUP = 8 /* Targets that share one recursion. */ };
/* Each tap adds about this many samples' worth of error while it is being learnt. */
static const double GRADIENT_TAP_COST = 8, LEAST_SQUARES_TAP_COST = 2.5;

/* Correlations are summed over pieces of the references, so that the transforms stay in the cache.
 * A spectrum is the real parts, then the imaginary. */
typedef struct {
    const un_opening *opening;
    un_isa isa;
    double tap_cost;
    size_t longest, size, bins, piece, pieces;
    double **spectra;      /* For each reference, those of its pieces. */
    double **own;          /* For each reference, its autocorrelation. */
    un_taps_needed *needs; /* For each group. */
    un_workshops workshops;
} survey;

typedef struct {
    un_fft fft;
    double *signal, *spectrum;
    double *sums;  /* A spectrum for each reference. */
    double *cross; /* For each reference, `longest` lags of each target in the group. */
    double *explained, *work;
} workshop;

static void *lay_out(un_arena *arena, const void *context) {
    const survey *s = context;
    size_t references = s->opening->reference_count;
    workshop measuring, *made = un_arena_take(arena, 1, sizeof *made),
                        *w = made ? made : &measuring;
    un_fft_init_f64(&w->fft, arena, s->size, s->isa);
    w->signal = un_arena_take(arena, s->size, sizeof(double));
    w->spectrum = un_arena_take(arena, 2 * s->bins, sizeof(double));
    w->sums = un_arena_take(arena, references * 2 * s->bins, sizeof(double));
    w->cross = un_arena_take(arena, references * GROUP * s->longest, sizeof(double));
    w->explained = un_arena_take(arena, GROUP * s->longest, sizeof(double));
    w->work = un_arena_take(arena, 3 * s->longest, sizeof(double));
    return made;
}

/* `length` samples from the start of a piece, scaled so that the whole row has unit energy. */
static void transform(const survey *s, workshop *w, const double *row, un_level level, size_t piece,
                      size_t length, double *spectrum) {
    size_t frames = s->opening->frames, count = un_min(length, frames - piece * s->piece);
    double gain = level.deviation > 0 ? 1 / (level.deviation * sqrt((double)frames)) : 0;
    const double *restrict from = row + piece * s->piece;
    double *restrict to = w->signal;
    for (size_t n = 0; n < count; n++) {
        double scaled = (from[n] - level.mean) * gain;
        to[n] = scaled - scaled == 0 ? scaled : 0;
    }
    memset(to + count, 0, (s->size - count) * sizeof *to);
    un_fft_forward_f64(&w->fft, w->signal, spectrum, spectrum + s->bins);
}

static void add_product(double *restrict sum, const double *restrict earlier,
                        const double *restrict later, size_t bins) {
    for (size_t re = 0, im = bins; re < bins; re++, im++) {
        sum[re] += earlier[re] * later[re] + earlier[im] * later[im];
        sum[im] += earlier[re] * later[im] - earlier[im] * later[re];
    }
}

/* For each of `count` references from `first`: lags[k] = the sum of reference(n) row(n + k). */
static void correlate(const survey *s, workshop *w, const double *row, size_t first, size_t count,
                      double *lags, size_t lags_stride) {
    size_t length = 2 * s->bins;
    un_level level = un_measure_level(row, s->opening->frames, s->isa);
    memset(w->sums, 0, count * length * sizeof(double));
    for (size_t p = 0; p < s->pieces; p++) {
        transform(s, w, row, level, p, s->size, w->spectrum);
        for (size_t r = 0; r < count; r++)
            add_product(w->sums + r * length, s->spectra[first + r] + p * length, w->spectrum,
                        s->bins);
    }
    for (size_t r = 0; r < count; r++) {
        un_fft_inverse_f64(&w->fft, w->sums + r * length, w->sums + r * length + s->bins,
                           w->signal);
        memcpy(lags + r * lags_stride, w->signal, s->longest * sizeof *lags);
    }
}

static un_status study_reference(void *context, size_t r, uint32_t worker, un_error *err) {
    survey *s = context;
    workshop *w = un_workshop(&s->workshops, worker);
    if (!w) return UN_OUT_OF_MEMORY(err);
    const double *row = s->opening->references[r];
    un_level level = un_measure_level(row, s->opening->frames, s->isa);
    for (size_t p = 0; p < s->pieces; p++)
        transform(s, w, row, level, p, s->piece, s->spectra[r] + p * 2 * s->bins);
    correlate(s, w, row, r, 1, s->own[r], 0);
    s->own[r][0] *= 1 + 1e-9; /* A pure tone must not make the system singular. */
    return UN_OK;
}

static un_taps_needed best_length(const survey *s, const double *explained) {
    un_taps_needed best = {0};
    double least = INFINITY;
    for (size_t taps = un_min(FEWEST_TAPS, s->longest); taps <= s->longest; taps *= 2) {
        double left = fmax(1 - explained[taps - 1], 1e-9);
        double cost = left * (1 + s->tap_cost * (double)taps / (double)s->opening->frames);
        if (cost < least) least = cost, best = (un_taps_needed){taps, left};
    }
    return best;
}

static void raise_need(un_taps_needed *need, un_taps_needed other) {
    *need = (un_taps_needed){un_max(need->taps, other.taps), fmin(need->left, other.left)};
}

static un_status study_group(void *context, size_t group, uint32_t worker, un_error *err) {
    survey *s = context;
    workshop *w = un_workshop(&s->workshops, worker);
    if (!w) return UN_OUT_OF_MEMORY(err);
    const un_opening *o = s->opening;
    size_t count = un_min(GROUP, o->target_count - group * GROUP), stride = GROUP * s->longest;
    for (size_t t = 0; t < count; t++)
        correlate(s, w, o->targets[group * GROUP + t], 0, o->reference_count,
                  w->cross + t * s->longest, stride);
    s->needs[group] = (un_taps_needed){1, 1};
    for (size_t r = 0; r < o->reference_count; r++) {
        un_toeplitz_explain(s->own[r], w->cross + r * stride, count, s->longest, w->explained,
                            w->work, s->isa);
        for (size_t t = 0; t < count; t++)
            raise_need(&s->needs[group], best_length(s, w->explained + t * s->longest));
    }
    return UN_OK;
}

static un_status run_survey(survey *s, un_pool *pool, const un_machine *machine,
                            un_taps_needed *need, un_error *err) {
    size_t references = s->opening->reference_count;
    size_t groups = un_divide_up(s->opening->target_count, GROUP);
    s->spectra = un_pool_rows(pool, references, s->pieces * 2 * s->bins);
    s->own = un_pool_rows(pool, references, s->longest);
    s->needs = un_pool_take(pool, groups, sizeof *s->needs);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_parallel(machine, references, study_reference, s, err));
    UN_TRY(un_parallel(machine, groups, study_group, s, err));
    *need = s->needs[0];
    for (size_t g = 1; g < groups; g++) raise_need(need, s->needs[g]);
    return UN_OK;
}

un_status un_classic_survey(const un_classic_run *run, size_t longest, un_taps_needed *need,
                            un_error *err) {
    survey s = {.opening = &run->preview,
                .isa = (un_isa)run->options.isa,
                .tap_cost =
                    run->method >= UN_CANCEL_RLS ? LEAST_SQUARES_TAP_COST : GRADIENT_TAP_COST,
                .longest = longest,
                .size = un_fft_size_at_least(un_max(4 * longest, LEAST_FFT))};
    s.bins = s.size / 2 + 1, s.piece = s.size - longest;
    s.pieces = un_divide_up(s.opening->frames, s.piece);
    s.workshops = (un_workshops){.lay_out = lay_out, .context = &s};
    un_pool pool = {0};
    un_status status = run_survey(&s, &pool, &run->feed->task->machine, need, err);
    un_workshops_free(&s.workshops);
    un_pool_free(&pool);
    return status;
}
