/* A. Hyvarinen, "Fast and robust fixed-point algorithms for independent component analysis", 1999.
 * Passes over the samples are in float; their sums and all matrices are in double. */
#include <math.h>
#include <string.h>

#include "kernels/ica.h"
#include "kernels/vector.h"
#include "numeric/eigen.h"
#include "separation/ica.h"
#include "separation/matrix.h"

static const double SINGULAR = 1e-14;

typedef struct {
    const un_components *z;
    un_isa isa;
    float *w;
    double *sums; /* Of g z', then of g^2. */
    double *next, *axes, *turned, *values;
} fastica;

static void add_tile(const void *context, const un_tile *tile) {
    const fastica *f = context;
    size_t n = f->z->count, stride = f->z->stride;
    const float *z = f->z->samples + tile->first;
    float *y = tile->scratch;
    un_mixing_f32(f->isa)->mix(y, f->w, n, n, z, stride, tile->padded);
    for (size_t i = 0; i < n; i++)
        tile->sums[n * n + i] += un_ica_f32(f->isa)->squash(y + i * UN_PITCH, tile->padded);
    un_mixing_f32(f->isa)->cross(tile->sums, y, n, z, n, stride, tile->padded);
}

/* next = E[g(W z) z'] - diag(E[1 - g^2]) W */
static void take_fixed_point_step(fastica *f, const double *w) {
    size_t n = f->z->count;
    double frames = (double)f->z->frames;
    for (size_t i = 0; i < n; i++) {
        double slope = 1 - f->sums[n * n + i] / frames;
        for (size_t j = i * n; j < (i + 1) * n; j++)
            f->next[j] = f->sums[j] / frames - slope * w[j];
    }
}

/* next = (next next')^-1/2 next. False if its rows have fallen together. */
static bool decorrelate(fastica *f) {
    size_t n = f->z->count;
    un_matrix_gram(f->axes, f->next, n, f->isa);
    if (!un_eigen(f->axes, n, f->values, f->turned, f->isa)) return false;
    if (!(f->values[n - 1] > SINGULAR * f->values[0])) return false;
    un_matrix_multiply(f->turned, f->axes, f->next, n, n, n, f->isa);
    memset(f->next, 0, n * n * sizeof(double));
    for (size_t k = 0; k < n; k++) {
        double scale = 1 / sqrt(f->values[k]);
        for (size_t i = 0; i < n; i++)
            un_vector_f64(f->isa)->add_scaled(f->next + i * n, scale * f->axes[k * n + i],
                                              f->turned + k * n, n);
    }
    return true;
}

static double largest_turn(const fastica *f, const double *w) {
    size_t n = f->z->count;
    double largest = 0;
    for (size_t i = 0; i < n * n; i += n)
        largest = fmax(largest, 1 - fabs(un_vector_f64(f->isa)->dot(f->next + i, w + i, n)));
    return largest;
}

un_status un_fastica(un_unmixing *result, const un_components *z, double tolerance,
                     uint32_t most_iterations, un_pool *pool, const un_effort *effort,
                     un_error *err) {
    size_t n = z->count;
    fastica f = {.z = z,
                 .isa = effort->machine.isa,
                 .w = un_pool_take(pool, n * n, sizeof(float)),
                 .sums = un_pool_take(pool, n * n + n, sizeof(double)),
                 .next = un_pool_take(pool, n * n, sizeof(double)),
                 .axes = un_pool_take(pool, n * n, sizeof(double)),
                 .turned = un_pool_take(pool, n * n, sizeof(double)),
                 .values = un_pool_take(pool, n, sizeof(double))};
    double *w = un_pool_take(pool, n * n, sizeof(double));
    un_pass pass;
    un_pass_init(&pass, pool, &effort->machine, n, z->frames, n * UN_PITCH * sizeof(float),
                 n * n + n);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);

    un_matrix_identity(w, n);
    *result = (un_unmixing){.matrix = w, .converged = n < 2};
    while (!result->converged && result->iterations < most_iterations) {
        UN_TRY(un_effort_report(effort, (double)result->iterations / most_iterations, err));
        un_matrix_to_float(f.w, w, n * n);
        UN_TRY(un_pass_run(&pass, add_tile, &f, f.sums, n * n + n, err));
        take_fixed_point_step(&f, w);
        if (!decorrelate(&f)) break;
        result->converged = largest_turn(&f, w) < tolerance;
        result->iterations++;
        memcpy(w, f.next, n * n * sizeof *w);
    }
    return UN_OK;
}
