/* The normal equations R w = p, exactly, without an outer product for each sample.
 *
 * R[i][j] sums x(n - i) x(n - j) over the fitted samples n. Its first row is a correlation. Each
 * other entry is the one above and to the left of it, plus a term for each place where a run of
 * fitted samples starts, minus one for each place where a run ends. */
#include "adaptive/wiener.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"
#include "base/status.h"
#include "numeric/least_norm.h"

enum { BATCH = 512 }; /* Samples that are correlated together. */

struct un_wiener {
    un_object object;
    size_t taps, references, bias;
    /* The rows that are correlated with the taps: each reference, the primary, and with a bias the
     * constant 1. They hold a batch, with 0 for samples that are not fitted. */
    double *signals;
    double *sums; /* For each signal and reference, `taps` correlations, the oldest tap's first. */
    double *history; /* For each reference: `taps` samples, then the batch. */
    double *edge;
    size_t filled, held;
    bool fitting; /* Whether the last sample was fitted. */
    uint64_t samples;
    double primary_sum, primary_energy;
    un_least_norm system; /* Until it is solved, its matrix holds the terms of the runs' edges. */
};

static const un_option options_table[] = {
    UN_ISA_OPTION(un_wiener_options),
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_wiener_options, taps),
     .def = 64,
     .min = 1,
     .max = UN_WIENER_MOST_TAPS},
    {.name = "references",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_wiener_options, references),
     .def = 1,
     .min = 1,
     .max = 1024},
    {.name = "bias", .type = UN_OPT_FLAG, .offset = offsetof(un_wiener_options, bias)},
    {0},
};

static size_t signal_count(const un_wiener *w) { return w->references + 1 + w->bias; }
static size_t all_taps(const un_wiener *w) { return w->references * w->taps; }
static double *batch_of(const un_wiener *w, size_t r) {
    return w->history + r * (w->taps + BATCH) + w->taps;
}
static double *row_of(const un_wiener *w, size_t i) {
    return w->system.matrix + i * w->system.stride;
}
/* The sum of signal(n) times sample n - tap of reference r. */
static double correlation(const un_wiener *w, size_t signal, size_t r, size_t tap) {
    return w->sums[signal * all_taps(w) + (r + 1) * w->taps - 1 - tap];
}

static void *lay_out(un_arena *arena, const void *given) {
    const un_wiener_options *options = given;
    un_wiener *made = un_arena_take(arena, 1, sizeof *made);
    un_wiener w = {.taps = options->taps, .references = options->references, .bias = options->bias};
    w.signals = un_arena_take(arena, signal_count(&w) * BATCH, sizeof(double));
    w.sums = un_arena_take(arena, signal_count(&w) * all_taps(&w), sizeof(double));
    w.history = un_arena_take(arena, w.references * (w.taps + BATCH), sizeof(double));
    w.edge = un_arena_take(arena, all_taps(&w), sizeof(double));
    un_least_norm_init(&w.system, arena, all_taps(&w) + w.bias, (un_isa)options->isa);
    if (made) *made = w;
    return made;
}

static const un_object_class kind = {options_table, sizeof(un_wiener_options),
                                     offsetof(un_wiener_options, isa), lay_out, NULL};
UN_DEFINE_OBJECT(un_wiener, &kind)

void un_wiener_reset(un_wiener *w) {
    memset(w->sums, 0, signal_count(w) * all_taps(w) * sizeof(double));
    memset(w->history, 0, w->references * (w->taps + BATCH) * sizeof(double));
    memset(w->system.matrix, 0, w->system.size * w->system.stride * sizeof(double));
    w->filled = w->held = w->samples = 0;
    w->fitting = false;
    w->primary_sum = w->primary_energy = 0;
}

/* A run of fitted samples starts, or has ended, at the sample that comes next. */
static void mark_edge(un_wiener *w) {
    size_t size = all_taps(w);
    w->fitting = !w->fitting;
    for (size_t r = 0; r < w->references; r++)
        for (size_t tap = 1; tap < w->taps; tap++)
            w->edge[r * w->taps + tap] = *(batch_of(w, r) + w->filled - tap);
    for (size_t i = 0; i < size; i++)
        if (w->edge[i] != 0)
            w->system.vector->add_scaled(row_of(w, i) + i, w->fitting ? w->edge[i] : -w->edge[i],
                                         w->edge + i, size - i);
}

static void correlate_batch(un_wiener *w) {
    enum { FEW_TAPS = 32 }; /* Too few to fill the vectors: time does that instead. */
    const un_vector_kernels_f64 *vector = w->system.vector;
    size_t taps = w->taps, wide = taps / FEW_TAPS * FEW_TAPS;
    for (size_t r = 0; r < w->references; r++) {
        double *oldest = batch_of(w, r) + 1 - taps;
        for (size_t s = 0; s < signal_count(w); s++) {
            double *sums = w->sums + s * all_taps(w) + r * taps, *signal = w->signals + s * BATCH;
            vector->add_combination(sums, signal, w->filled, oldest, 1, wide);
            for (size_t i = wide; i < taps; i++)
                sums[i] += vector->dot(signal, oldest + i, w->filled);
        }
        memmove(oldest - 1, oldest - 1 + w->filled, taps * sizeof(double));
    }
    double moments[2];
    vector->moments(w->signals + w->references * BATCH, 0, w->filled, moments);
    w->primary_sum += moments[0], w->primary_energy += moments[1];
    w->filled = 0;
}

/* Samples that lie in the batch, with the primary in its row, pass one at a time. */
static void admit_around_gaps(un_wiener *w, size_t count) {
    for (size_t end = w->filled + count; w->filled < end; w->filled++) {
        double *signal = w->signals + w->filled, *primary = signal + w->references * BATCH;
        for (size_t r = 0; r < w->references; r++)
            if (!isfinite(batch_of(w, r)[w->filled]))
                batch_of(w, r)[w->filled] = 0, w->held = w->taps;
        if (w->fitting != (isfinite(*primary) && !w->held)) mark_edge(w);
        w->held -= w->held > 0;
        w->samples += w->fitting;
        for (size_t r = 0; r < w->references; r++)
            signal[r * BATCH] = w->fitting ? batch_of(w, r)[w->filled] : 0;
        if (!w->fitting) *primary = 0;
        if (w->bias) primary[BATCH] = w->fitting;
    }
}

static bool has_gap(const un_wiener *w, const double *x, size_t count) {
    return !isfinite(w->system.vector->dot(x, x, count));
}

static void admit(un_wiener *w, size_t count) {
    double *signal = w->signals + w->filled, *primary = signal + w->references * BATCH;
    bool is_plain = w->fitting && !has_gap(w, primary, count);
    for (size_t r = 0; is_plain && r < w->references; r++) {
        is_plain = !has_gap(w, batch_of(w, r) + w->filled, count);
        memcpy(signal + r * BATCH, batch_of(w, r) + w->filled, count * sizeof *signal);
    }
    if (is_plain) {
        for (size_t n = 0; w->bias && n < count; n++) primary[BATCH + n] = 1;
        w->filled += count, w->samples += count;
    } else {
        admit_around_gaps(w, count);
    }
    if (w->filled == BATCH) correlate_batch(w);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define DEFINE_ADD(name, real)                                                                     \
    void name(un_wiener *w, const real *primary, const real *const *references, size_t count) {    \
        uint64_t mode = un_flush_subnormals();                                                     \
        for (size_t at = 0, piece; at < count; at += piece) {                                      \
            piece = un_min(count - at, BATCH - w->filled);                                         \
            for (size_t r = 0; r <= w->references; r++) {                                          \
                bool is_primary = r == w->references;                                              \
                const real *from = (is_primary ? primary : references[r]) + at;                    \
                double *to = (is_primary ? w->signals + r * BATCH : batch_of(w, r)) + w->filled;   \
                for (size_t n = 0; n < piece; n++) to[n] = from[n];                                \
            }                                                                                      \
            admit(w, piece);                                                                       \
        }                                                                                          \
        un_restore_subnormals(mode);                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_ADD(un_wiener_add_f32, float)
DEFINE_ADD(un_wiener_add_f64, double)

static void complete_matrix(un_wiener *w) {
    size_t taps = w->taps, size = all_taps(w);
    for (size_t i = 0; i < size; i++) {
        size_t own = i / taps, tap = i % taps;
        double *row = row_of(w, i);
        if (tap == 0) {
            for (size_t j = i; j < size; j++) row[j] = correlation(w, own, j / taps, j % taps);
        } else {
            w->system.vector->add_scaled(row + i, 1, row_of(w, i - 1) + i - 1, size - i);
            for (size_t r = own + 1; r < w->references; r++)
                row[r * taps] = correlation(w, r, own, tap);
        }
        if (w->bias) row[size] = correlation(w, w->references + 1, own, tap);
    }
    if (w->bias) row_of(w, size)[size] = (double)w->samples;
}

static void set_scales(un_wiener *w) {
    for (size_t first = 0; first < w->system.size; first += w->taps) {
        size_t end = un_min(first + w->taps, w->system.size);
        double largest = 0;
        for (size_t i = first; i < end; i++) largest = fmax(largest, row_of(w, i)[i]);
        for (size_t i = first; i < end; i++) w->system.scale[i] = largest;
    }
}

static void set_right_side(const un_wiener *w, double *p) {
    for (size_t r = 0; r < w->references; r++)
        for (size_t tap = 0; tap < w->taps; tap++) *p++ = correlation(w, w->references, r, tap);
    if (w->bias) *p = w->primary_sum;
}

un_status un_wiener_solve_unless(const atomic_bool *stop, un_wiener *w, double *weights,
                                 un_wiener_fit *fit, un_error *err) {
    if (w->fitting) mark_edge(w);
    correlate_batch(w);
    complete_matrix(w);
    set_scales(w);
    double left = w->primary_energy, trace = 0;
    for (size_t i = 0; i < w->system.size; i++) trace += row_of(w, i)[i];
    set_right_side(w, weights);
    un_status status = isfinite(left + trace)
                           ? un_least_norm_solve(&w->system, weights, stop, err)
                           : UN_FAIL(err, UN_EDATA, "the samples are too large to be squared");
    double *p = w->system.matrix; /* It has served. */
    set_right_side(w, p);
    left -= w->system.vector->dot(weights, p, w->system.size);
    *fit = (un_wiener_fit){left > 0 ? left / (double)w->samples : 0, w->samples, w->system.rank};
    un_wiener_reset(w);
    return status;
}

un_status un_wiener_solve(un_wiener *w, double *weights, un_wiener_fit *fit, un_error *err) {
    uint64_t mode = un_flush_subnormals();
    un_status status = un_wiener_solve_unless(NULL, w, weights, fit, err);
    un_restore_subnormals(mode);
    return status;
}
