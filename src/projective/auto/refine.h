/* Cleans a series whose noise is white and of a known level, in passes. Each pass runs several
 * estimators and blends them, and the blend guides the next. */
#ifndef UN_PROJECTIVE_REFINE_H
#define UN_PROJECTIVE_REFINE_H

#include "projective/auto/record.h"

/* Samples are in units of the noise's deviation. */
typedef struct {
    float *noisy, *variance;
    float *lines;
    double lines_freedom;
    float *estimate; /* The result, */
    double risk;     /* and an estimate of its mean squared error. */
} un_problem;

/* The share of the noise that a first pass at a middle scale follows. */
un_status un_measure_freedom(un_record *record, un_problem *problem, double *share, un_error *err);

/* May mark more impulses in the record. */
un_status un_refine(un_record *record, un_problem *problem, un_error *err);

#endif
