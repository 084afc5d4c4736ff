/* The sums that scores and pictures of a signal are made of. */
#ifndef UN_KERNELS_COMPARE_H
#define UN_KERNELS_COMPARE_H

#include <stddef.h>

#include "kernels/dispatch.h"

/* a and b are taken about their centres, so that a large offset costs no precision. */
typedef struct {
    double a, b, aa, bb, ab;
    double difference; /* The sum of (b - a)^2, with no centring. */
} un_pair_sums;

typedef struct {
    double energy, difference;
} un_segment_sums;

typedef struct {
    /* A gap in either array makes `difference` NaN or infinite. */
    un_pair_sums (*pair)(const double *a, double a_centre, const double *b, double b_centre,
                         size_t count);
    /* For each segment, of which the last may be short: the sums of a^2 and of (b - a)^2. */
    void (*segments)(const double *a, const double *b, size_t count, size_t length,
                     un_segment_sums *out);
    /* Widens range[0] to range[1] until it holds x, which has no gaps. */
    void (*widen)(const double *x, size_t count, double range[2]);
} un_compare_kernels;

UN_KERNELS(un_compare_kernels, un_compare_f64)

#endif
