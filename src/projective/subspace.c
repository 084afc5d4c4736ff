#include "projective/subspace.h"

#include <string.h>

#include "base/common.h"

void un_subspaces_init(un_subspaces *s, un_pool *pool, size_t dimension, size_t most_rows,
                       size_t most_axes, un_isa isa) {
    size_t lanes = un_cloud_f32(isa)->lanes;
    size_t width = un_round_up(dimension, lanes), height = un_round_up(most_rows, lanes);
    size_t side = un_min(width, height);
    *s = (un_subspaces){.kernels = un_cloud_f32(isa),
                        .solver = un_leading_f32(isa),
                        .multiply = un_multiply_f32(isa)->multiply,
                        .dimension = dimension,
                        .width = width,
                        .most_axes = un_min(most_axes, side),
                        .capacity = lanes};
    s->scratch = un_pool_take(pool, (width + 2) * height, sizeof(float));
    s->batch.scratch = un_pool_take(pool, un_leading_scratch(side, lanes), sizeof(float));
    s->batch.most = s->most_axes;
    for (size_t l = 0; l < lanes; l++) {
        un_cloud *cloud = &s->cloud[l];
        cloud->rows = un_pool_take(pool, most_rows * width, sizeof(float));
        cloud->centre = un_pool_take(pool, width, sizeof(float));
        cloud->axes = un_pool_take(pool, s->most_axes * width, sizeof(float));
        cloud->scatter = s->batch.values[l] = un_pool_take(pool, side, sizeof(float));
        s->batch.matrix[l] = un_pool_take(pool, side * side, sizeof(float));
    }
}

/* Z'Z for the rows Z, or Z Z' if `by_rows`. The two have the same eigenvalues. */
static void form_matrix(const un_subspaces *s, const un_cloud *cloud, bool by_rows, float *matrix) {
    un_product_f32 product = {.out = matrix,
                              .out_width = s->batch.width,
                              .a = cloud->rows,
                              .a_row = 1,
                              .a_step = s->width,
                              .b = cloud->rows,
                              .rows = s->dimension,
                              .inner = cloud->count,
                              .width = s->width,
                              .lower = true};
    if (by_rows) {
        s->kernels->transpose(cloud->rows, cloud->count, s->width, s->scratch);
        product.a = product.b = s->scratch;
        product.a_step = product.width = un_round_up(cloud->count, s->capacity);
        product.rows = cloud->count;
        product.inner = s->dimension;
    }
    s->multiply(&product);
    memset(matrix + product.rows * product.out_width, 0,
           (product.out_width - product.rows) * product.out_width * sizeof *matrix);
}

/* An eigenvector of Z Z' holds the weights that make an axis of the rows. */
static void axes_from_weights(const un_subspaces *s, const un_cloud *cloud, const float *weights) {
    s->multiply(&(un_product_f32){.out = cloud->axes,
                                  .out_width = s->width,
                                  .a = weights,
                                  .a_row = s->batch.width,
                                  .a_step = 1,
                                  .b = cloud->rows,
                                  .rows = cloud->rank,
                                  .inner = cloud->count,
                                  .width = s->width});
    s->kernels->normalise(cloud->axes, cloud->rank, s->width);
}

void un_find_l2_axes(un_subspaces *s, size_t clouds) {
    un_leading_batch *batch = &s->batch;
    size_t most_rows = 1;
    for (size_t l = 0; l < clouds; l++) most_rows = un_max(most_rows, s->cloud[l].count);
    bool by_rows = un_round_up(most_rows, s->capacity) < s->width;
    batch->size = by_rows ? most_rows : s->dimension;
    batch->width = un_round_up(batch->size, s->capacity);
    for (size_t l = 0; l < clouds; l++) {
        un_cloud *cloud = &s->cloud[l];
        s->kernels->centre(cloud->rows, cloud->count, s->width, cloud->centre);
        form_matrix(s, cloud, by_rows, batch->matrix[l]);
        batch->floor[l] = cloud->floor;
    }
    for (size_t l = clouds; l < s->capacity; l++)
        memset(batch->matrix[l], 0, batch->width * batch->width * sizeof(float));

    s->solver->solve(batch);
    for (size_t l = 0; l < clouds; l++) {
        un_cloud *cloud = &s->cloud[l];
        cloud->rank = batch->found[l];
        if (by_rows)
            axes_from_weights(s, cloud, batch->matrix[l]);
        else
            memcpy(cloud->axes, batch->matrix[l], cloud->rank * s->width * sizeof(float));
    }
}

void un_find_l1_axes(un_subspaces *s, size_t clouds) {
    for (un_cloud *cloud = s->cloud; cloud < s->cloud + clouds; cloud++) {
        s->kernels->centre(cloud->rows, cloud->count, s->width, cloud->centre);
        cloud->rank = s->kernels->l1_axes(cloud->rows, cloud->count, s->width, s->most_axes,
                                          cloud->axes, s->scratch);
    }
}
