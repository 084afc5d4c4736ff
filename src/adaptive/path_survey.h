/* Measures the error of the secondary path's model, with no probe sound.
 *
 * What the model leaves of the microphone is p * x + (s - model) * y. Under steady control y is a
 * fixed filter of x, and the two terms cannot be told apart. But the loudspeaker starts muted, so
 * over the opening one regression on x and y finds both. */
#ifndef UN_ADAPTIVE_PATH_SURVEY_H
#define UN_ADAPTIVE_PATH_SURVEY_H

#include <stdbool.h>

#include "adaptive/weight_kalman.h"

typedef struct {
    size_t model_taps, primary_taps;
    un_weight_kalman kalman;
    double *weights, *inputs;      /* The model's error, and then the primary path. */
    double explained, unexplained; /* Energies, while the loudspeaker is fully on. */
} un_path_survey;

/* It looks at the first `model_taps` taps of the model. */
un_path_survey un_path_survey_take(un_arena *arena, size_t model_taps, size_t primary_taps,
                                   un_isa isa);
void un_path_survey_restart(un_path_survey *survey);

typedef struct {
    const double *played, *reference; /* The newest first. */
    double noise;                     /* The microphone, less what the model makes of `played`. */
    double power;                     /* The mean power of that. */
    bool is_fully_on;
} un_survey_sample;

void un_path_survey_hear(un_path_survey *survey, const un_survey_sample *sample);
/* Adds the error that was found to `model`, if it stands clear of chance. */
void un_path_survey_mend(const un_path_survey *survey, double *model);

#endif
