/* The estimators that the default method blends. Each makes a new estimate from the noisy series
 * and a pilot, which is the best estimate so far. */
#ifndef UN_PROJECTIVE_PASS_H
#define UN_PROJECTIVE_PASS_H

#include "projective/auto/record.h"

typedef struct {
    const un_record *record; /* For the length and the samples' states. */
    const float *noisy, *pilot;
    const float *variance; /* Of the noise in each sample: about 1. */
    bool is_first;         /* The pilot is still the noisy series. */
} un_pass;

typedef struct {
    size_t embedding, neighbours;
    bool levelled; /* Whether vectors are compared with their own mean taken off. */
} un_scale;

/* Shrinks groups of similar vectors along their principal axes. */
un_status un_shrink_locally(const un_pass *pass, un_scale scale, float *estimate, un_error *err);

/* Learns each sample as a smooth function of the `memory` before it, and finds the trajectory that
 * obeys that function and lies closest to the noisy series. */
un_status un_follow_flow(const un_pass *pass, size_t memory, float *estimate, un_error *err);

#endif
