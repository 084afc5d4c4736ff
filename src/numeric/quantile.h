/* Order statistics. */
#ifndef UN_NUMERIC_QUANTILE_H
#define UN_NUMERIC_QUANTILE_H

#include <stddef.h>

#define UN_MEDIAN_TO_DEVIATION 1.4826 /* For the magnitudes of Gaussian values. */

/* The value that `share` of the values lie below, or 0 if there are none. It reorders them. */
double un_take_quantile(double *values, size_t count, double share);
static inline double un_take_median(double *values, size_t count) {
    return un_take_quantile(values, count, 0.5);
}

#endif
