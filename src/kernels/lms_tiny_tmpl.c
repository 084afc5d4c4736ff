/* LMS and NLMS with up to UN_MOST_TINY_TAPS taps on one reference, without bias or leakage. So few
 * weights are fastest as scalars. They take each change a sample late, as in lms_sample.h, which
 * halves the time that one error waits for the last. */
#include "kernels/filter_form.h"

typedef struct {
    real weights[UN_MOST_TINY_TAPS], late_error, late_step;
    ptrdiff_t taps;
    bool normalised;
} tiny;

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    tiny *f = un_arena_take(arena, 1, sizeof *f);
    if (f) *f = (tiny){.taps = (ptrdiff_t)plan->taps, .normalised = plan->floor != UN_FLOOR_NONE};
    return f;
}

UN_INLINE void run_taps(tiny *state, span *s, size_t from, size_t to, ptrdiff_t taps) {
    tiny f = *state;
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
    for (size_t t = from; t < to; t++) {
        const real *x = reference + t;
        real rest = s->primary[t];
        UNROLL for (ptrdiff_t k = 0; k < taps; k++) {
            rest = madd(-f.weights[k], x[-k], rest);
            f.weights[k] = madd(f.late_error, f.late_step * x[-k - 1], f.weights[k]);
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): vstore has set it. */
        s->error[t] = f.late_error = madd(-f.late_error, f.late_step * lags[t], rest);
        f.late_step = steps[t];
    }
    *state = f;
}

static void run(void *state, span *s, size_t from, size_t to) {
    _Static_assert(UN_MOST_TINY_TAPS == 2, "each length needs a case");
    tiny *f = state;
    if (f->taps == 1)
        run_taps(f, s, from, to, 1);
    else
        run_taps(f, s, from, to, 2);
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    const tiny *f = state;
    const real *x = s->reference[0] + filled - 1;
    for (ptrdiff_t k = 0; k < f->taps; k++)
        weights[k] = madd(f->late_error, f->late_step * x[-k], f->weights[k]);
}

static void set_weight(void *state, size_t index, real weight) {
    tiny *f = state;
    f->weights[index] = weight;
    f->late_error = 0;
}

const form UN_TABLE(un_lms_tiny) = {lay_out, run, NULL, get_weights, set_weight};
