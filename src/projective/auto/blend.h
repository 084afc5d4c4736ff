/* The mix of several estimates that has the least risk, by Stein's unbiased estimate of it. */
#ifndef UN_PROJECTIVE_BLEND_H
#define UN_PROJECTIVE_BLEND_H

#include <stddef.h>

enum { UN_MOST_CANDIDATES = 8 };

typedef struct {
    size_t count;
    /* The sums of the products of the estimates' changes, in units of the noise's variance. */
    double products[UN_MOST_CANDIDATES][UN_MOST_CANDIDATES];
    double freedom[UN_MOST_CANDIDATES]; /* How much of the noise each follows: at least 1. */
} un_candidates;

/* The weights are not negative, and sum to 1. */
void un_blend_weights(const un_candidates *candidates, double *weights);

#endif
