/* The level of a signal, and copies of it at unit level for work in float. */
#ifndef UN_NUMERIC_LEVEL_H
#define UN_NUMERIC_LEVEL_H

#include "unnoise/base.h"

typedef struct {
    double mean, deviation; /* Of the samples that are not gaps. A constant's deviation is 0. */
    size_t count;
} un_level;

un_level un_measure_level(const double *x, size_t count, un_isa isa);

/* out = (x - mean) / deviation, with 0 for a gap or a constant. */
void un_normalise(const double *x, size_t count, un_level level, float *out);

#endif
