/* Independent samples of any density p. The score -p'/p is fitted as a sum of basis functions f by
 * least squares, which needs no p: the weights are E[f f']^-1 E[df/dy] (Pham and Garat, 1997). */
#include <string.h>

#include "kernels/ica.h"
#include "numeric/cholesky.h"
#include "separation/matrix.h"
#include "separation/models.h"

enum { GRAM_SIZE = UN_BASIS_ROWS * UN_BASIS_ROWS };

/* The finer functions are held back as by this many samples, so that short data are not overfitted.
 */
static const double RELUCTANCE[UN_BASIS_TERMS] = {0, 0, 10, 10, 0, 10, 10};
static const double RIDGE = 1e-6;
static const double LIGHT_TAILED = 0.42; /* E[tanh^2 y] is 0.39 for a Gaussian, 0.46 if uniform. */

typedef struct {
    const un_sample_model *model;
    const un_likelihood *l;
    bool all;
} job;

void un_sample_model_init(un_sample_model *model, const un_components *z, un_pool *pool,
                          const un_machine *machine) {
    size_t n = z->count, sums = n * (n > GRAM_SIZE ? n : GRAM_SIZE);
    model->z = z;
    model->terms = un_pool_take(pool, n * UN_BASIS_TERMS, sizeof(float));
    model->sums = un_pool_take(pool, sums, sizeof(double));
    un_pass_init(&model->pass, pool, machine, n, z->frames,
                 (2 * n + UN_BASIS_ROWS) * UN_PITCH * sizeof(float), sums);
}

/* The sources go into the first rows of the scratch memory. */
static float *unmix(const job *j, const un_tile *tile) {
    const un_components *z = j->model->z;
    un_mixing_f32(j->l->isa)->mix(tile->scratch, j->l->unmixing, z->count, z->count,
                                  z->samples + tile->first, z->stride, tile->padded);
    return tile->scratch;
}

static void add_grams(const void *context, const un_tile *tile) {
    const job *j = context;
    float *y = unmix(j, tile), *basis = y + j->l->count * UN_PITCH;
    for (size_t i = 0; i < j->l->count; i++) {
        if (!j->all && j->l->model[i] != UN_MODEL_SAMPLES) continue;
        un_ica_f32(j->l->isa)->basis(basis, y + i * UN_PITCH, tile->padded);
        un_mixing_f32(j->l->isa)->gram(tile->sums + i * GRAM_SIZE, basis, UN_BASIS_ROWS,
                                       tile->padded);
    }
}

/* Sets the score's terms, and returns its Fisher information. */
static double fit_score(float *terms, const double *sums, double frames) {
    double gram[UN_BASIS_TERMS][UN_BASIS_TERMS], slopes[UN_BASIS_TERMS] = {[UN_BASIS_LINE] = 1};
    for (size_t a = 0; a < UN_BASIS_TERMS; a++)
        for (size_t b = 0; b <= a; b++) gram[a][b] = sums[a * UN_BASIS_ROWS + b] / frames;
    gram[UN_BASIS_ONE][UN_BASIS_ONE] = 1; /* Its sum has counted the padding. */
    for (size_t a = UN_BASIS_TANH; a < UN_BASIS_ONE; a++)
        slopes[a] = un_tanh_steepness[a - UN_BASIS_TANH] * (1 - gram[a][a]);
    const double *inner = sums + UN_BASIS_INNER * UN_BASIS_ROWS;
    slopes[UN_BASIS_SQUARE] = 2 * inner[UN_BASIS_ONE] / frames;
    slopes[UN_BASIS_CUBE] = 3 * inner[UN_BASIS_INNER] / frames;
    for (size_t a = 0; a < UN_BASIS_TERMS; a++) gram[a][a] += RELUCTANCE[a] / frames + RIDGE;

    double weights[UN_BASIS_TERMS] = {[UN_BASIS_LINE] = 1}, information = 0; /* A Gaussian's. */
    if (un_cholesky((double *)gram, UN_BASIS_TERMS)) {
        memcpy(weights, slopes, sizeof weights);
        un_cholesky_solve((double *)gram, UN_BASIS_TERMS, weights);
    }
    for (size_t a = 0; a < UN_BASIS_TERMS; a++) information += weights[a] * slopes[a];
    un_matrix_to_float(terms, weights, UN_BASIS_TERMS);
    return information;
}

un_status un_sample_model_survey(un_sample_model *model, un_likelihood *l, bool all,
                                 un_error *err) {
    if (!all && !un_users_of(l, UN_MODEL_SAMPLES)) return UN_OK;
    UN_TRY(un_pass_run(&model->pass, add_grams, &(job){model, l, all}, model->sums,
                       l->count * GRAM_SIZE, err));
    for (size_t i = 0; i < l->count; i++) {
        if (!all && l->model[i] != UN_MODEL_SAMPLES) continue;
        const double *sums = model->sums + i * GRAM_SIZE, frames = (double)model->z->frames;
        l->merit[i][UN_MODEL_SAMPLES] = fit_score(model->terms + i * UN_BASIS_TERMS, sums, frames);
        l->is_light_tailed[i] = sums[UN_BASIS_TANH * (UN_BASIS_ROWS + 1)] > LIGHT_TAILED * frames;
    }
    return UN_OK;
}

static void add_gradient(const void *context, const un_tile *tile) {
    const job *j = context;
    const un_mixing_kernels_f32 *mixing = un_mixing_f32(j->l->isa);
    size_t n = j->l->count, users = 0;
    float *y = unmix(j, tile), *scores = y + n * UN_PITCH, *basis = scores + n * UN_PITCH;
    for (size_t i = 0; i < n; i++) {
        if (j->l->model[i] != UN_MODEL_SAMPLES) continue;
        un_ica_f32(j->l->isa)->basis(basis, y + i * UN_PITCH, tile->padded);
        mixing->mix(scores + users++ * UN_PITCH, j->model->terms + i * UN_BASIS_TERMS, 1,
                    UN_BASIS_TERMS, basis, UN_PITCH, tile->padded);
    }
    mixing->cross(tile->sums, scores, users, y, n, UN_PITCH, tile->padded);
}

un_status un_sample_model_differentiate(un_sample_model *model, un_likelihood *l, un_error *err) {
    size_t n = l->count, users = un_users_of(l, UN_MODEL_SAMPLES);
    if (!users) return UN_OK;
    UN_TRY(un_pass_run(&model->pass, add_gradient, &(job){model, l, false}, model->sums, users * n,
                       err));
    const double *sums = model->sums;
    for (size_t i = 0; i < n; i++) {
        for (size_t k = 0; l->model[i] == UN_MODEL_SAMPLES && k < n; k++) {
            l->gradient[i * n + k] = *sums++ / (double)model->z->frames;
            l->curvature[i * n + k] = l->merit[i][UN_MODEL_SAMPLES];
        }
    }
    return UN_OK;
}
