/* Affine projection: each step moves the weights toward fitting the last `order` samples.
 *
 *     (X'X + epsilon I) g = step (d - X'w),     w += X g
 *
 * Only the newest row of X'X and of X'w needs a pass over the taps: the rest of X'X is kept, and
 * X'w has moved by X'X g. Index 0 is the newest sample. */
#include <string.h>

#include "kernels/filter_form.h"

/* Unless epsilon is given, this share of x.x keeps X'X invertible on a tone or a constant. */
static const real LEAST_RIDGE = (real)0.01;

enum { GROUP = 4 }; /* Products that one pass over the taps gathers. */

typedef struct {
    real primary, estimate;
    bool teaches;
} past_sample;

typedef struct {
    mask live;    /* The taps in the first row. */
    vec *weights; /* `rows` for each reference, from the oldest tap, with zeros in front. */
    real *gram;   /* X'X without the bias, order by order: gram[i][k] = x(t - i).x(t - i - k) */
    real *factor, *gain;
    past_sample *past;
    size_t taps, rows, references, order, stride;
    bool bias, follows_levels;
    real offset, leakage;
} apa;

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t order = plan->order, rows = un_divide_up(plan->taps, LANES);
    size_t stride = un_round_up(order, GROUP);
    apa *f = un_arena_take(arena, 1, sizeof *f);
    vec *weights = un_arena_take(arena, plan->references * rows, sizeof(vec));
    real *gram = un_arena_take(arena, order * stride, sizeof(real));
    real *factor = un_arena_take(arena, order * stride, sizeof(real));
    real *gain = un_arena_take(arena, stride, sizeof(real));
    past_sample *past = un_arena_take(arena, order, sizeof *past);
    if (!f) return NULL;
    size_t padding = rows * LANES - plan->taps;
    *f = (apa){.weights = weights,
               .live = vlanes() >= (real)padding,
               .gram = gram,
               .factor = factor,
               .gain = gain,
               .past = past,
               .taps = plan->taps,
               .rows = rows,
               .references = plan->references,
               .order = order,
               .stride = stride,
               .bias = plan->bias,
               .follows_levels = un_plan_follows_levels(plan),
               .leakage = (real)plan->leakage};
    return f;
}

UN_INLINE const real *oldest_tap(const apa *f, const span *s, size_t r, size_t t) {
    return s->reference[r] + t + 1 - f->rows * LANES;
}

/* Sets the newest row of X'X from lag `first` on, and returns w.x(t). */
UN_INLINE real correlate(apa *f, const span *s, size_t t, size_t first) {
    vec estimate = {0}, lag[GROUP] = {0};
    for (size_t r = 0; r < f->references; r++) {
        const real *x = oldest_tap(f, s, r, t);
        const vec *w = f->weights + r * f->rows;
        mask live = f->live;
        for (size_t m = 0; m < f->rows; m++, x += LANES, live = ~(mask){0}) {
            vec newest = vkeep(live, vload(x));
            estimate = vmadd(w[m], newest, estimate);
            UNROLL for (int k = 0; k < GROUP; k++) {
                lag[k] = vmadd(newest, vload(x - first - k), lag[k]);
            }
        }
    }
    UNROLL for (int k = 0; k < GROUP; k++) f->gram[first + k] = vsum(lag[k]);
    return vsum(estimate);
}

UN_INLINE void admit(apa *f, const span *s, size_t t) {
    for (size_t i = f->order - 1; i > 0; i--) {
        f->past[i] = f->past[i - 1];
        for (size_t k = 0; k < f->stride; k += GROUP) {
            real *row = f->gram + i * f->stride + k;
            UNROLL for (int g = 0; g < GROUP; g++) row[g] = (row - f->stride)[g];
        }
    }
    f->past[0] = (past_sample){s->primary[t], correlate(f, s, t, 0) + f->offset, s->step[t] > 0};
    for (size_t first = GROUP; first < f->order; first += GROUP) correlate(f, s, t, first);
}

/* x(t - i).x(t - j), with the bias, for j <= i. */
UN_INLINE real product(const apa *f, const span *s, size_t i, size_t j) {
    return f->gram[j * f->stride + i - j] + s->bias_power;
}

UN_INLINE real ridge_of(const apa *f, const span *s, real primary) {
    if (!f->follows_levels) return s->epsilon;
    real energy = product(f, s, 0, 0);
    return greater(NORMALISER(s, energy, primary, , greater) - energy, LEAST_RIDGE * energy);
}

/* By L D L', with 1 / D on the factor's diagonal and L D above it. A sample that is a gap, or that
 * adds nothing to the newer ones, gets no gain. */
UN_INLINE void solve(apa *f, const span *s, size_t order, real step, real ridge) {
    const real dependent = BY_PRECISION(1e-6F, 1e-14);
    real *factor = f->factor, *gain = f->gain;
    size_t stride = f->stride;
    for (size_t i = 0; i < order; i++) {
        real whole = product(f, s, i, i) + ridge, pivot = whole;
        real wanted = step * (f->past[i].primary - f->past[i].estimate);
        for (size_t j = 0; j < i; j++) {
            real scaled = product(f, s, i, j);
            for (size_t k = 0; k < j; k++)
                scaled = madd(-factor[j * stride + k], factor[k * stride + i], scaled);
            real entry = factor[i * stride + j] = scaled * factor[j * stride + j];
            factor[j * stride + i] = scaled;
            pivot = madd(-entry, scaled, pivot);
            wanted = madd(-entry, gain[j], wanted);
        }
        bool counts = f->past[i].teaches && pivot > dependent * whole + LEAST_ENERGY;
        factor[i * stride + i] = counts ? 1 / pivot : 0;
        gain[i] = wanted;
    }
    for (size_t i = order; i--;) {
        real solved = gain[i] * factor[i * stride + i];
        for (size_t j = order - 1; j > i; j--)
            solved = madd(-factor[j * stride + i], gain[j], solved);
        gain[i] = solved;
    }
}

UN_INLINE void move_weights(apa *f, const span *s, size_t t, size_t order) {
    const real *gain = f->gain;
    vec leakage = vsplat(f->leakage);
    for (size_t r = 0; r < f->references; r++) {
        const real *x = oldest_tap(f, s, r, t);
        vec *w = f->weights + r * f->rows;
        for (size_t m = 0; m < f->rows; m++, x += LANES) {
            vec row = vmsub(leakage, w[m], w[m]);
            for (size_t k = order; k--;) row = vmadd(vsplat(gain[k]), vload(x - k), row);
            w[m] = row;
        }
        w[0] = vkeep(f->live, w[0]);
    }
    f->offset -= f->leakage * f->offset;
    for (size_t k = 0; k < order; k++) f->offset = madd(gain[k], s->bias_power, f->offset);
}

UN_INLINE void move_estimates(apa *f, const span *s, size_t order) {
    for (size_t i = 0; i + 1 < order; i++) {
        real estimate = f->past[i].estimate - f->leakage * f->past[i].estimate;
        for (size_t k = order; k--;)
            estimate = madd(f->gain[k], product(f, s, un_max(i, k), un_min(i, k)), estimate);
        f->past[i].estimate = estimate;
    }
}

UN_INLINE void run_order(apa *f, span *s, size_t from, size_t to, size_t order) {
    for (size_t t = from; t < to; t++) {
        admit(f, s, t);
        s->error[t] = s->primary[t] - f->past[0].estimate;
        solve(f, s, order, s->step[t], ridge_of(f, s, s->primary[t]));
        move_weights(f, s, t, order);
        move_estimates(f, s, order);
    }
}

/* With the order known and its own copy of them, the compiler keeps the small matrices in
 * registers. */
UN_INLINE void run_small_order(apa *f, span *s, size_t from, size_t to, size_t order) {
    real gram[GROUP * GROUP], factor[GROUP * GROUP], gain[GROUP];
    past_sample past[GROUP];
    memcpy(gram, f->gram, order * GROUP * sizeof *gram),
        memcpy(past, f->past, order * sizeof *past);
    apa own = *f;
    own.gram = gram, own.factor = factor, own.gain = gain, own.past = past;
    own.order = order, own.stride = GROUP;
    run_order(&own, s, from, to, order);
    memcpy(f->gram, gram, order * GROUP * sizeof *gram),
        memcpy(f->past, past, order * sizeof *past);
    f->offset = own.offset;
}

static void run(void *state, span *s, size_t from, size_t to) {
    apa *f = state;
    switch (f->order) {
    case 2: run_small_order(f, s, from, to, 2); break;
    case 4: run_small_order(f, s, from, to, 4); break;
    default: run_order(f, s, from, to, f->order);
    }
}

static real *weight_at(apa *f, size_t index) {
    size_t r = index / f->taps;
    if (r == f->references) return &f->offset;
    return (real *)(f->weights + (r + 1) * f->rows) - 1 - index % f->taps;
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    (void)s, (void)filled;
    apa *f = state;
    for (size_t i = 0; i < f->references * f->taps + f->bias; i++) weights[i] = *weight_at(f, i);
}

static void set_weight(void *state, size_t index, real weight) {
    apa *f = state;
    *weight_at(f, index) = weight;
    for (size_t i = 0; i < f->order; i++) f->past[i] = (past_sample){0};
}

const form UN_TABLE(un_apa) = {lay_out, run, NULL, get_weights, set_weight};
