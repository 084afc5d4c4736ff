/* The gain of a Kalman filter whose state is a row of weights, and which sees one sum of them for
 * each sample. */
#ifndef UN_ADAPTIVE_WEIGHT_KALMAN_H
#define UN_ADAPTIVE_WEIGHT_KALMAN_H

#include "base/arena.h"
#include "unnoise/base.h"

typedef struct {
    un_isa isa;
    size_t count;     /* A multiple of UN_MAX_LANES. */
    double *prior;    /* Each weight's variance at the start, 0 for padding. The owner fills it. */
    double diffusion; /* The share of the prior that the next step adds to the covariance. */
    double *covariance, *correction, *gain;
} un_weight_kalman;

un_weight_kalman un_weight_kalman_take(un_arena *arena, size_t count, un_isa isa);
void un_weight_kalman_restart(un_weight_kalman *kalman);
/* Moves `weights`, whose sum over `inputs` fell short by `miss`. `noise` is the variance of what
 * no weights could explain. Leaves the diffusion at 0. */
void un_weight_kalman_learn(un_weight_kalman *kalman, double *weights, const double *inputs,
                            double miss, double noise);

#endif
