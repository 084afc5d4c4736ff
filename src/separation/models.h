/* The models that a source can be told from the others by. For the current sources y, a model gives
 * row i of the likelihood's relative gradient G, and of the curvature H that Newton's step needs.
 */
#ifndef UN_SEPARATION_MODELS_H
#define UN_SEPARATION_MODELS_H

#include "separation/whiten.h"

typedef enum {
    UN_MODEL_SAMPLES, /* Independent samples that are not Gaussian. */
    UN_MODEL_LOCAL,   /* A variance that changes over time and frequency, as that of speech does. */
    UN_MODEL_STEADY,  /* A spectrum of its own. */
    UN_MODEL_COUNT
} un_source_model;

/* Matrices are count by count. */
typedef struct {
    size_t count;
    un_isa isa;
    float *unmixing;
    un_source_model *model; /* For each source. */
    bool *is_light_tailed;
    double *gradient, *curvature;
    double (*merit)[UN_MODEL_COUNT]; /* For each source: the Fisher information under each model. */
} un_likelihood;

/* A survey fits the model to the sources that use it, or for `all` to each source, and then sets
 * the merits too. After it, `differentiate` fills the rows of the sources that use the model. */

typedef struct {
    const un_components *z;
    un_pass pass;
    float *terms; /* For each source: the weights of the basis functions in its score. */
    double *sums;
} un_sample_model;

/* Test pool->failed afterwards. */
void un_sample_model_init(un_sample_model *model, const un_components *z, un_pool *pool,
                          const un_machine *machine);
un_status un_sample_model_survey(un_sample_model *model, un_likelihood *l, bool all, un_error *err);
un_status un_sample_model_differentiate(un_sample_model *model, un_likelihood *l, un_error *err);

/* The local and the steady model, which share a spectrogram. */
typedef struct {
    float *cells; /* For each tile, a tile of each component. */
    size_t cell_count, frame_pairs;
    size_t bin_pairs, period; /* Cells in a pair of frames; cells until bins and tiles repeat. */
    float floor;
    un_pass pass;
    float *steady_weights; /* For each source: a period of lower bins, then one of upper bins. */
    double *sums;
} un_spectral_model;

un_status un_spectral_model_init(un_spectral_model *model, const un_components *z, double rate,
                                 un_pool *pool, const un_machine *machine, un_error *err);
un_status un_spectral_model_survey(un_spectral_model *model, un_likelihood *l, bool all,
                                   un_error *err);
un_status un_spectral_model_differentiate(un_spectral_model *model, un_likelihood *l,
                                          un_error *err);

static inline size_t un_users_of(const un_likelihood *l, un_source_model model) {
    size_t users = 0;
    for (size_t i = 0; i < l->count; i++) users += l->model[i] == model;
    return users;
}

#endif
