/* LMS and NLMS with up to UN_MOST_TINY_TAPS taps on one reference, without bias or leakage. So few
 * weights are fastest as scalars. They take each change a sample late, as in lms_sample.h, which
 * halves the time that one error waits for the last. */
#ifndef UN_KERNELS_LMS_TINY_H
#define UN_KERNELS_LMS_TINY_H

#include "kernels/filter_form.h"

typedef struct {
    real weights[UN_MOST_TINY_TAPS], late_error, late_step;
    ptrdiff_t taps;
    bool normalised;
} tiny_lms;

/* `x` points to the newest tap, and `lag` is x(t).x(t - 1). */
UN_INLINE real tiny_settle(tiny_lms *f, ptrdiff_t taps, const real *x, real primary, real step,
                           real lag) {
    UNROLL for (ptrdiff_t k = 0; k < taps; k++) {
        primary = madd(-f->weights[k], x[-k], primary);
        f->weights[k] = madd(f->late_error, f->late_step * x[-k - 1], f->weights[k]);
    }
    f->late_error = madd(-f->late_error, f->late_step * lag, primary);
    f->late_step = step;
    return f->late_error;
}

/* The error of sample t, with the same bits as a run of the form gives. */
UN_INLINE real tiny_sample(tiny_lms *f, ptrdiff_t taps, const span *s, size_t t, const real *x) {
    real energy = x[0] * x[0], lag = x[0] * x[-1], step = s->step[t];
    UNROLL for (ptrdiff_t k = 1; k < taps; k++) {
        energy = madd(x[-k], x[-k], energy), lag = madd(x[-k], x[-k - 1], lag);
    }
    if (f->normalised) step = normalised(s, step, energy, s->primary[t]);
    return tiny_settle(f, taps, x, s->primary[t], step, lag);
}

#endif
