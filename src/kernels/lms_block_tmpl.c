/* LMS and NLMS, exact to the sample, with two passes over the weights for each block of samples
 * (after Benesty and Duhamel). With w as it stood before the block and s the normalised step:
 *
 *     e(j) = d(j) - w.x(j) - the sum over i < j of g(i) x(i).x(j),     g(j) = s(j) e(j)
 *     w += the sum of g(j) x(j)
 *
 * An unfinished block gives its errors at once and leaves the weights alone; it is run again when
 * more samples come. No error reads a later sample, so chunking changes no bit.
 *
 * Leakage by a factor a is the same recursion on d(j) / a^j, e(j) / a^j and s / a, after which the
 * weights shrink by a^BLOCK. */
#include "kernels/lms_passes.h"

typedef enum {
    FEW,   /* Short, with fewer taps than a block has samples. */
    SHORT, /* See lms_passes.h for these two. */
    LONG
} shape;

enum { MOST_SHORT_TAPS = 3 * LANES };

/* All of a block that does not depend on the weights. */
typedef struct {
    strip lags[BLOCK], step;
} prepared;

typedef struct {
    prepared blocks[2];
    block_window window;
    strip gains;         /* Of the unfinished block. */
    strip growth, decay; /* a^-j and a^j */
    vec *weights;        /* `rows` for each reference. */
    mask *live;
    vec *lines; /* LONG: `line_length` for each reference, of which `rows` lie before this. */
    ptrdiff_t taps, rows, full_rows, line_length, travelled;
    size_t references;
    shape shape;
    bool normalised, bias, is_fixed;
    real offset;
    real step_scale, loss; /* 1 / a and 1 - a^BLOCK */
} lms;

static real *weight_at(const lms *f, size_t r, ptrdiff_t tap) {
    real *first = (real *)(f->weights + r * f->rows);
    if (f->shape == LONG) return first + tap % f->rows * LANES + tap / f->rows;
    return first + f->rows * LANES - 1 - tap;
}

static void set_leakage(lms *f, double leakage) {
    double lost = 0;
    for (int j = 0; j < BLOCK; j++) {
        f->decay.at[j] = (real)(1 - lost), f->growth.at[j] = (real)(1 / (1 - lost));
        lost += leakage * (1 - lost);
    }
    f->step_scale = (real)(1 / (1 - leakage));
    f->loss = (real)lost;
}

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t taps = plan->taps, rows = un_divide_up(taps, LANES);
    shape kind = taps < BLOCK ? FEW : taps <= MOST_SHORT_TAPS ? SHORT : LONG;
    size_t line_length = kind == LONG ? rows + un_round_up(rows, SPAN) : 0;
    size_t window_length = kind == FEW ? 0 : taps / BLOCK - 1;
    lms *f = un_arena_take(arena, 1, sizeof *f);
    vec *weights = un_arena_take(arena, plan->references * rows, sizeof(vec));
    vec *lines = un_arena_take(arena, plan->references * line_length, sizeof(vec));
    mask *live = un_arena_take(arena, rows, sizeof(mask));
    strip *slots = un_arena_take(arena, window_length + 1, sizeof(strip));
    if (!f) return NULL;

    f->taps = (ptrdiff_t)taps, f->rows = (ptrdiff_t)rows, f->references = plan->references;
    f->full_rows = f->taps - (LANES - 1) * f->rows;
    f->shape = kind, f->normalised = plan->floor != UN_FLOOR_NONE, f->bias = plan->bias;
    f->is_fixed = plan->step == 0 && plan->leakage == 0;
    f->weights = weights, f->live = live;
    f->lines = kind == LONG ? lines + rows : NULL, f->line_length = (ptrdiff_t)line_length;
    f->window.slots = slots, f->window.length = window_length;
    for (ptrdiff_t tap = 0; tap < f->taps; tap++)
        ((real_bits *)live)[weight_at(f, 0, tap) - (real *)weights] = -1;
    set_leakage(f, plan->leakage);
    return f;
}

UN_INLINE vec *line_at(const lms *f, size_t r, ptrdiff_t t) {
    return f->lines + (ptrdiff_t)r * f->line_length + f->travelled + t;
}

UN_INLINE void extend_lines(const lms *f, const span *s, size_t references, ptrdiff_t t) {
    for (size_t r = 0; r < references; r++) {
        vec *line = line_at(f, r, t), *earlier = line - f->rows;
        const real *x = s->reference[r] + t;
        UNROLL for (int j = 0; j < BLOCK; j++) line[j] = vshift_in(earlier[j], x[j]);
    }
}

UN_INLINE void correlate(lms *f, shape kind, size_t references, const span *s, ptrdiff_t t,
                         bool complete, prepared *b) {
    if (kind == LONG) extend_lines(f, s, references, t);
    if (kind == FEW) {
        lags_directly(s, references, f->taps, t, b->lags);
    } else {
        strip added = lags_by_window(s, references, f->taps, t, &f->window, b->lags);
        if (complete) window_push(&f->window, added);
    }
}

UN_INLINE void normalise(const lms *f, shape kind, const span *s, ptrdiff_t t, prepared *b) {
    EACH_PART {
        vec step = part_at(s->step + t, p) * f->step_scale;
        if (f->normalised) {
            vec energy = kind == FEW ? b->lags[0].part[p] : energies_of(b->lags, p);
            step = vnormalise(s, step, energy, part_at(s->primary + t, p));
        }
        b->step.part[p] = step;
        UNROLL for (int k = 1; k < BLOCK; k++) {
            if (kind == FEW) b->lags[k].part[p] *= step;
        }
    }
}

/* rest.at[j] = d(j) - w.x(j) */
UN_INLINE void filter(const lms *f, shape kind, size_t references, const span *s, ptrdiff_t t,
                      strip *rest) {
    EACH_PART rest->part[p] = part_at(s->primary + t, p) * f->growth.part[p] - f->offset;
    vec sum[BLOCK] = {0};
    for (size_t r = 0; r < references; r++) {
        const vec *w = f->weights + r * f->rows;
        if (kind == LONG)
            filter_long(w, f->rows, line_at(f, r, t), sum);
        else
            filter_short((const real *)(w + f->rows), f->taps, s->reference[r] + t,
                         kind == FEW ? 1 : QUAD, rest);
    }
    EACH_PART {
        if (kind == LONG) rest->part[p] -= vsum_each(sum + p * LANES);
    }
}

/* Each error waits for the ones before it. Where the step is multiplied in beforehand, the wait is
 * a single multiply-add. */
UN_INLINE void solve(shape kind, const prepared *b, const strip *rest, real *error,
                     real gain[BLOCK]) {
    enum { NEAR = 2 };
    real e[BLOCK];
    UNROLL for (int j = 0; j < BLOCK; j++) {
        e[j] = rest->at[j];
        UNROLL for (int i = 0; i < BLOCK; i++) {
            if (i >= j) continue;
            real lag = kind == FEW ? b->lags[j - i].at[i] : b->lags[j].at[BLOCK - 1 - j + i];
            if (kind == FEW)
                e[j] = madd(-e[i], lag, e[j]);
            else if (j - i <= NEAR)
                e[j] = madd(-e[i], b->step.at[i] * lag, e[j]);
            else
                e[j] = madd(-gain[i], lag, e[j]);
        }
        error[j] = e[j];
        gain[j] = b->step.at[j] * e[j];
    }
}

static void leak(lms *f) {
    for (size_t m = 0; m < f->references * f->rows; m++)
        f->weights[m] = vmsub(vsplat(f->loss), f->weights[m], f->weights[m]);
    f->offset -= f->loss * f->offset;
}

UN_INLINE void update(lms *f, shape kind, size_t references, const span *s, ptrdiff_t t,
                      const real gain[BLOCK]) {
    vec spread[BLOCK];
    UNROLL for (int j = 0; j < BLOCK; j++) spread[j] = vsplat(gain[j]);
    if (f->bias) {
        real sum = gain[0];
        UNROLL for (int j = 1; j < BLOCK; j++) sum += gain[j];
        f->offset = madd(s->bias_power, sum, f->offset);
    }
    for (size_t r = 0; r < references; r++) {
        vec *w = f->weights + r * f->rows;
        if (kind == LONG)
            update_long(w, f->rows, f->full_rows, f->live, line_at(f, r, t), spread);
        else
            update_short(w, f->rows, f->live[0], s->reference[r] + t, spread);
    }
    if (f->loss > 0) leak(f);
}

UN_INLINE void run_blocks(lms *f, shape kind, size_t references, span *s, ptrdiff_t from,
                          ptrdiff_t to) {
    prepared *now = &f->blocks[0], *next = &f->blocks[1];
    ptrdiff_t first = from / BLOCK * BLOCK;
    correlate(f, kind, references, s, first, first + BLOCK <= to, now);
    for (ptrdiff_t t = first; t < to; t += BLOCK) {
        strip rest;
        real gain[BLOCK];
        /* In this order, work on the reference alone fills the waits for the weights. */
        normalise(f, kind, s, t, now);
        filter(f, kind, references, s, t, &rest);
        if (t + BLOCK < to) correlate(f, kind, references, s, t + BLOCK, t + 2 * BLOCK <= to, next);
        solve(kind, now, &rest, s->error + t, gain);
        if (t + BLOCK <= to)
            update(f, kind, references, s, t, gain);
        else
            UNROLL for (int j = 0; j < BLOCK; j++) f->gains.at[j] = gain[j];
        prepared *done = now;
        now = next, next = done;
    }
}

/* Weights that never move need only the first pass. */
UN_INLINE void apply_blocks(const lms *f, shape kind, span *s, ptrdiff_t from, ptrdiff_t to) {
    for (ptrdiff_t t = from / BLOCK * BLOCK; t < to; t += BLOCK) {
        strip rest;
        if (kind == LONG) extend_lines(f, s, f->references, t);
        filter(f, kind, f->references, s, t, &rest);
        EACH_PART vstore(s->error + t + p * LANES, rest.part[p]);
    }
}

/* This way round, a sample that the weights leave alone comes back to the bit. */
static void undo_growth(const lms *f, span *s, size_t from, size_t to) {
    for (size_t t = from / BLOCK * BLOCK; t < to; t += BLOCK) {
        EACH_PART {
            vec primary = part_at(s->primary + t, p);
            vec estimate = primary * f->growth.part[p] - part_at(s->error + t, p);
            vstore(s->error + t + p * LANES, primary - estimate * f->decay.part[p]);
        }
    }
}

static void run(void *state, span *s, size_t from, size_t to) {
    lms *f = state;
    if (f->is_fixed)
        apply_blocks(f, f->shape, s, from, to);
    else if (f->shape == FEW)
        f->references == 1 ? run_blocks(f, FEW, 1, s, from, to)
                           : run_blocks(f, FEW, f->references, s, from, to);
    else if (f->shape == SHORT)
        f->references == 1 ? run_blocks(f, SHORT, 1, s, from, to)
                           : run_blocks(f, SHORT, f->references, s, from, to);
    else
        f->references == 1 ? run_blocks(f, LONG, 1, s, from, to)
                           : run_blocks(f, LONG, f->references, s, from, to);
    if (f->loss > 0) undo_growth(f, s, from, to);
}

static void end_span(void *state, span *s) {
    (void)s;
    lms *f = state;
    if (f->shape != LONG) return;
    f->travelled += SPAN;
    if (f->travelled + f->rows < f->line_length) return;
    for (size_t r = 0; r < f->references; r++) {
        vec *newest = line_at(f, r, 0), *first = newest - f->travelled;
        for (ptrdiff_t t = -f->rows; t < 0; t++) first[t] = newest[t];
    }
    f->travelled = 0;
}

/* Adds what the unfinished block has learnt. */
static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    const lms *f = state;
    ptrdiff_t pending = (ptrdiff_t)(filled % BLOCK), t = (ptrdiff_t)filled - pending;
    for (size_t r = 0; r < f->references; r++) {
        for (ptrdiff_t tap = 0; tap < f->taps; tap++) {
            real weight = *weight_at(f, r, tap);
            for (ptrdiff_t j = 0; j < pending; j++)
                weight = madd(f->gains.at[j], s->reference[r][t + j - tap], weight);
            *weights++ = weight * f->decay.at[pending];
        }
    }
    real offset = f->offset;
    for (ptrdiff_t j = 0; j < pending; j++) offset = madd(f->gains.at[j], s->bias_power, offset);
    if (f->bias) *weights = offset * f->decay.at[pending];
}

static void set_weight(void *state, size_t index, real weight) {
    lms *f = state;
    size_t r = index / (size_t)f->taps;
    *(r < f->references ? weight_at(f, r, (ptrdiff_t)index % f->taps) : &f->offset) = weight;
}

const form UN_TABLE(un_lms_block) = {lay_out, run, end_span, get_weights, set_weight};
