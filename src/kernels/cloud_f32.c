#include <float.h>
#include <string.h>

#include "base/common.h"
#include "kernels/cloud.h"
#include "kernels/multiply.h"
#include "kernels/vec.h"

enum { MOST_L1_STEPS = 1000 }; /* Each step gains, so only rounding could make them go round. */
/* Of the longest squared length: what rounding leaves of a cloud that has no more axes. */
static const float SPENT = 100 * FLT_EPSILON * FLT_EPSILON;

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
    UN_TABLE(un_multiply)
        .multiply(&(un_product_f32){.out = out,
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

static void normalise(float *rows, size_t count, size_t width) {
    for (size_t k = 0; k < count; k++) make_unit(rows + k * width, width);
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

                                             .centre = centre,
                                             .transpose = transpose,
                                             .normalise = normalise,
                                             .l1_axes = l1_axes,
                                             .column_means = column_means,
                                             .column_medians = column_medians};
