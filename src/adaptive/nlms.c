#include "adaptive/nlms.h"

void un_nlms_init(un_nlms *filter, un_pool *pool, size_t taps, double step, un_isa isa) {
    *filter = (un_nlms){.vector = un_vector_f64(isa), .taps = taps, .step = step};
    filter->weights = un_pool_take(pool, taps, sizeof(double));
    filter->line = un_pool_take(pool, 2 * taps, sizeof(double));
}

/* e = d - w.x, then w += step e x / x.x */
void un_nlms_process(un_nlms *filter, const double *primary, const double *reference,
                     double *cleaned, size_t count) {
    size_t taps = filter->taps;
    for (size_t n = 0; n < count; n++) {
        filter->newest = (filter->newest ? filter->newest : taps) - 1;
        double *x = filter->line + filter->newest;
        x[0] = x[taps] = __builtin_isfinite(reference[n]) ? reference[n] : 0;
        double error = cleaned[n] = primary[n] - filter->vector->dot(filter->weights, x, taps);
        double energy = filter->vector->dot(x, x, taps);
        if (energy > 0 && __builtin_isfinite(error))
            filter->vector->add_scaled(filter->weights, filter->step * error / energy, x, taps);
    }
}
