#include "adaptive/path_survey.h"

#include <string.h>

#include "base/common.h"
#include "kernels/vector.h"

static const double MODEL_DOUBT = 0.1;       /* The error's energy, in a model of norm 1. */
static const double MICROPHONE_FLOOR = 1e-3; /* Over the noise's power. */
static const double CLEAR = 1; /* Chance explains about a tenth as much as it leaves. */

un_path_survey un_path_survey_take(un_arena *arena, size_t model_taps, size_t primary_taps,
                                   un_isa isa) {
    size_t count = un_round_up(model_taps + primary_taps, UN_MAX_LANES);
    un_path_survey survey = {.model_taps = model_taps, .primary_taps = primary_taps};
    survey.kalman = un_weight_kalman_take(arena, count, isa);
    survey.weights = un_arena_take(arena, count, sizeof(double));
    survey.inputs = un_arena_take(arena, count, sizeof(double));
    for (size_t k = 0; arena->base && k < model_taps + primary_taps; k++)
        survey.kalman.prior[k] = k < model_taps ? MODEL_DOUBT / (double)model_taps : 1;
    return survey;
}

void un_path_survey_restart(un_path_survey *survey) {
    un_weight_kalman_restart(&survey->kalman);
    memset(survey->weights, 0, survey->kalman.count * sizeof(double));
    survey->explained = survey->unexplained = 0;
}

void un_path_survey_hear(un_path_survey *s, const un_survey_sample *sample) {
    const un_vector_kernels_f64 *vector = un_vector_f64(s->kalman.isa);
    memcpy(s->inputs, sample->played, s->model_taps * sizeof(double));
    memcpy(s->inputs + s->model_taps, sample->reference, s->primary_taps * sizeof(double));
    double miss = sample->noise - vector->dot(s->weights, s->inputs, s->kalman.count);
    if (sample->is_fully_on) {
        s->explained += un_square(vector->dot(s->weights, s->inputs, s->model_taps));
        s->unexplained += un_square(miss);
    }
    un_weight_kalman_learn(&s->kalman, s->weights, s->inputs, miss,
                           MICROPHONE_FLOOR * sample->power);
}

void un_path_survey_mend(const un_path_survey *survey, double *model) {
    if (survey->explained > CLEAR * survey->unexplained)
        un_vector_f64(survey->kalman.isa)
            ->add_scaled(model, 1, survey->weights, survey->model_taps);
}
