#include "numeric/least_norm.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"

enum {
    PANEL = 32, /* Rows that are factored before the rest of the matrix hears of them. */
    STRIP = 96, /* Columns of a panel that stay in the fastest cache. */
    WORK_VECTORS = 3,
    MOST_ROUNDS = 500 /* Of the shortening, each of which leaves an exact solution. */
};

void un_least_norm_init(un_least_norm *s, un_arena *arena, size_t size, un_isa isa) {
    /* An odd number of cache lines, or a panel's rows would fight for the same few. */
    *s = (un_least_norm){.size = size, .stride = (un_divide_up(size, 8) | 1) * 8};
    s->matrix = un_arena_take(arena, size * s->stride, sizeof(double));
    s->scale = un_arena_take(arena, size, sizeof(double));
    s->remaining = un_arena_take(arena, size, sizeof(double));
    s->solution = un_arena_take(arena, size, sizeof(double));
    s->work = un_arena_take(arena, WORK_VECTORS * size, sizeof(double));
    s->order = un_arena_take(arena, size, sizeof(uint32_t));
    s->vector = un_vector_f64(isa);
}

static double *row_of(const un_least_norm *s, size_t i) { return s->matrix + i * s->stride; }

/* Not un_check_stop, since firmware has no threads to link. */
static un_status check_stop(const atomic_bool *stop, un_error *err) {
    return stop && atomic_load(stop) ? UN_FAIL(err, UN_ESTOPPED, "stopped") : UN_OK;
}

static void swap(double *a, double *b) {
    double first = *a;
    *a = *b, *b = first;
}

/* Takes the units out, so that the rank does not depend on them. `remaining` is the diagonal. */
static void equilibrate(un_least_norm *s) {
    for (size_t i = 0; i < s->size; i++) {
        s->remaining[i] = s->scale[i] > 0 ? row_of(s, i)[i] / s->scale[i] : 0;
        s->scale[i] = s->scale[i] > 0 ? 1 / sqrt(s->scale[i]) : 0;
        s->order[i] = (uint32_t)i;
    }
    for (size_t i = 0; i < s->size; i++)
        for (size_t j = i; j < s->size; j++) row_of(s, i)[j] *= s->scale[i] * s->scale[j];
}

/* Exchanges unknowns j and k, for j < k. */
static void exchange(un_least_norm *s, size_t j, size_t k) {
    for (size_t i = 0; i < j; i++) swap(row_of(s, i) + j, row_of(s, i) + k);
    for (size_t i = j + 1; i < k; i++) swap(row_of(s, j) + i, row_of(s, i) + k);
    for (size_t i = k + 1; i < s->size; i++) swap(row_of(s, j) + i, row_of(s, k) + i);
    swap(s->remaining + j, s->remaining + k);
    swap(s->scale + j, s->scale + k);
    uint32_t first = s->order[j];
    s->order[j] = s->order[k], s->order[k] = first;
}

/* Takes `rows` finished rows, from `first`, out of row i's columns `from` to `to`. */
static void eliminate(const un_least_norm *s, size_t first, size_t rows, size_t i, size_t from,
                      size_t to) {
    double gains[PANEL];
    for (size_t k = 0; k < rows; k++) gains[k] = -row_of(s, first + k)[i];
    s->vector->add_combination(row_of(s, i) + from, gains, rows, row_of(s, first) + from, s->stride,
                               to - from);
}

/* Finishes one more row of U, where U'U is the matrix. False if only rounding errors remain. */
static bool factor_row(un_least_norm *s, size_t panel) {
    size_t j = s->rank, best = j;
    for (size_t k = j; k < s->size; k++)
        if (s->remaining[k] > s->remaining[best]) best = k;
    /* An exchange misses the cache for each row, and a pivot half as large does as well. */
    if (s->remaining[j] < s->remaining[best] / 2) exchange(s, j, best);
    if (!(s->remaining[j] > 4 * DBL_EPSILON * (double)un_max(s->size, 64))) return false;
    double *row = row_of(s, j), inverse = 1 / (row[j] = sqrt(s->remaining[j]));
    eliminate(s, panel, j - panel, j, j + 1, s->size);
    for (size_t k = j + 1; k < s->size; k++) s->remaining[k] -= un_square(row[k] *= inverse);
    s->rank++;
    return true;
}

static un_status factor(un_least_norm *s, const atomic_bool *stop, un_error *err) {
    for (s->rank = 0; s->rank < s->size;) {
        UN_TRY(check_stop(stop, err));
        size_t panel = s->rank, end = un_min(panel + PANEL, s->size);
        while (s->rank < end)
            if (!factor_row(s, panel)) return UN_OK;
        /* Whole strips reach below the diagonal, where nothing is kept. */
        for (size_t from = end; from < s->size; from += STRIP) {
            size_t to = un_min(from + STRIP, s->size);
            for (size_t i = end; i < to; i++) eliminate(s, panel, PANEL, i, from, to);
        }
    }
    return UN_OK;
}

/* Solves U' y = x for the first `rank` entries. The others take what is left of theirs. */
static void solve_forward(const un_least_norm *s, double *x) {
    for (size_t i = 0; i < s->rank; i++) {
        x[i] /= row_of(s, i)[i];
        s->vector->add_scaled(x + i + 1, -x[i], row_of(s, i) + i + 1, s->size - i - 1);
    }
}

/* Solves U y = x for the first `rank` entries, with the others as they are. */
static void solve_backward(const un_least_norm *s, double *x) {
    for (size_t i = s->rank; i--;)
        x[i] = (x[i] - s->vector->dot(row_of(s, i) + i + 1, x + i + 1, s->size - i - 1)) /
               row_of(s, i)[i];
}

/* The columns of Z span what the matrix maps to zero: one for each unknown past the rank.
 * Here they are in the caller's units. An unknown without any data has a scale of 0. */
static void times_z(const un_least_norm *s, double *x) {
    memset(x, 0, s->rank * sizeof *x);
    for (size_t i = s->rank; i < s->size; i++) x[i] = s->scale[i] ? x[i] / s->scale[i] : 0;
    solve_backward(s, x);
    s->vector->multiply(x, x, s->scale, s->size);
}

static void times_z_transposed(const un_least_norm *s, double *x) {
    s->vector->multiply(x, x, s->scale, s->size);
    solve_forward(s, x);
    memset(x, 0, s->rank * sizeof *x);
    for (size_t i = s->rank; i < s->size; i++) x[i] = s->scale[i] ? x[i] / s->scale[i] : 0;
}

/* Moves the solution along Z to where it is shortest, by conjugate gradients. */
static un_status shorten(un_least_norm *s, const atomic_bool *stop, un_error *err) {
    size_t size = s->size, bytes = size * sizeof(double);
    double *x = s->solution, *slope = s->work, *direction = slope + size, *move = direction + size;
    double last = INFINITY;
    memset(direction, 0, bytes);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        UN_TRY(check_stop(stop, err));
        times_z_transposed(s, memcpy(slope, x, bytes));
        double steepness = s->vector->dot(slope, slope, size);
        if (!(steepness > 1e-24 * s->vector->dot(x, x, size))) break;
        for (size_t i = 0; i < size; i++) direction[i] = slope[i] + steepness / last * direction[i];
        times_z(s, memcpy(move, direction, bytes));
        double length = s->vector->dot(move, move, size);
        if (!(length > 0)) break;
        s->vector->add_scaled(x, -s->vector->dot(x, move, size) / length, move, size);
        last = steepness;
    }
    return UN_OK;
}

un_status un_least_norm_solve(un_least_norm *s, double *b, const atomic_bool *stop, un_error *err) {
    double *x = s->solution;
    equilibrate(s);
    UN_TRY(factor(s, stop, err));
    for (size_t i = 0; i < s->size; i++) x[i] = b[s->order[i]] * s->scale[i];
    solve_forward(s, x);
    memset(x + s->rank, 0, (s->size - s->rank) * sizeof *x);
    solve_backward(s, x);
    s->vector->multiply(x, x, s->scale, s->size);
    if (s->rank < s->size) UN_TRY(shorten(s, stop, err));
    for (size_t i = 0; i < s->size; i++) b[s->order[i]] = x[i];
    return UN_OK;
}
