/* The classic filters' public interface. Nothing here needs a heap. */
#include "adaptive/filter.h"

#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "base/random.h"
#include "base/status.h"

/* The error after a step shrinks while step x.x is below 2. This leaves room for the rounding of
 * the figure in the message, and for a reference that grows a little louder. */
static const double SAFE_STEP_TIMES_ENERGY = 0.5;

/* Fills in all of `filter` but its memory. */
static un_status design(un_filter *filter, un_filter_plan *plan, const un_filter_options *given,
                        un_error *err) {
    *filter = (un_filter){0};
    UN_TRY(un_filter_adopt(&filter->options, given, err));
    UN_TRY(un_filter_plan_of(&filter->options, plan, err));
    un_isa isa = (un_isa)filter->options.isa;
#ifdef UN_FLOAT_ONLY /* Firmware can leave the code for double out. */
    if (filter->options.bits != 32)
        return UN_FAIL(err, UN_EINVAL, "this build works in float only");
    filter->kernels = un_filter_f32(isa);
#else
    filter->kernels = filter->options.bits == 32 ? un_filter_f32(isa) : un_filter_f64(isa);
#endif
    un_arena measured = {0};
    filter->kernels->lay_out(&measured, plan);
    filter->state_bytes = measured.used;
    return UN_OK;
}

static un_filter *take_memory(un_arena *arena, un_filter *designed) {
    un_filter *filter = un_arena_take(arena, 1, sizeof *filter);
    designed->state_memory = un_arena_take(arena, designed->state_bytes, 1);
    return filter;
}

static size_t bytes_of(un_filter designed) {
    un_arena measured = {0};
    take_memory(&measured, &designed);
    return un_arena_bytes(&measured);
}

size_t un_filter_bytes(const un_filter_options *options) {
    un_filter designed;
    un_filter_plan plan;
    return design(&designed, &plan, options, NULL) == UN_OK ? bytes_of(designed) : 0;
}

static void clear(un_filter *filter, un_filter_plan plan) {
    memset(filter->state_memory, 0, filter->state_bytes);
    un_arena arena = un_arena_on(filter->state_memory);
    filter->state = filter->kernels->lay_out(&arena, &plan);
}

static void start(un_filter *filter, un_filter_plan plan) {
    clear(filter, plan);
    if (!filter->options.random_start) return;
    un_random random = un_random_seeded(filter->options.seed, 0);
    for (size_t i = 0; i < un_plan_weights(&plan); i++)
        filter->kernels->set_weight(filter->state, i, un_random_uniform(&random) - 0.5);
}

un_status un_filter_init(un_filter **filter, void *memory, size_t bytes,
                         const un_filter_options *options, un_error *err) {
    *filter = NULL;
    un_filter designed;
    un_filter_plan plan;
    UN_TRY(design(&designed, &plan, options, err));
    if (!memory || bytes < bytes_of(designed))
        return UN_FAIL(err, UN_ENOMEM, "out of memory: the filter needs %lu bytes",
                       (unsigned long)bytes_of(designed));
    un_arena arena = un_arena_on(memory);
    *filter = take_memory(&arena, &designed);
    **filter = designed;
    start(*filter, plan);
    return UN_OK;
}

void un_filter_reset(un_filter *filter) { start(filter, filter->state->plan); }

un_status un_filter_blame_step(const un_filter_options *options, double energy, un_error *err) {
    double stable = SAFE_STEP_TIMES_ENERGY / energy;
    if (options->method == UN_FILTER_ADALINE) stable /= 2;
    return UN_FAIL(err, UN_EDIVERGED,
                   "the filter diverged with step %g; step %.2g is stable at this level of the "
                   "reference, or leave the step out to have it chosen",
                   options->step, stable);
}

un_status un_filter_status(const un_filter *filter, un_error *err) {
    const un_filter_state *state = filter->state;
    if (!state->diverged) return UN_OK;
    if (state->plan.floor == UN_FLOOR_EPSILON)
        return UN_FAIL(err, UN_EDIVERGED,
                       "the filter diverged with epsilon %g; leave it out for a floor that follows "
                       "the signals' levels",
                       state->plan.epsilon);
    if (state->plan.step == 0)
        return UN_FAIL(err, UN_EDIVERGED, "the weights make the result overflow");
    return un_filter_blame_step(&filter->options, state->energy_bound, err);
}

static un_status process(un_filter *filter, uint32_t bits, const void *primary,
                         const void *references, void *cleaned, size_t count, un_error *err) {
    if (filter->options.bits != bits)
        return UN_FAIL(err, UN_EINVAL, "the filter was made for samples of %u bits",
                       (unsigned)filter->options.bits);
    uint64_t mode = un_flush_subnormals();
    filter->kernels->process(filter->state, primary, references, cleaned, count);
    un_restore_subnormals(mode);
    return un_filter_status(filter, err);
}

un_status un_filter_process_f32(un_filter *filter, const float *primary,
                                const float *const *references, float *cleaned, size_t count,
                                un_error *err) {
    return process(filter, 32, primary, references, cleaned, count, err);
}

un_status un_filter_process_f64(un_filter *filter, const double *primary,
                                const double *const *references, double *cleaned, size_t count,
                                un_error *err) {
    return process(filter, 64, primary, references, cleaned, count, err);
}

float un_filter_sample_f32(un_filter *filter, float primary, const float *references) {
    if (filter->options.bits != 32) return primary;
    return filter->state->sample_f32(filter->state, primary, references);
}

double un_filter_sample_f64(un_filter *filter, double primary, const double *references) {
    if (filter->options.bits != 64) return primary;
    return filter->state->sample_f64(filter->state, primary, references);
}

size_t un_filter_weight_count(const un_filter *filter) {
    return un_plan_weights(&filter->state->plan);
}

void un_filter_get_weights(un_filter *filter, double *weights) {
    uint64_t mode = un_flush_subnormals();
    filter->kernels->get_weights(filter->state, weights);
    un_restore_subnormals(mode);
}

un_status un_filter_set_weights(un_filter *filter, const double *weights, un_error *err) {
    size_t count = un_filter_weight_count(filter);
    if (filter->state->plan.form == UN_FORM_RLS_LATTICE)
        return UN_FAIL(err, UN_EINVAL, "rls takes weights only if it is made with exact_weights");
    for (size_t i = 0; i < count; i++)
        if (!isfinite(weights[i]))
            return UN_FAIL(err, UN_EINVAL, "weight %lu is not finite", (unsigned long)i);
    clear(filter, filter->state->plan);
    for (size_t i = 0; i < count; i++) filter->kernels->set_weight(filter->state, i, weights[i]);
    return UN_OK;
}

const un_curve_point *un_filter_curve(const un_filter *filter, size_t *count, uint64_t *interval) {
    const un_curve *curve = &filter->state->curve;
    *count = curve->count;
    *interval = curve->interval;
    return curve->points;
}
