/* Householder reduction to a tridiagonal matrix, bisection for its eigenvalues, and inverse
 * iteration for their vectors. Each matrix is scaled to a trace of 1. */
#include <float.h>

#include "base/common.h"
#include "kernels/leading.h"
#include "kernels/vec.h"

enum { BLOCK = 4, HALVINGS = 23, SOLVES = 2 };
static const float TINY = 1e-30F, LEAST_PIVOT = FLT_EPSILON / 8, LEAST_VALUE = 2 * FLT_EPSILON;

typedef struct {
    size_t size, stride;
    vec *matrix;            /* Row i ends up holding the reflector that cleared it. */
    vec *diagonal, *beside; /* beside[i] joins i - 1 and i. */
    vec *values, *vectors;
    vec *v, *w;
    vec *pivot, *first, *second, *factor; /* The LU factors of the shifted matrix, */
    mask *swapped;                        /* and its exchanges of rows. */
} work;

static work lay_out(const un_leading_batch *batch) {
    size_t n = batch->width;
    vec *list = (vec *)batch->scratch;
    return (work){.size = batch->size,
                  .stride = n + 1, /* Odd, so that rows fall into different sets of the cache. */
                  .diagonal = list,
                  .beside = list + n,
                  .values = list + 2 * n,
                  .v = list + 3 * n,
                  .w = list + 4 * n,
                  .pivot = list + 5 * n,
                  .first = list + 6 * n,
                  .second = list + 7 * n,
                  .factor = list + 8 * n,
                  .swapped = (mask *)(list + 9 * n),
                  .matrix = list + UN_LEADING_LISTS * n,
                  .vectors = list + (UN_LEADING_LISTS + n + 1) * n};
}

/* Returns the traces. */
static vec load(const work *e, const un_leading_batch *batch) {
    vec trace = vsplat(TINY);
    for (size_t i = 0; i < e->size; i++)
        for (int l = 0; l < LANES; l++) trace[l] += batch->matrix[l][i * batch->width + i];
    vec gain = 1 / trace;
    for (size_t i = 0; i < un_round_up(e->size, BLOCK); i++) {
        for (size_t j = 0; j < un_round_up(i + 1, BLOCK); j += LANES) {
            vec block[LANES];
            UNROLL for (int l = 0; l < LANES; l++) {
                block[l] = vload(batch->matrix[l] + i * batch->width + j);
            }
            vtranspose(block);
            UNROLL for (int l = 0; l < LANES; l++) {
                e->matrix[i * e->stride + j + l] = block[l] * gain;
            }
        }
    }
    return trace;
}

UN_INLINE vec dot(const vec *a, const vec *b, size_t count) {
    vec sum[BLOCK] = {0};
    size_t i = 0;
    for (; i + BLOCK <= count; i += BLOCK) {
        UNROLL for (int r = 0; r < BLOCK; r++) sum[r] = vmadd(a[i + r], b[i + r], sum[r]);
    }
    for (; i < count; i++) sum[0] = vmadd(a[i], b[i], sum[0]);
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

UN_INLINE void take_off(vec *from, vec gain, const vec *what, size_t count) {
    for (size_t i = 0; i < count; i++) from[i] = vmsub(gain, what[i], from[i]);
}

UN_INLINE vec with_sign_of(vec sign, vec v) { return vselect(sign < 0, -v, v); }

/* Turns `row` into v, where I - v v' leaves only its last element, which is returned. */
static vec make_reflector(vec *row, size_t count) {
    vec squared = dot(row, row, count), last = row[count - 1];
    vec length = with_sign_of(last, vsqrt(squared));
    vec gain = vkeep(squared > TINY, 1 / vsqrt(vmadd(last, length, squared)));
    row[count - 1] += length;
    for (size_t j = 0; j < count; j++) row[j] *= gain;
    return -length;
}

/* w = A v, from the blocks on and below the diagonal. */
static void apply_matrix(const work *e, size_t count) {
    const vec *restrict v = e->v;
    vec *restrict w = e->w;
    size_t stride = e->stride;
    for (size_t i = 0; i < count; i += BLOCK) {
        const vec *restrict rows = e->matrix + i * stride;
        vec sum[BLOCK] = {0};
        for (size_t j = 0; j < i; j++) {
            vec mirrored = w[j];
            UNROLL for (int r = 0; r < BLOCK; r++) {
                sum[r] = vmadd(rows[r * stride + j], v[j], sum[r]);
                mirrored = vmadd(rows[r * stride + j], v[i + r], mirrored);
            }
            w[j] = mirrored;
        }
        UNROLL for (int r = 0; r < BLOCK; r++) {
            w[i + r] = sum[r] + dot(rows + r * stride + i, v + i, BLOCK);
        }
    }
}

/* A -= v w' + w v' */
static void update_matrix(const work *e, size_t count) {
    const vec *restrict v = e->v, *restrict w = e->w;
    size_t stride = e->stride;
    for (size_t i = 0; i < count; i += BLOCK) {
        vec *restrict rows = e->matrix + i * stride, v_own[BLOCK], w_own[BLOCK];
        UNROLL for (int r = 0; r < BLOCK; r++) v_own[r] = v[i + r], w_own[r] = w[i + r];
        for (size_t j = 0; j < i + BLOCK; j++) {
            vec v_other = v[j], w_other = w[j];
            UNROLL for (int r = 0; r < BLOCK; r++) {
                vec *element = rows + r * stride + j;
                *element = vmsub(v_own[r], w_other, vmsub(w_own[r], v_other, *element));
            }
        }
    }
}

static void reduce(const work *e) {
    for (size_t i = e->size - 1; i > 0; i--) {
        vec *row = e->matrix + i * e->stride;
        e->diagonal[i] = row[i];
        e->beside[i] = make_reflector(row, i);
        for (size_t j = 0; j < un_round_up(i, BLOCK); j++) e->v[j] = j < i ? row[j] : (vec){0};
        apply_matrix(e, i);
        for (size_t j = i; j % BLOCK; j++) e->w[j] = (vec){0};
        take_off(e->w, dot(e->v, e->w, i) / 2, e->v, i);
        update_matrix(e, i);
    }
    e->diagonal[0] = e->matrix[0];
    e->beside[0] = (vec){0};
}

/* How many eigenvalues lie above each shift, by the signs of the Sturm sequence. */
UN_INLINE void count_above(const work *e, const vec *shift, mask *above, int shifts) {
    vec ratio[BLOCK];
    UNROLL for (int s = 0; s < shifts; s++) ratio[s] = vsplat(1), above[s] = (mask){0};
    for (size_t i = 0; i < e->size; i++) {
        vec coupling = vmadd(e->beside[i], e->beside[i], vsplat(TINY));
        UNROLL for (int s = 0; s < shifts; s++) {
            ratio[s] = e->diagonal[i] - shift[s] - coupling / ratio[s];
            above[s] -= ratio[s] >= 0;
        }
    }
}

/* Several at once, since each division waits for the last. */
static void bisect(const work *e, size_t first) {
    vec *value = e->values + first;
    float step = 0.5F;
    for (int s = 0; s < BLOCK; s++) value[s] = vsplat(step);
    for (int halving = 0; halving < HALVINGS; halving++) {
        mask above[BLOCK];
        count_above(e, value, above, BLOCK);
        step /= 2;
        UNROLL for (int s = 0; s < BLOCK; s++) {
            value[s] += vselect(above[s] > (int32_t)first + s, vsplat(step), vsplat(-step));
        }
    }
}

UN_INLINE vec safe_inverse(vec v) {
    return 1 / with_sign_of(v, vmax(vabs(v), vsplat(LEAST_PIVOT)));
}

static void factorise(const work *e, vec shift) {
    size_t last = e->size - 1;
    vec lead = e->diagonal[0] - shift, next = last ? e->beside[1] : (vec){0};
    for (size_t i = 0; i < last; i++) {
        vec under = e->beside[i + 1], own = e->diagonal[i + 1] - shift;
        vec beyond = i + 1 < last ? e->beside[i + 2] : (vec){0};
        mask swap = e->swapped[i] = vabs(under) > vabs(lead);
        e->pivot[i] = safe_inverse(vselect(swap, under, lead));
        e->first[i] = vselect(swap, own, next);
        e->second[i] = vkeep(swap, beyond);
        e->factor[i] = vselect(swap, lead, under) * e->pivot[i];
        lead = vmsub(e->factor[i], e->first[i], vselect(swap, next, own));
        next = vselect(swap, -e->factor[i] * beyond, beyond);
    }
    e->pivot[last] = safe_inverse(lead);
    e->first[last] = e->second[last] = (vec){0};
}

static void solve_shifted(const work *e, vec *x) {
    for (size_t i = 0; i + 1 < e->size; i++) {
        vec upper = vselect(e->swapped[i], x[i + 1], x[i]);
        x[i + 1] = vmsub(e->factor[i], upper, vselect(e->swapped[i], x[i], x[i + 1]));
        x[i] = upper;
    }
    vec next = {0}, beyond = {0};
    for (size_t i = e->size; i--;) {
        x[i] = vmsub(e->first[i], next, vmsub(e->second[i], beyond, x[i])) * e->pivot[i];
        beyond = next, next = x[i];
    }
}

static void find_vector(const work *e, size_t index) {
    vec *x = e->vectors + index * e->size;
    uint32_t scatter = (uint32_t)index + 1; /* Any start will do that has no pattern. */
    for (size_t i = 0; i < e->size; i++) {
        scatter = scatter * 1664525 + 1013904223;
        x[i] = vsplat((float)scatter * 0x1p-32F - 0.5F);
    }
    factorise(e, e->values[index]);
    for (int round = 0; round < SOLVES; round++) {
        solve_shifted(e, x);
        for (const vec *other = e->vectors; other < x; other += e->size)
            take_off(x, dot(x, other, e->size), other, e->size);
        vec gain = 1 / vsqrt(dot(x, x, e->size) + TINY);
        for (size_t i = 0; i < e->size; i++) x[i] *= gain;
    }
}

static void reflect_back(const work *e, size_t count) {
    for (size_t i = 1; i < e->size; i++) {
        const vec *reflector = e->matrix + i * e->stride;
        for (vec *x = e->vectors; x < e->vectors + count * e->size; x += e->size)
            take_off(x, dot(x, reflector, i), reflector, i);
    }
}

static void store(const work *e, un_leading_batch *batch, size_t index, vec trace) {
    const vec *x = e->vectors + index * e->size;
    for (size_t j = 0; j < batch->width; j += LANES) {
        vec block[LANES];
        UNROLL for (size_t l = 0; l < LANES; l++) block[l] = j + l < e->size ? x[j + l] : (vec){0};
        vtranspose(block);
        UNROLL for (int l = 0; l < LANES; l++) {
            vstore(batch->matrix[l] + index * batch->width + j, block[l]);
        }
    }
    for (int l = 0; l < LANES; l++) batch->values[l][index] = e->values[index][l] * trace[l];
}

static void solve(un_leading_batch *batch) {
    const work e = lay_out(batch);
    vec trace = load(&e, batch);
    reduce(&e);

    vec floor = vmax(vload(batch->floor) / trace, vsplat(LEAST_VALUE));
    mask above;
    count_above(&e, &floor, &above, 1);
    size_t count = 0;
    for (int l = 0; l < LANES; l++) {
        batch->found[l] = un_min((size_t)above[l], batch->most);
        count = un_max(count, batch->found[l]);
    }
    for (size_t i = 0; i < count; i += BLOCK) bisect(&e, i);
    for (size_t i = 0; i < count; i++) find_vector(&e, i);
    reflect_back(&e, count);
    for (size_t i = 0; i < count; i++) store(&e, batch, i, trace);
}

const un_leading_kernels UN_TABLE(un_leading) = {.solve = solve};
