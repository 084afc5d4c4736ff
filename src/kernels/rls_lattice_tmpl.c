/* RLS on one reference, as an a priori lattice with error feedback. A stage takes (f, b, a, e), the
 * first one (x, x, 1, d), and _ marks the sample before:
 *
 *     f' = f - kf b_      b' = b_ - kb f      e' = e - h b      a' = a + b^2 / (lambda B_)
 *     F = lambda F_ + f^2 / a_        B = lambda B_ + b^2 / a        G = b / (a B)
 *     kf += G_ f'         kb += f b' / (a_ F)         h += G e'
 *
 * Lane l runs the stages from l rows on, and is l samples behind lane 0. That pipeline fills and
 * drains within each call, so there is no latency. */
#include "kernels/filter_form.h"

typedef struct {
    vec forward, backward, alpha, error;
} wave;

typedef struct {
    vec forward_energy, backward_energy, backward_inverse;
    vec forward_reflection, backward_reflection, ladder;
    vec backward, gamma, gain; /* b, 1 / a and G of the sample before. */
} stages;

typedef struct {
    stages *row;
    real *scratch; /* One for each tap. */
    size_t taps, rows;
    size_t zeros; /* Of the reference in a row, up to `taps`. */
    bool started, follows_levels;
    real lambda, floor;
} lattice;

#define STAGE(f, i, field) ((f)->row[(i) % (f)->rows].field[(i) / (f)->rows])

static void start(lattice *f, real energy) {
    const real most = 1 / LEAST_ENERGY;
    for (size_t m = 0; m < f->rows; m++)
        f->row[m] = (stages){.forward_energy = vsplat(energy), .gamma = vsplat(1)};
    for (size_t i = 0; i < f->rows * LANES; i++) {
        STAGE(f, i, backward_energy) = energy;
        STAGE(f, i, backward_inverse) = 1 / energy;
        energy = lesser(energy / f->lambda, most);
    }
    f->zeros = f->taps;
    f->started = true;
}

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t rows = un_divide_up(plan->taps, LANES);
    lattice *f = un_arena_take(arena, 1, sizeof *f);
    stages *row = un_arena_take(arena, rows, sizeof *row);
    real *scratch = un_arena_take(arena, plan->taps, sizeof *scratch);
    if (!f) return NULL;
    *f = (lattice){.row = row,
                   .scratch = scratch,
                   .taps = plan->taps,
                   .rows = rows,
                   .follows_levels = un_plan_follows_levels(plan),
                   .lambda = (real)plan->forgetting,
                   .floor = LEAST_ENERGY};
    if (!f->follows_levels) start(f, (real)plan->epsilon);
    return f;
}

typedef struct {
    vec lambda, growth, floor;
} constants;

/* One sample through one row. If `masked`, the lanes outside `active` keep their state. */
UN_INLINE wave advance(stages *s, wave in, constants c, bool masked, mask active) {
    wave out = {vmsub(s->forward_reflection, s->backward, in.forward),
                vmsub(s->backward_reflection, in.forward, s->backward),
                vmadd(in.backward * (s->backward_inverse * c.growth), in.backward, in.alpha),
                vmsub(s->ladder, in.backward, in.error)};
    vec gamma = 1 / in.alpha, forward = s->gamma * in.forward, backward = gamma * in.backward;
    vec forward_energy = vmadd(forward, in.forward, vmadd(c.lambda, s->forward_energy, c.floor));
    vec backward_energy =
        vmadd(backward, in.backward, vmadd(c.lambda, s->backward_energy, c.floor));
    vec inverse = 1 / backward_energy, gain = backward * inverse;
#define SET(field, value) s->field = masked ? vselect(active, value, s->field) : (value)
    SET(forward_reflection, vmadd(s->gain, out.forward, s->forward_reflection));
    SET(backward_reflection, vmadd(forward / forward_energy, out.backward, s->backward_reflection));
    SET(ladder, vmadd(gain, out.error, s->ladder));
    SET(forward_energy, forward_energy), SET(backward_energy, backward_energy);
    SET(backward_inverse, inverse), SET(backward, in.backward), SET(gamma, gamma), SET(gain, gain);
#undef SET
    return out;
}

/* Returns the errors that leave row `last`. */
UN_INLINE vec advance_rows(stages *row, size_t rows, size_t last, wave *w, constants c, bool masked,
                           mask active) {
    vec errors = {0};
    for (size_t m = 0; m < rows; m++) {
        *w = advance(row + m, *w, c, masked, active);
        if (m == last) errors = w->error;
    }
    return errors;
}

static void run_pipeline(lattice *f, const real *x, const real *primary, real *error,
                         size_t count) {
    size_t rows = f->rows, last_row = (f->taps - 1) % rows, last_lane = (f->taps - 1) / rows;
    constants c = {vsplat(f->lambda), vsplat(1 / f->lambda), vsplat(f->floor)};
    stages *row = f->row;
    wave w = {.alpha = vsplat(1)};
    for (size_t k = 0; count && k < count + last_lane; k++) {
        real newest = k < count ? x[k] : 0, wanted = k < count ? primary[k] : 0;
        w = (wave){vshift_in(w.forward, newest), vshift_in(w.backward, newest),
                   vshift_in(w.alpha, 1), vshift_in(w.error, wanted)};
        vec errors;
        if (k >= last_lane && k < count) {
            errors = advance_rows(row, rows, last_row, &w, c, false, (mask){0});
        } else {
            mask active = (vlanes() <= (real)k) & (vlanes() > (real)k - (real)count);
            errors = advance_rows(row, rows, last_row, &w, c, true, active);
        }
        if (k >= last_lane) error[k - last_lane] = errors[last_lane];
    }
}

/* The output for input x with the coefficients as they stand. `delayed` holds each stage's last
 * backward error, and takes the new one. */
static real pass_through(const lattice *f, real x, real *delayed) {
    real forward = x, backward = x, estimate = 0;
    for (size_t lane = 0, i = 0; i < f->taps; lane++) {
        for (const stages *s = f->row; s < f->row + f->rows && i < f->taps; s++, i++) {
            real before = delayed[i];
            delayed[i] = backward;
            estimate = madd(s->ladder[lane], backward, estimate);
            backward = madd(-s->backward_reflection[lane], forward, before);
            forward = madd(-s->forward_reflection[lane], before, forward);
        }
    }
    return estimate;
}

/* The lattice cannot skip a sample, so it is told that its own estimate was right. */
static void run_without_teaching(lattice *f, span *s, size_t t) {
    for (size_t i = 0; i < f->taps; i++) f->scratch[i] = STAGE(f, i, backward);
    real estimate = pass_through(f, s->reference[0][t], f->scratch), nothing;
    run_pipeline(f, s->reference[0] + t, &estimate, &nothing, 1);
    s->error[t] = s->primary[t] - estimate;
}

/* Taps that hold only zeros teach nothing, and forgetting through a long silence would overflow. */
static void run(void *state, span *s, size_t from, size_t to) {
    lattice *f = state;
    const real *x = s->reference[0];
    size_t waiting = from, zeros = f->zeros;
    for (size_t t = from; t < to; t++) {
        zeros = x[t] != 0 ? 0 : zeros + (zeros < f->taps);
        bool idle = zeros == f->taps || !f->started;
        if (!idle && s->step[t] > 0) continue;
        if (waiting < t)
            run_pipeline(f, x + waiting, s->primary + waiting, s->error + waiting, t - waiting);
        waiting = t + 1;
        if (idle)
            s->error[t] = s->primary[t];
        else
            run_without_teaching(f, s, t);
    }
    run_pipeline(f, x + waiting, s->primary + waiting, s->error + waiting, to - waiting);
    f->zeros = zeros;
}

/* Whatever overflows in one stage reaches the last one. */
static bool is_sound(const lattice *f) { return isfinite(STAGE(f, f->taps - 1, ladder)); }

/* The first span with a signal gives the level to start from, and is then learnt from too. */
static void end_span(void *state, span *s) {
    lattice *f = state;
    if (!f->follows_levels || s->level->usual == 0) return;
    f->floor = greater(level_rls_floor(s->level), LEAST_ENERGY);
    if (f->started ? is_sound(f) : count_teaching(s) == 0) return;
    start(f, level_rls_start(s->level));
    run(f, s, 0, SPAN);
}

/* The impulse response. It differs from the least-squares weights as far as the coefficients have
 * moved during the last `taps` samples. */
static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    (void)s, (void)filled;
    lattice *f = state;
    for (size_t i = 0; i < f->taps; i++) f->scratch[i] = 0;
    for (size_t i = 0; i < f->taps; i++) weights[i] = pass_through(f, i == 0, f->scratch);
}

const form UN_TABLE(un_rls_lattice) = {lay_out, run, end_span, get_weights, NULL};
