#include <float.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cloud.h"
#include "kernels/vec.h"

enum { BLOCK_ROWS = 4, BLOCK_VECTORS = 3, ROW_VECTORS = 4 };
enum { MOST_L1_STEPS = 1000 }; /* Each step gains, so only rounding could make them go round. */
/* Of the longest squared length: what rounding leaves of a cloud that has no more axes. */
static const float SPENT = 100 * FLT_EPSILON * FLT_EPSILON;

UN_INLINE void multiply_block(const un_product *p, size_t row, size_t column, int rows,
                              int vectors) {
    vec sum[BLOCK_ROWS][ROW_VECTORS] = {0};
    const float *a = p->a + row * p->a_row, *b = p->b + column;
    for (size_t k = 0; k < p->inner; k++, a += p->a_step, b += p->width) {
        UNROLL for (int r = 0; r < rows; r++) {
            vec factor = vsplat(a[r * p->a_row]);
            UNROLL for (int v = 0; v < vectors; v++) {
                sum[r][v] = vmadd(factor, vload(b + v * LANES), sum[r][v]);
            }
        }
    }
    UNROLL for (int r = 0; r < rows; r++) {
        UNROLL for (int v = 0; v < vectors; v++) {
            vstore(p->out + (row + r) * p->out_width + column + v * LANES, sum[r][v]);
        }
    }
}

UN_INLINE void multiply_rows(const un_product *p, size_t row, int rows, int vectors) {
    size_t end = p->lower ? un_min(p->width, un_round_up(row + BLOCK_ROWS, LANES)) : p->width;
    size_t column = 0;
    for (; column + vectors * LANES <= end; column += vectors * LANES)
        multiply_block(p, row, column, rows, vectors);
    size_t left = (end - column) / LANES;
    if (left == 3) multiply_block(p, row, column, rows, 3);
    if (left == 2) multiply_block(p, row, column, rows, 2);
    if (left == 1) multiply_block(p, row, column, rows, 1);
}

static void multiply(const un_product *product) {
    const un_product p = *product; /* A copy, which the stores cannot be taken to change. */
    size_t row = 0;
    for (; row + BLOCK_ROWS <= p.rows; row += BLOCK_ROWS)
        multiply_rows(&p, row, BLOCK_ROWS, BLOCK_VECTORS);
    for (; row + 2 <= p.rows; row += 2) multiply_rows(&p, row, 2, ROW_VECTORS);
    if (row < p.rows) multiply_rows(&p, row, 1, ROW_VECTORS);
}

static void centre(float *rows, size_t count, size_t width, float *mean) {
    for (size_t j = 0; j < width; j += LANES) {
        vec even = {0}, odd = {0};
        for (size_t k = 0; k + 1 < count; k += 2) {
            even += vload(rows + k * width + j);
            odd += vload(rows + (k + 1) * width + j);
        }
        if (count % 2) even += vload(rows + (count - 1) * width + j);
        vec middle = (even + odd) / (float)count;
        vstore(mean + j, middle);
        for (size_t k = 0; k < count; k++)
            vstore(rows + k * width + j, vload(rows + k * width + j) - middle);
    }
}

static void transpose(const float *rows, size_t count, size_t width, float *columns) {
    size_t height = un_round_up(count, LANES);
    for (size_t k = 0; k < count; k += LANES) {
        for (size_t j = 0; j < width; j += LANES) {
            vec block[LANES];
            UNROLL for (size_t r = 0; r < LANES; r++) {
                block[r] = k + r < count ? vload(rows + (k + r) * width + j) : (vec){0};
            }
            vtranspose(block);
            UNROLL for (size_t r = 0; r < LANES; r++) {
                vstore(columns + (j + r) * height + k, block[r]);
            }
        }
    }
}

static void weigh_rows(float *out, const float *weights, const float *rows, size_t count,
                       size_t width) {
    multiply(&(un_product){.out = out,
                           .a = weights,
                           .a_step = 1,
                           .b = rows,
                           .rows = 1,
                           .inner = count,
                           .width = width});
}

UN_INLINE float dot(const float *a, const float *b, size_t width) {
    vec sum = {0};
    for (size_t j = 0; j < width; j += LANES) sum = vmadd(vload(a + j), vload(b + j), sum);
    return vsum(sum);
}

UN_INLINE void take_off(float *row, float gain, const float *axis, size_t width) {
    for (size_t j = 0; j < width; j += LANES)
        vstore(row + j, vmsub(vsplat(gain), vload(axis + j), vload(row + j)));
}

/* Returns the gain that it applied. */
static float make_unit(float *row, size_t width) {
    float squared = dot(row, row, width), gain = squared > 0 ? 1 / sqrtf(squared) : 0;
    for (size_t j = 0; j < width; j += LANES) vstore(row + j, vload(row + j) * gain);
    return gain;
}

static void orthonormalise(float *rows, size_t count, size_t width) {
    float *end = rows + count * width;
    for (float *row = rows; row < end; row += width) {
        make_unit(row, width);
        for (float *later = row + width; later < end; later += width)
            take_off(later, dot(later, row, width), row, width);
    }
}

static size_t longest_row(const float *rows, size_t count, size_t width, float *squared) {
    size_t longest = 0;
    *squared = 0;
    for (size_t k = 0; k < count; k++) {
        float length = dot(rows + k * width, rows + k * width, width);
        if (length > *squared) *squared = length, longest = k;
    }
    return longest;
}

/* True if any sign changed. */
static bool update_signs(float *signs, const float *along, size_t height) {
    vec changes = {0};
    for (size_t k = 0; k < height; k += LANES) {
        vec sign = vselect(vload(along + k) < 0, vsplat(-1), vsplat(1));
        changes += vabs(sign - vload(signs + k));
        vstore(signs + k, sign);
    }
    return vsum(changes) > 0;
}

/* w = the sum of sign(w.z) z over the rows z, from the longest row, until no sign changes. */
static size_t l1_axes(float *rows, size_t count, size_t width, size_t rank, float *axes,
                      float *scratch) {
    size_t height = un_round_up(count, LANES);
    float *signs = scratch, *along = signs + height, *columns = along + height, floor = 0;
    for (size_t found = 0; found < rank; found++) {
        float *axis = axes + found * width, squared;
        size_t start = longest_row(rows, count, width, &squared);
        if (!(squared > floor)) return found;
        if (found == 0) floor = squared * SPENT;
        transpose(rows, count, width, columns);
        memcpy(axis, rows + start * width, width * sizeof *axis);
        memset(signs, 0, height * sizeof *signs);
        for (int step = 0;; step++) {
            weigh_rows(along, axis, columns, width, height);
            if (!update_signs(signs, along, height) || step == MOST_L1_STEPS) break;
            weigh_rows(axis, signs, rows, count, width);
        }
        if (!(dot(axis, axis, width) > floor)) return found;
        float gain = make_unit(axis, width);
        for (size_t k = 0; k < count; k++) take_off(rows + k * width, along[k] * gain, axis, width);
    }
    return rank;
}

UN_INLINE mask is_present(vec v) { return vabs(v) <= FLT_MAX; }

static void column_means(const float *rows, size_t height, size_t width, size_t count, float *out) {
    for (size_t n = 0; n < count; n += LANES) {
        vec sum = {0}, present = {0};
        for (size_t j = 0; j < height; j++) {
            vec value = vload(rows + j * width + n);
            sum += vkeep(is_present(value), value);
            present += vkeep(is_present(value), vsplat(1));
        }
        vstore(out + n, sum / vmax(present, vsplat(1)));
    }
}

/* Each middle value is the greatest that has no more than so many below it. */
static void column_medians(const float *rows, size_t height, size_t width, size_t count,
                           float *out) {
    for (size_t n = 0; n < count; n += LANES) {
        mask present = {0};
        for (size_t j = 0; j < height; j++) present -= is_present(vload(rows + j * width + n));
        vec lower = vsplat(-INFINITY), upper = lower;
        for (size_t j = 0; j < height; j++) {
            vec value = vload(rows + j * width + n);
            mask below = {0};
            for (size_t k = 0; k < height; k++) below -= vload(rows + k * width + n) < value;
            lower = vselect(below + below < present, vmax(value, lower), lower);
            upper = vselect(below + below <= present, vmax(value, upper), upper);
        }
        vstore(out + n, vkeep(present > 0, (lower + upper) / 2));
    }
}

const un_cloud_kernels UN_TABLE(un_cloud) = {.lanes = LANES,
                                             .multiply = multiply,
                                             .centre = centre,
                                             .transpose = transpose,
                                             .orthonormalise = orthonormalise,
                                             .l1_axes = l1_axes,
                                             .column_means = column_means,
                                             .column_medians = column_medians};
