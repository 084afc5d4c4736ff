/* Newton's method on the likelihood of an instantaneous mixture. Near the solution the Hessian
 * falls apart into a 2 by 2 block for each pair of sources, so a step costs no more than a
 * gradient. Rows are not held orthogonal, which would tie the result to the sources' chance
 * correlation and so to about 45 dB. */
#include <math.h>

#include "kernels/vector.h"
#include "separation/ica.h"
#include "separation/matrix.h"
#include "separation/models.h"

enum { START_ITERATIONS = 30, FEWEST_ITERATIONS = 4, EXACTING_ITERATIONS = 30 };
static const double START_TOLERANCE = 1e-4, TOLERANCE = 1e-5;
static const double NEGLIGIBLE_ERRORS = 0.1, CHANCE_ERRORS = 4; /* In standard errors. */

/* What Gaussian samples reach by chance: the excess of the fitted information, times the frames;
 * and their departure, which grows with each further direction that the search can try. */
static const double CHANCE_INFORMATION[UN_MODEL_COUNT] = {
    [UN_MODEL_SAMPLES] = 5000, [UN_MODEL_LOCAL] = 400, [UN_MODEL_STEADY] = 150};
static const double CHANCE_DEPARTURE = 16, DEPARTURE_PER_SOURCE = 2.5;

static const double LEAST_DETERMINANT = 0.1, LONGEST_STEP = 0.5, RECOVERY = 1.2;

typedef struct {
    un_likelihood l;
    un_sample_model samples;
    un_spectral_model spectra;
    double *w, *step, *last_step, *damping, *change;
} newton;

/* Later choices would let a source swing between two models for ever. */
static bool is_time_to_choose(uint32_t iteration) {
    return iteration == 0 || iteration == 3 || iteration == 8;
}

/* A variance that moves makes heavy tails. A square wave or a sawtooth has bursts of high
 * frequencies too, but that model would be blind to what leaks into it between them. */
static void choose_models(un_likelihood *l) {
    for (size_t i = 0; i < l->count; i++) {
        if (l->is_light_tailed[i]) l->merit[i][UN_MODEL_LOCAL] = 0;
        for (un_source_model model = 0; model < UN_MODEL_COUNT; model++)
            if (l->merit[i][model] > l->merit[i][l->model[i]]) l->model[i] = model;
    }
}

static un_status differentiate(newton *s, bool choose, un_error *err) {
    un_matrix_to_float(s->l.unmixing, s->w, s->l.count * s->l.count);
    UN_TRY(un_sample_model_survey(&s->samples, &s->l, choose, err));
    UN_TRY(un_spectral_model_survey(&s->spectra, &s->l, choose, err));
    if (choose) choose_models(&s->l);
    UN_TRY(un_sample_model_differentiate(&s->samples, &s->l, err));
    return un_spectral_model_differentiate(&s->spectra, &s->l, err);
}

/* `a` and `b` index the elements (i, j) and (j, i). A pair that swings back is damped. */
static void solve_pair(newton *s, size_t a, size_t b) {
    const double *g = s->l.gradient;
    double h_a = fmax(s->l.curvature[a], TOLERANCE), h_b = fmax(s->l.curvature[b], TOLERANCE);
    double raise = fmax(1, sqrt((1 + LEAST_DETERMINANT) / (h_a * h_b)));
    h_a *= raise, h_b *= raise;
    double step_a = (h_b * g[a] - g[b]) / (h_a * h_b - 1);
    double step_b = (h_a * g[b] - g[a]) / (h_a * h_b - 1);
    double *last = s->last_step;
    bool swings = (step_a + last[a] / 2) * last[a] + (step_b + last[b] / 2) * last[b] < 0;
    s->damping[a] = swings ? s->damping[a] / 2 : fmin(1, RECOVERY * s->damping[a]);
    last[a] = step_a, last[b] = step_b;
    s->step[a] = s->damping[a] * step_a;
    s->step[b] = s->damping[a] * step_b;
}

/* Returns the length of the step's longest row. */
static double take_step(newton *s) {
    const un_vector_kernels_f64 *vector = un_vector_f64(s->l.isa);
    size_t n = s->l.count;
    double longest = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < i; j++) solve_pair(s, i * n + j, j * n + i);
    for (const double *row = s->step; row < s->step + n * n; row += n)
        longest = fmax(longest, sqrt(vector->dot(row, row, n)));
    un_matrix_multiply(s->change, s->step, s->w, n, n, n, s->l.isa);
    vector->add_scaled(s->w, -LONGEST_STEP / fmax(longest, LONGEST_STEP), s->change, n * n);
    for (double *row = s->w; row < s->w + n * n; row += n) {
        double length = sqrt(vector->dot(row, row, n));
        for (size_t j = 0; j < n; j++) row[j] /= length;
    }
    return longest;
}

/* Clean sources settle at once, and deserve every digit. Sources that the models can hardly tell
 * apart creep on, by amounts that their estimates' own scatter dwarfs. */
static bool has_converged(double step, uint32_t iterations, const un_components *z) {
    if (iterations < FEWEST_ITERATIONS) return false;
    if (step < TOLERANCE) return true;
    return iterations >= EXACTING_ITERATIONS &&
           step < NEGLIGIBLE_ERRORS * sqrt((double)(z->count - 1) / (double)z->frames);
}

/* How far a source's skewness and its mean of exp(-y^2 / 2) lie from a Gaussian's, as a sum of
 * squared standard errors. */
static double departure_from_gaussian(const un_components *z, const float *row) {
    const double bell_mean = sqrt(0.5), bell_variance = 1 / sqrt(3) - 9.0 / 16, cube_variance = 6;
    double bell = 0, cube = 0;
    for (size_t t = 0; t < z->frames; t++) {
        float y = 0;
        for (size_t k = 0; k < z->count; k++) y += row[k] * z->samples[k * z->stride + t];
        bell += expf(-y * y / 2) - bell_mean, cube += y * y * y;
    }
    return (bell * bell / bell_variance + cube * cube / cube_variance) / (double)z->frames;
}

/* A model fitted to Gaussian samples finds detail that is not there. So where its information is
 * within the reach of chance, a plainer test must agree, or the source gets a Gaussian's. */
static void discount_chance(un_likelihood *l, const un_components *z) {
    size_t n = l->count;
    for (size_t i = 0; i < n; i++) {
        un_source_model model = l->model[i];
        bool is_doubtful = l->merit[i][model] < 1 + CHANCE_INFORMATION[model] / (double)z->frames;
        if (is_doubtful && departure_from_gaussian(z, l->unmixing + i * n) <
                               CHANCE_DEPARTURE + DEPARTURE_PER_SOURCE * (double)n)
            for (size_t k = 0; k < n; k++) l->curvature[i * n + k] = 1;
    }
}

/* A pair can be told apart only if the product of its curvatures clearly exceeds 1. */
static uint32_t count_indistinct(const un_likelihood *l, size_t frames) {
    size_t n = l->count;
    double needed = 1 + CHANCE_ERRORS / sqrt((double)frames);
    uint32_t count = 0;
    for (size_t i = 0; i < n; i++) {
        bool indistinct = false;
        for (size_t j = 0; j < n; j++)
            indistinct |= j != i && l->curvature[i * n + j] * l->curvature[j * n + i] < needed;
        count += indistinct;
    }
    return count;
}

un_status un_newton_ica(un_unmixing *result, const un_components *z, double rate,
                        uint32_t most_iterations, un_pool *pool, const un_effort *effort,
                        un_error *err) {
    size_t n = z->count;
    un_effort quietly = {.machine = effort->machine};
    UN_TRY(un_fastica(result, z, START_TOLERANCE, START_ITERATIONS, pool, &quietly, err));
    if (n < 2) return UN_OK;
    newton s = {.l = {.count = n,
                      .isa = effort->machine.isa,
                      .unmixing = un_pool_take(pool, n * n, sizeof(float)),
                      .model = un_pool_take(pool, n, sizeof *s.l.model),
                      .is_light_tailed = un_pool_take(pool, n, sizeof(bool)),
                      .gradient = un_pool_take(pool, n * n, sizeof(double)),
                      .curvature = un_pool_take(pool, n * n, sizeof(double)),
                      .merit = un_pool_take(pool, n, sizeof *s.l.merit)},
                .w = result->matrix,
                .step = un_pool_take(pool, n * n, sizeof(double)),
                .last_step = un_pool_take(pool, n * n, sizeof(double)),
                .damping = un_pool_take(pool, n * n, sizeof(double)),
                .change = un_pool_take(pool, n * n, sizeof(double))};
    un_sample_model_init(&s.samples, z, pool, &effort->machine);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_spectral_model_init(&s.spectra, z, rate, pool, &effort->machine, err));
    for (size_t i = 0; i < n * n; i++) s.damping[i] = 1;

    *result = (un_unmixing){.matrix = s.w};
    while (!result->converged && result->iterations < most_iterations) {
        UN_TRY(un_effort_report(effort, (double)result->iterations / most_iterations, err));
        UN_TRY(differentiate(&s, is_time_to_choose(result->iterations), err));
        result->converged = has_converged(take_step(&s), ++result->iterations, z);
    }
    discount_chance(&s.l, z);
    result->gaussian = count_indistinct(&s.l, z->frames);
    return UN_OK;
}
