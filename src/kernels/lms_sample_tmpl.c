/* LMS and NLMS a sample at a time. Lane l of row m holds tap l rows + m, so the taps move on by
 * whole vectors: a vector load of a sample that was just stored alone would stall. */
#include "kernels/filter_form.h"

typedef struct {
    vec *weights, *taps; /* `rows` for each reference. */
    mask *live;          /* For each row, the lanes that are not padding. */
    size_t rows, length, references;
    bool normalised, bias;
    real offset, leakage;
} lms;

static size_t place_of(const lms *f, size_t index) {
    size_t r = index / f->length, tap = index % f->length;
    return (r * f->rows + tap % f->rows) * LANES + tap / f->rows;
}

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t rows = un_divide_up(plan->taps, LANES);
    lms *f = un_arena_take(arena, 1, sizeof *f);
    vec *weights = un_arena_take(arena, plan->references * rows, sizeof(vec));
    vec *taps = un_arena_take(arena, plan->references * rows, sizeof(vec));
    mask *live = un_arena_take(arena, rows, sizeof(mask));
    if (!f) return NULL;
    *f = (lms){.weights = weights,
               .taps = taps,
               .live = live,
               .rows = rows,
               .length = plan->taps,
               .references = plan->references,
               .normalised = plan->floor != UN_FLOOR_NONE,
               .bias = plan->bias,
               .leakage = (real)plan->leakage};
    for (size_t tap = 0; tap < plan->taps; tap++) ((real_bits *)live)[place_of(f, tap)] = -1;
    return f;
}

typedef struct {
    vec estimate, energy;
} sums;

/* Stores `incoming` in a row, adds it to the sums, and returns what the row held. */
UN_INLINE vec push_row(vec *row, mask live, vec weights, vec incoming, sums *sum) {
    vec outgoing = *row, x = *row = vkeep(live, incoming);
    sum->estimate = vmadd(weights, x, sum->estimate);
    sum->energy = vmadd(x, x, sum->energy);
    return outgoing;
}

UN_INLINE sums push_sample(const lms *f, size_t r, real newest, sums even) {
    size_t rows = f->rows, m = 1;
    vec *x = f->taps + r * rows;
    const vec *w = f->weights + r * rows;
    const mask *live = f->live;
    vec carried = push_row(x, live[0], w[0], vshift_in(x[rows - 1], newest), &even);
    if (rows == 1) return even;
    sums odd = {0};
    for (; m + 1 < rows; m += 2) {
        carried = push_row(x + m, live[m], w[m], carried, &odd);
        carried = push_row(x + m + 1, live[m + 1], w[m + 1], carried, &even);
    }
    if (m < rows) push_row(x + m, live[m], w[m], carried, &odd);
    return (sums){even.estimate + odd.estimate, even.energy + odd.energy};
}

UN_INLINE void learn(lms *f, real gain, real bias_power) {
    vec *w = f->weights;
    const vec *x = f->taps;
    size_t rows = f->references * f->rows;
    if (f->leakage > 0) {
        for (size_t m = 0; m < rows; m++) w[m] = vmsub(vsplat(f->leakage), w[m], w[m]);
        f->offset -= f->leakage * f->offset;
    }
    for (size_t m = 0; m < rows; m++) w[m] = vmadd(vsplat(gain), x[m], w[m]);
    if (f->bias) f->offset = madd(gain, bias_power, f->offset);
}

static void run(void *state, span *s, size_t from, size_t to) {
    lms *f = state;
    for (size_t t = from; t < to; t++) {
        sums sum = {0};
        for (size_t r = 0; r < f->references; r++) sum = push_sample(f, r, s->reference[r][t], sum);
        real step = s->step[t], primary = s->primary[t];
        if (f->normalised) {
            real divisor = NORMALISER(s, vsum(sum.energy) + s->bias_power, primary, , greater);
            step = divisor > LEAST_ENERGY ? step / divisor : 0;
        }
        real error = s->error[t] = (primary - f->offset) - vsum(sum.estimate);
        learn(f, step * error, s->bias_power);
    }
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    (void)s, (void)filled;
    const lms *f = state;
    size_t count = f->references * f->length;
    for (size_t i = 0; i < count; i++) weights[i] = ((const real *)f->weights)[place_of(f, i)];
    if (f->bias) weights[count] = f->offset;
}

static void set_weight(void *state, size_t index, real weight) {
    lms *f = state;
    if (index < f->references * f->length)
        ((real *)f->weights)[place_of(f, index)] = weight;
    else
        f->offset = weight;
}

const form UN_TABLE(un_lms_sample) = {lay_out, run, NULL, get_weights, set_weight};
