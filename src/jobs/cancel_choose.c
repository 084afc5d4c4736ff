/* The settings of a textbook filter that the user left out. Fixed filters of growing length are
 * fitted to the opening, and the length is taken at which more taps stop paying for themselves. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"
#include "kernels/vector.h"
#include "numeric/fft.h"
#include "numeric/level.h"
#include "numeric/toeplitz.h"

enum {
    FEWEST_TAPS = 4,
    BLIND_TAPS = 64, /* With no data to go by. */
    MOST_TAPS = 2048,
    MOST_LATTICE_TAPS = 1024,
    MOST_MATRIX_TAPS = 256,
    FRAMES_PER_TAP = 16
};
/* Each tap adds about this many samples' worth of error while it is being learnt. */
static const double GRADIENT_TAP_COST = 8, LEAST_SQUARES_TAP_COST = 2.5;
static const double LEAST_STEP = 0.01, MOST_STEP = 0.5, EARLY_SHARE = 0.04;

typedef struct {
    size_t frames, longest;
    double tap_cost;
    un_isa isa;
    un_fft fft;
    size_t size, bins;
    double *signal;              /* `size` samples. */
    double *reference, *product; /* Spectra: the real parts, then the imaginary. */
    double *own, *cross, *weights, *work;
} survey;

typedef struct {
    size_t taps;
    double left; /* The share of the primary's power that they leave. */
} choice;

/* At unit energy, and followed by enough zeros that no lag wraps round. */
static void transform(survey *s, const double *from, double *spectrum) {
    un_level level = un_measure_level(from, s->frames, s->isa);
    double gain = level.deviation > 0 ? 1 / (level.deviation * sqrt((double)s->frames)) : 0;
    for (size_t n = 0; n < s->frames; n++)
        s->signal[n] = isfinite(from[n]) ? (from[n] - level.mean) * gain : 0;
    memset(s->signal + s->frames, 0, (s->size - s->frames) * sizeof *s->signal);
    un_fft_forward_f64(&s->fft, s->signal, spectrum, spectrum + s->bins);
}

/* sums[k] = the sum of reference(n) later(n + k) */
static void correlate(survey *s, const double *later, double *sums) {
    const double *a = s->reference, *b = later;
    for (size_t re = 0, im = s->bins; re < s->bins; re++, im++) {
        s->product[re] = a[re] * b[re] + a[im] * b[im];
        s->product[im] = a[re] * b[im] - a[im] * b[re];
    }
    un_fft_inverse_f64(&s->fft, s->product, s->product + s->bins, s->signal);
    memcpy(sums, s->signal, s->longest * sizeof *sums);
}

static choice best_length(const survey *s) {
    choice best = {0};
    double least = INFINITY;
    for (size_t taps = un_min(FEWEST_TAPS, s->longest); taps <= s->longest; taps *= 2) {
        un_toeplitz_solve(s->own, s->cross, taps, s->weights, s->work, s->isa);
        double left = fmax(1 - un_vector_f64(s->isa)->dot(s->weights, s->cross, taps), 1e-9);
        double cost = left * (1 + s->tap_cost * (double)taps / (double)s->frames);
        if (cost < least) least = cost, best = (choice){taps, left};
    }
    return best;
}

/* The longest filter that any pair needs, and what all references together leave of a target. */
static un_status survey_opening(const un_classic_run *run, size_t longest, choice *chosen,
                                un_error *err) {
    const un_opening *opening = &run->opening;
    un_pool pool = {0};
    survey s = {.frames = opening->frames, .longest = longest, .isa = (un_isa)run->options.isa};
    s.tap_cost = run->method >= UN_CANCEL_RLS ? LEAST_SQUARES_TAP_COST : GRADIENT_TAP_COST;
    s.size = un_fft_size_at_least(s.frames + longest), s.bins = s.size / 2 + 1;
    s.fft = un_pool_fft_f64(&pool, s.size, s.isa);
    double **targets = un_pool_rows(&pool, opening->target_count, 2 * s.bins);
    s.signal = un_pool_take(&pool, s.size, sizeof(double));
    s.reference = un_pool_take(&pool, 2 * s.bins, sizeof(double));
    s.product = un_pool_take(&pool, 2 * s.bins, sizeof(double));
    s.own = un_pool_take(&pool, longest, sizeof(double));
    s.cross = un_pool_take(&pool, longest, sizeof(double));
    s.weights = un_pool_take(&pool, longest, sizeof(double));
    s.work = un_pool_take(&pool, 3 * longest, sizeof(double));
    un_status status = pool.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
    for (uint32_t t = 0; status == UN_OK && t < opening->target_count; t++)
        transform(&s, opening->targets[t], targets[t]);
    *chosen = (choice){1, 1};
    for (uint32_t r = 0; status == UN_OK && r < opening->reference_count; r++) {
        status = un_check_stop(&run->feed->task->machine, err);
        transform(&s, opening->references[r], s.reference);
        correlate(&s, s.reference, s.own);
        s.own[0] *= 1 + 1e-9; /* A pure tone must not make the system singular. */
        for (uint32_t t = 0; t < opening->target_count; t++) {
            correlate(&s, targets[t], s.cross);
            choice pair = best_length(&s);
            *chosen = (choice){un_max(chosen->taps, pair.taps), fmin(chosen->left, pair.left)};
        }
    }
    un_pool_free(&pool);
    return status;
}

/* The longest that keeps the run quick: a power of two. */
static size_t longest_sensible(const un_classic_run *run) {
    const un_filter_options *o = &run->options;
    size_t most = MOST_TAPS, longest = 1;
    if (run->method == UN_CANCEL_RLS) {
        bool matrix = o->references > 1 || o->bias || o->exact_weights || o->random_start;
        most = matrix ? MOST_MATRIX_TAPS : MOST_LATTICE_TAPS;
    }
    size_t frames = run->opening.frames;
    most = un_min(most, frames ? frames / FRAMES_PER_TAP : SIZE_MAX) / o->references;
    while (2 * longest <= most) longest *= 2;
    return longest;
}

/* A step leaves step / 2 of the wanted signal as error, and lets the noise through for some
 * 4 taps / step samples. This balances the two over the recording, and hurries no more than it
 * takes to settle early in it. */
static double balanced_step(const un_classic_run *run, double left) {
    int64_t length = run->feed->primary->layout.frames;
    double frames = (double)(length > 0 ? (size_t)length : run->opening.frames);
    double learning = 4 * (double)un_classic_weight_count(run) / frames;
    double step = fmin(sqrt(learning * fmax(1 - left, 0) / left), learning / EARLY_SHARE);
    if (run->method == UN_CANCEL_APA) step /= run->options.order;
    double rounding = pow(10, ceil(log10(fmax(step, LEAST_STEP))) - 2);
    return un_clamp(round(step / rounding) * rounding, LEAST_STEP, MOST_STEP);
}

/* Squares must fit a float, and an offset must leave it enough digits for the rest. */
static bool rows_suit_float(double *const *rows, uint32_t count, size_t frames, un_isa isa) {
    for (uint32_t r = 0; r < count; r++) {
        un_level level = un_measure_level(rows[r], frames, isa);
        if (level.deviation == 0 && level.mean == 0) continue;
        if (level.deviation < 1e-9 || level.deviation > 1e9) return false;
        if (fabs(level.mean) > 16 * level.deviation) return false;
    }
    return true;
}

/* The other methods solve equations whose rounding errors float would magnify. */
static bool float_is_enough(const un_classic_run *run) {
    const un_opening *o = &run->opening;
    const un_task *task = run->feed->task;
    if (run->method > UN_CANCEL_NLMS) return false;
    for (uint32_t i = 0; i < task->input_count; i++) {
        const un_layout *layout = &task->inputs[i]->layout;
        if (!(layout->is_float ? layout->bits == 32 : layout->is_audio && layout->bits <= 16))
            return false;
    }
    return rows_suit_float(o->targets, o->target_count, o->frames, task->machine.isa) &&
           rows_suit_float(o->references, o->reference_count, o->frames, task->machine.isa);
}

un_status un_classic_choose(un_classic_run *run, un_error *err) {
    un_filter_options *o = &run->options;
    o->bits = float_is_enough(run) ? 32 : 64;
    bool lacks_step =
        isnan(o->step) && (run->method == UN_CANCEL_NLMS || run->method == UN_CANCEL_APA);
    size_t longest = longest_sensible(run);
    if (run->opening.frames == 0 && o->taps == 0) o->taps = un_min(BLIND_TAPS, longest);
    if (run->opening.frames == 0 || (o->taps && !lacks_step)) return UN_OK;

    choice chosen;
    UN_TRY(survey_opening(run, o->taps ? un_min(o->taps, longest) : longest, &chosen, err));
    if (o->taps == 0) o->taps = (uint32_t)chosen.taps;
    if (lacks_step) o->step = balanced_step(run, chosen.left);
    return UN_OK;
}
