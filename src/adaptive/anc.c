/* Modified filtered-x control. The microphone hears e = p * x + s * y, with y = -w . x. With u the
 * reference through the model of s, m = e - model * y - w . u is the error that the present weights
 * would have made. So the path's delay leaves the loop, and any adaptive filter fits. */
#include "adaptive/anc.h"

#include <math.h>

#include "adaptive/delay_line.h"
#include "adaptive/path_survey.h"
#include "base/common.h"
#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"
#include "base/status.h"
#include "kernels/vector.h"

/* Lengths of time, in filter lengths. */
enum { MEAN_LENGTHS = 4, FIRST_SILENCE = 4, LEAST_LATER_SILENCE = 32, SHORTEST_LENGTH = 32 };
enum { SURVEY_LENGTHS = 5 /* From the end of a silence. */, MOST_TAPS_FOR_SURVEY = 512 };
static const double LEAST_POWER = 1e-200;
static const double DIFFUSION = 1e-5; /* How fast the Kalman filter takes the weights to wander. */
static const double MOST_WORSENING = 4;

typedef struct {
    double reference, microphone, filtered, miss;
} powers;

struct un_anc {
    un_object object;
    un_anc_options options;
    const un_vector_kernels_f64 *vector;
    size_t padded, length; /* The taps in whole vectors; and the longer of the two filters. */

    double *given, model_norm; /* The model is kept at unit norm, and so is what it is fed. */
    double *model;             /* That, as the survey mended it. */
    un_delay_line reference, filtered, played;
    double *weights;
    un_weight_kalman kalman;
    un_path_survey survey;

    powers mean;
    uint64_t samples, muted_until, silence;
    /* With the loudspeaker off: the microphone's power, and that over the reference's. */
    double open_power, open_loop;
    uint32_t trips;
};

static const char *const methods[] = {"kalman", "nlms", NULL};

const un_option un_anc_table[] = {
    UN_ISA_OPTION(un_anc_options),
    {.name = "model_taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_anc_options, model_taps),
     .min = 1,
     .max = UN_ANC_MOST_TAPS,
     .required = true},
    {.name = "method",
     .type = UN_OPT_CHOICE,
     .offset = offsetof(un_anc_options, method),
     .choices = methods,
     .help = "how the controller learns",
     .advice = "NLMS costs far less, but learns coloured noise slowly."},
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_anc_options, taps),
     .def = 128,
     .min = 1,
     .max = UN_ANC_MOST_TAPS,
     .value_name = "N",
     .help = "the length of the control filter",
     .advice = "Raise it for paths that ring for long."},
    {.name = "step",
     .type = UN_OPT_REAL,
     .offset = offsetof(un_anc_options, step),
     .def = 0.1,
     .min = 1e-9,
     .max = 1.99,
     .value_name = "S",
     .help = "how fast NLMS adapts"},
    {.name = "limit",
     .off_by_default = true,
     .type = UN_OPT_REAL,
     .offset = offsetof(un_anc_options, limit),
     .def = NAN,
     .max = 1e300,
     .value_name = "PEAK",
     .help = "the most that the loudspeaker is driven either way; by default there is no limit"},
    {0},
};

static bool is_kalman(const un_anc_options *options) { return options->method == UN_ANC_KALMAN; }

static un_status check(const void *values, un_error *err) {
    const un_anc_options *options = values;
    if (!is_kalman(options) || options->taps <= UN_ANC_MOST_KALMAN_TAPS) return UN_OK;
    return UN_FAIL(err, UN_EINVAL, "taps is %u; use at most %d, or the method nlms", options->taps,
                   UN_ANC_MOST_KALMAN_TAPS);
}

static bool has_survey(const un_anc_options *options) {
    return is_kalman(options) && options->taps <= MOST_TAPS_FOR_SURVEY;
}

static void *lay_out(un_arena *arena, const void *values) {
    const un_anc_options *options = values;
    un_anc *made = un_arena_take(arena, 1, sizeof *made);
    /* The survey's cost is held to four times that of control. */
    size_t surveyed_taps = un_min(options->model_taps, un_divide_up(options->taps, 2));
    size_t primary_taps = options->taps + surveyed_taps;
    un_anc anc = {.options = *options,
                  .vector = un_vector_f64(options->isa),
                  .padded = un_round_up(options->taps, UN_MAX_LANES),
                  .length = un_max(un_max(options->taps, options->model_taps), SHORTEST_LENGTH)};
    anc.model = un_arena_take(arena, options->model_taps, sizeof(double));
    anc.given = un_arena_take(arena, options->model_taps, sizeof(double));
    anc.reference = un_delay_line_take(arena, un_max(anc.length, primary_taps));
    anc.filtered = un_delay_line_take(arena, anc.padded);
    anc.played = un_delay_line_take(arena, options->model_taps);
    anc.weights = un_arena_take(arena, anc.padded, sizeof(double));
    if (is_kalman(options)) anc.kalman = un_weight_kalman_take(arena, anc.padded, options->isa);
    if (has_survey(options))
        anc.survey = un_path_survey_take(arena, surveyed_taps, primary_taps, options->isa);
    if (!made) return NULL;
    *made = anc;
    for (size_t k = 0; is_kalman(options) && k < options->taps; k++) made->kalman.prior[k] = 1;
    un_anc_reset(made);
    return made;
}

static const un_object_class kind = {un_anc_table, sizeof(un_anc_options),
                                     offsetof(un_anc_options, isa), lay_out, check};
UN_DEFINE_OBJECT(un_anc, &kind)

static void forget(un_anc *anc, uint64_t silence) {
    memset(anc->weights, 0, anc->padded * sizeof(double));
    memcpy(anc->model, anc->given, anc->options.model_taps * sizeof(double));
    if (is_kalman(&anc->options)) un_weight_kalman_restart(&anc->kalman);
    anc->silence = silence, anc->muted_until = anc->samples + silence;
}

void un_anc_reset(un_anc *anc) {
    un_delay_line_clear(&anc->reference), un_delay_line_clear(&anc->filtered);
    un_delay_line_clear(&anc->played);
    anc->mean = (powers){0}, anc->samples = 0, anc->trips = 0;
    if (has_survey(&anc->options)) un_path_survey_restart(&anc->survey);
    forget(anc, FIRST_SILENCE * anc->length);
}

un_status un_anc_set_model(un_anc *anc, const double *taps, un_error *err) {
    double norm = sqrt(anc->vector->dot(taps, taps, anc->options.model_taps));
    if (!(norm > 0 && isfinite(norm)))
        return UN_FAIL(err, UN_EDATA, "the secondary path's model is all zeros, or holds a gap");
    for (size_t k = 0; k < anc->options.model_taps; k++) anc->given[k] = taps[k] / norm;
    anc->model_norm = norm;
    un_anc_reset(anc);
    return UN_OK;
}

bool un_anc_is_muted(const un_anc *anc) { return anc->samples < anc->muted_until; }
uint32_t un_anc_guard_trips(const un_anc *anc) { return anc->trips; }

void un_anc_get_weights(const un_anc *anc, double *weights) {
    for (size_t k = 0; k < anc->options.taps; k++)
        weights[k] = anc->model_norm ? anc->weights[k] / anc->model_norm : 0;
}

double un_anc_drive(un_anc *anc, double reference) {
    if (!anc->model_norm) return 0;
    const double *x = un_delay_line_push(&anc->reference, isfinite(reference) ? reference : 0);
    un_delay_line_push(&anc->filtered, anc->vector->dot(anc->model, x, anc->options.model_taps));
    double drive = 0;
    if (!un_anc_is_muted(anc)) { /* It fades in, since a sudden tone would click. */
        double fade = fmin(1, (double)(anc->samples - anc->muted_until) / (double)anc->length);
        drive = -fade * anc->vector->dot(anc->weights, x, anc->options.taps) / anc->model_norm;
    }
    drive = isfinite(drive) ? un_clamp(drive, -anc->options.limit, anc->options.limit) : 0;
    un_delay_line_push(&anc->played, drive * anc->model_norm);
    return drive;
}

/* A tone makes the covariance grow only linearly, unlike that of RLS. */
static void learn_by_kalman(un_anc *anc, const double *u, double miss) {
    un_weight_kalman_learn(&anc->kalman, anc->weights, u, miss, anc->mean.miss);
    anc->kalman.diffusion = DIFFUSION * anc->mean.miss / fmax(anc->mean.filtered, anc->mean.miss);
}

/* A wrong model moves the weights' resting point, most where the secondary path has notches. After
 * the guard has tripped the model is beyond mending, and the survey is not run again. */
static void survey(un_anc *anc, double noise) {
    uint64_t end = anc->muted_until + SURVEY_LENGTHS * anc->length;
    if (!has_survey(&anc->options) || anc->trips || anc->samples > end) return;
    un_survey_sample sample = {.played = un_delay_line_window(&anc->played),
                               .reference = un_delay_line_window(&anc->reference),
                               .noise = noise,
                               .power = anc->open_power,
                               .is_fully_on = anc->samples > anc->muted_until + anc->length};
    un_path_survey_hear(&anc->survey, &sample);
    if (anc->samples == end) un_path_survey_mend(&anc->survey, anc->model);
}

/* The squared miss in the divisor keeps the first samples from throwing the weights far off. */
static void learn_by_nlms(un_anc *anc, const double *u, double miss) {
    double divisor =
        fmax(anc->vector->dot(u, u, anc->options.taps), anc->mean.filtered) + miss * miss;
    anc->vector->add_scaled(anc->weights, anc->options.step * miss / divisor, u, anc->options.taps);
}

static void average(un_anc *anc, powers now) {
    double share = 1 / (double)un_min(anc->samples + 1, MEAN_LENGTHS * anc->length);
    powers *mean = &anc->mean;
    mean->reference += share * (now.reference + LEAST_POWER - mean->reference);
    mean->microphone += share * (now.microphone + LEAST_POWER - mean->microphone);
    mean->filtered += share * (now.filtered + LEAST_POWER - mean->filtered);
    mean->miss += share * (now.miss + LEAST_POWER - mean->miss);
}

/* Written so that NaN trips it. */
static void guard(un_anc *anc, double miss) {
    double ratio = anc->mean.microphone / anc->mean.reference;
    if (un_anc_is_muted(anc)) anc->open_loop = ratio, anc->open_power = anc->mean.microphone;
    /* When the noise dies down, the microphone's own floor raises the ratio, but not the power. */
    bool is_worse =
        !(ratio <= MOST_WORSENING * anc->open_loop) && !(anc->mean.microphone < anc->open_power);
    if (isfinite(miss) && !is_worse) return;
    anc->trips++;
    if (!isfinite(anc->mean.miss + ratio)) anc->mean = (powers){0};
    forget(anc, un_max(2 * anc->silence, LEAST_LATER_SILENCE * anc->length));
}

void un_anc_listen(un_anc *anc, double microphone) {
    if (!anc->model_norm || !isfinite(microphone)) return;
    const double *u = un_delay_line_window(&anc->filtered);
    size_t taps = anc->options.taps;
    double reference = un_delay_line_window(&anc->reference)[0],
           energy = anc->vector->dot(u, u, taps);
    if (energy == 0) return; /* Without noise there is nothing to learn, or to judge by. */
    double played =
        anc->vector->dot(anc->model, un_delay_line_window(&anc->played), anc->options.model_taps);
    double miss = microphone - played - anc->vector->dot(anc->weights, u, taps);
    average(anc, (powers){un_square(reference), un_square(microphone), energy, un_square(miss)});
    /* Until the noise has crossed the primary path the miss is nil, and would be trusted for it. */
    if (anc->samples >= anc->length) {
        (is_kalman(&anc->options) ? learn_by_kalman : learn_by_nlms)(anc, u, miss);
        survey(anc, microphone - played);
    }
    guard(anc, miss);
    anc->samples++;
}
