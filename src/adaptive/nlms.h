/* The normalised LMS filter, for one reference. */
#ifndef UN_ADAPTIVE_NLMS_H
#define UN_ADAPTIVE_NLMS_H

#include "base/memory.h"
#include "kernels/vector.h"

typedef struct {
    const un_vector_kernels_f64 *vector;
    double *weights, *line; /* The line is stored twice, so that it never wraps. */
    size_t taps, newest;
    double step;
} un_nlms;

void un_nlms_init(un_nlms *filter, un_pool *pool, size_t taps, double step, un_isa isa);
void un_nlms_process(un_nlms *filter, const double *primary, const double *reference,
                     double *cleaned, size_t count);

#endif
