/* The principal axes of neighbourhoods, found a batch at a time. */
#ifndef UN_PROJECTIVE_SUBSPACE_H
#define UN_PROJECTIVE_SUBSPACE_H

#include "base/memory.h"
#include "kernels/cloud.h"
#include "kernels/leading.h"
#include "kernels/multiply.h"

/* Rows and axes are un_subspaces.width floats apart, and are zero past the dimension. */
typedef struct {
    float *rows; /* The caller fills in `count` of them, and they are centred in place. */
    size_t count;
    float floor; /* Set by the caller: an L2 axis with no more scatter than this is not wanted. */
    float *centre, *axes;
    float *scatter; /* For each L2 axis, the sum of the rows' squares along it. */
    size_t rank;
} un_cloud;

typedef struct {
    const un_cloud_kernels *kernels;
    const un_leading_kernels *solver;
    void (*multiply)(const un_product_f32 *product);
    size_t dimension, width, most_axes;
    size_t capacity; /* Of a batch. */
    un_cloud cloud[UN_MAX_LANES];
    un_leading_batch batch;
    float *scratch;
} un_subspaces;

/* Check pool->failed afterwards. */
void un_subspaces_init(un_subspaces *s, un_pool *pool, size_t dimension, size_t most_rows,
                       size_t most_axes, un_isa isa);

/* Each works on the first `clouds` of the batch. */
void un_find_l2_axes(un_subspaces *s, size_t clouds);
void un_find_l1_axes(un_subspaces *s, size_t clouds); /* Uses the rows up. */

#endif
