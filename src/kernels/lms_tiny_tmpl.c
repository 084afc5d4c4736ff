#include "kernels/lms_tiny.h"

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    tiny_lms *f = un_arena_take(arena, 1, sizeof *f);
    if (f)
        *f = (tiny_lms){.taps = (ptrdiff_t)plan->taps, .normalised = plan->floor != UN_FLOOR_NONE};
    return f;
}

UN_INLINE void run_taps(tiny_lms *state, span *s, size_t from, size_t to, ptrdiff_t taps) {
    tiny_lms f = *state;
    const real *reference = s->reference[0];
    real steps[SPAN], lags[SPAN];
    for (size_t t = from / LANES * LANES; t < to; t += LANES) {
        vec energy = {0}, lag = {0}, step = vload(s->step + t);
        for (ptrdiff_t k = 0; k < taps; k++) {
            vec x = vload(reference + t - k);
            energy = vmadd(x, x, energy), lag = vmadd(x, vload(reference + t - k - 1), lag);
        }
        vstore(steps + t, f.normalised ? vnormalise(s, step, energy, vload(s->primary + t)) : step);
        vstore(lags + t, lag);
    }
    for (size_t t = from; t < to; t++)
        /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): vstore has set them. */
        s->error[t] = tiny_settle(&f, taps, reference + t, s->primary[t], steps[t], lags[t]);
    *state = f;
}

static void run(void *state, span *s, size_t from, size_t to) {
    _Static_assert(UN_MOST_TINY_TAPS == 4, "each length needs a case");
    tiny_lms *f = state;
    switch (f->taps) {
    case 1: run_taps(f, s, from, to, 1); break;
    case 2: run_taps(f, s, from, to, 2); break;
    case 3: run_taps(f, s, from, to, 3); break;
    default: run_taps(f, s, from, to, 4);
    }
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    const tiny_lms *f = state;
    const real *x = s->reference[0] + filled - 1;
    for (ptrdiff_t k = 0; k < f->taps; k++)
        weights[k] = madd(f->late_error, f->late_step * x[-k], f->weights[k]);
}

static void set_weight(void *state, size_t index, real weight) {
    tiny_lms *f = state;
    f->weights[index] = weight;
    f->late_error = 0;
}

const form UN_TABLE(un_lms_tiny) = {lay_out, run, NULL, get_weights, set_weight};
