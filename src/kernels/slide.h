/* The distances of a run of delay vectors that lie one delay apart. When the query and a candidate
 * both move on, one term enters their distance and one leaves. That takes double precision. */
#ifndef UN_KERNELS_SLIDE_H
#define UN_KERNELS_SLIDE_H

#include "kernels/neighbours.h"

enum { UN_SLIDE_STEPS = 4 }; /* At once, while the sums stay in registers. */

typedef struct {
    un_embedding shape;
    const double *query, *candidates, *barred; /* As in un_query, for the first step. */
    size_t count;
    size_t clear_from, clear_to; /* Candidates that are barred at none of the steps, if any. */
    double *sums;                /* Of all the terms but the last. */
} un_slide;

typedef struct {
    void (*start)(const un_slide *slide);
    /* Fills in the distances of a scan for each step. The caller then moves the pointers on. */
    void (*advance)(const un_slide *slide, un_scan *scans, size_t steps);
    /* Each row, of `width` floats, becomes a found candidate minus the query, at the given step. */
    void (*gather)(const un_slide *slide, size_t step, const uint32_t *found, size_t count,
                   float *rows, size_t width);
} un_slide_kernels;

UN_KERNELS(un_slide_kernels, un_slide_f64)

#endif
