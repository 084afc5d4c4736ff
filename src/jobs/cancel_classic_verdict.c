/* What a run of a textbook filter tells the user. */
#include <math.h>

#include "adaptive/filter.h"
#include "base/common.h"
#include "jobs/cancel_classic.h"
#include "numeric/delay.h"
#include "numeric/level.h"

enum { MOST_SHOWN_TAPS = 4096, MOST_SHOWN_WEIGHTS = 16384, NEAR_FRAMES = 8192 };
enum { DRIFT_FRAMES = 4096, MOST_DRIFT_PPM = 2000 };
static const double POOR_DB = 6, FUTILE_DB = 1; /* Below these, a lag may be near, or anywhere. */
static const double SHORT_MEMORY = 0.25;        /* Weights times 1 - forgetting. */

static void add_curve(un_verdict *verdict, const un_filter *filter) {
    size_t count;
    uint64_t interval;
    const un_curve_point *points = un_filter_curve(filter, &count, &interval);
    cJSON *curve = un_fact(verdict, "learning_curve", cJSON_CreateObject());
    un_fact_in(verdict, curve, "interval_samples", cJSON_CreateNumber((double)interval));
    cJSON *primary = un_fact_in(verdict, curve, "primary", cJSON_CreateArray());
    cJSON *cleaned = un_fact_in(verdict, curve, "cleaned", cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        un_fact_in(verdict, primary, NULL, cJSON_CreateNumber(points[i].primary));
        un_fact_in(verdict, cleaned, NULL, cJSON_CreateNumber(points[i].cleaned));
    }
}

static un_status add_weights(const un_classic_run *run, un_filter *filter, un_error *err) {
    un_task *task = run->feed->task;
    /* The lattice takes taps^2 steps to estimate its weights. */
    if (filter->state->plan.form == UN_FORM_RLS_LATTICE && run->options.taps > MOST_SHOWN_TAPS)
        return UN_OK;
    double *weights = un_pool_take(&task->pool, un_classic_weight_count(run), sizeof *weights);
    if (!weights) return UN_OUT_OF_MEMORY(err);
    un_filter_get_weights(filter, weights);
    un_classic_describe(run, &task->verdict, task->verdict.facts, weights,
                        un_min(MOST_SHOWN_TAPS, MOST_SHOWN_WEIGHTS / run->options.references));
    return UN_OK;
}

static void say_fit(const un_classic_run *run, un_verdict *verdict) {
    cJSON *channel = cJSON_GetArrayItem(cJSON_GetObjectItem(verdict->facts, "channels"), 0);
    for (uint32_t t = 0; channel; t++, channel = channel->next)
        un_fact_in(verdict, channel, "least_error", cJSON_CreateNumber(run->fits[t].least_error));
    un_fact(verdict, "least_error", cJSON_CreateNumber(run->fits->least_error));
    un_fact(verdict, "rank", cJSON_CreateNumber((double)run->fits->rank));
    un_say(verdict, "With %u taps, the least mean square error is %.6g%s.", run->options.taps,
           run->fits->least_error, run->feed->targets > 1 ? " in the first channel" : "");
    if (run->fits->rank < un_classic_weight_count(run))
        un_say(verdict,
               "The data settle only %zu of the %zu weights; the smallest that fit were used.",
               run->fits->rank, un_classic_weight_count(run));
}

static void say_settings(const un_classic_run *run, const un_filter_plan *plan,
                         un_verdict *verdict) {
    const char *name = un_cancel_methods[run->method];
    uint32_t taps = run->options.taps;
    if (run->options.step == 0) {
        un_fact(verdict, "step", cJSON_CreateNumber(0));
        un_say(verdict, "Applied %u taps without learning.", taps);
    } else if (run->method == UN_CANCEL_RLS) {
        un_fact(verdict, "forgetting", cJSON_CreateNumber(plan->forgetting));
        un_say(verdict, "Ran rls with %u taps and forgetting %.8g.", taps, plan->forgetting);
        double weights = (double)un_classic_weight_count(run);
        if (weights * (1 - plan->forgetting) > SHORT_MEMORY)
            un_say(verdict, "That memory is too short for so many taps: try --forgetting %.8g.",
                   1 - pow(10, -ceil(log10(weights)) - 2));
    } else if (plan->floor == UN_FLOOR_PEAK) {
        un_say(verdict, "Ran %s with %u taps, and a step set by the reference's highest level.",
               name, taps);
    } else {
        double step = isnan(run->options.step) ? plan->step : run->options.step;
        un_fact(verdict, "step", cJSON_CreateNumber(step));
        un_say(verdict, "Ran %s with %u taps and step %g.", name, taps, step);
    }
}

/* Finds a lag that the taps do not reach, if there is one. A filter that removes something lies
 * near the noise in time, which a shorter search finds. */
static un_status find_lag(const un_classic_run *run, bool near, un_delay *delay, un_error *err) {
    const un_opening *o = &run->opening;
    size_t frames =
        near ? un_min(o->frames, NEAR_FRAMES + 4 * (size_t)run->options.taps) : o->frames;
    for (uint32_t r = 0; r < o->reference_count; r++) {
        UN_TRY(un_find_delay(o->targets[0], o->references[r], frames, frames / 4,
                             (un_isa)run->options.isa, delay, err));
        delay->found &= delay->lag < 0 || delay->lag >= (ptrdiff_t)run->options.taps;
        if (delay->found) break;
    }
    return UN_OK;
}

static void say_lag(un_verdict *verdict, ptrdiff_t lag, uint32_t taps) {
    un_fact(verdict, "lag_samples", cJSON_CreateNumber((double)lag));
    if (lag < 0)
        un_say(verdict,
               "The reference comes %td samples late, a lag that no textbook filter can undo. "
               "Check the order of the inputs, or leave out --method, which aligns them.",
               -lag);
    else
        un_say(verdict,
               "The noise reaches the primary with a lag of %td samples, beyond the %u taps. Give "
               "more taps than that, or leave out --method, which aligns the inputs.",
               lag, taps);
}

/* How far the lag moves from the opening's start to its end, if its middle lies in line; or 0. */
static un_status find_drift(const un_classic_run *run, double *ppm, un_error *err) {
    enum { STRETCHES = 3 };
    const un_opening *o = &run->opening;
    size_t frames = un_min(o->frames / STRETCHES, DRIFT_FRAMES + 4 * (size_t)run->options.taps);
    size_t stride = (o->frames - frames) / (STRETCHES - 1);
    un_delay at[STRETCHES];
    *ppm = 0;
    for (size_t i = 0; i < STRETCHES; i++) {
        UN_TRY(un_find_delay(o->targets[0] + i * stride, o->references[0] + i * stride, frames,
                             frames / 4, (un_isa)run->options.isa, &at[i], err));
        if (!at[i].found || (i > 0 && at[i].lag == at[i - 1].lag)) return UN_OK;
    }
    double first = (double)(at[1].lag - at[0].lag), second = (double)(at[2].lag - at[1].lag);
    double slope = 1e6 * (first + second) / (2 * (double)stride);
    if (fabs(first - second) <= 1 && fabs(slope) <= MOST_DRIFT_PPM) *ppm = slope;
    return UN_OK;
}

static un_status explain_a_poor_result(const un_classic_run *run, double removed, bool *explained,
                                       un_error *err) {
    un_verdict *verdict = &run->feed->task->verdict;
    un_delay delay = {0};
    double ppm;
    UN_TRY(find_lag(run, removed > FUTILE_DB, &delay, err));
    UN_TRY(find_drift(run, &ppm, err));
    if (delay.found) say_lag(verdict, delay.lag, run->options.taps);
    if (ppm != 0) {
        un_fact(verdict, "drift_ppm", cJSON_CreateNumber(ppm));
        un_say(verdict,
               "The lag moves, as if the two clocks differed by about %.0f ppm, which a textbook "
               "filter follows poorly. Leave out --method, which tracks that.",
               fabs(ppm));
    }
    *explained = delay.found || ppm != 0;
    return UN_OK;
}

/* What the first channel's filter removed, without what later stages did. */
static double own_removed_db(const un_filter *filter) {
    size_t count;
    uint64_t interval;
    const un_curve_point *points = un_filter_curve(filter, &count, &interval);
    double primary = 0, cleaned = 0;
    for (size_t i = 0; i < count; i++) primary += points[i].primary, cleaned += points[i].cleaned;
    return primary > 0 ? 10 * log10(primary / cleaned) : 0;
}

static bool has_offset(un_level level) {
    return level.deviation > 0 && fabs(level.mean) > level.deviation;
}

static void mention_offsets(const un_classic_run *run, const un_outlet *outlet,
                            un_verdict *verdict) {
    const un_opening *o = &run->opening;
    if (run->options.bias || (run->options.step == 0 && !run->fits)) return;
    bool found = false;
    for (uint32_t t = 0; t < run->feed->targets; t++)
        found |= has_offset(un_outlet_input_level(outlet, t));
    for (uint32_t r = 0; r < o->reference_count; r++)
        found |=
            has_offset(un_measure_level(o->references[r], o->frames, (un_isa)run->options.isa));
    if (found)
        un_say(verdict, "An input has a large offset, which misleads a textbook filter: add "
                        "--bias, or leave out --method, which keeps the offset.");
}

un_status un_classic_verdict(const un_classic_run *run, const un_outlet *outlet, un_filter *filter,
                             un_error *err) {
    un_verdict *verdict = &run->feed->task->verdict;
    bool little = un_cancel_say_removed(outlet);
    un_fact(verdict, "taps", cJSON_CreateNumber(run->options.taps));
    un_fact(verdict, "precision_bits", cJSON_CreateNumber(run->options.bits));
    if (run->fits)
        say_fit(run, verdict);
    else
        say_settings(run, &filter->state->plan, verdict);
    add_curve(verdict, filter);
    UN_TRY(add_weights(run, filter, err));

    mention_offsets(run, outlet, verdict);

    double removed = outlet->stages ? own_removed_db(filter) : un_outlet_removed_db(outlet);
    if (outlet->stages && !little && removed < UN_CANCEL_LITTLE_DB) {
        un_say(verdict, "The filter itself removed almost nothing%s.",
               run->feed->targets > 1 ? " from the first channel" : "");
        little = true;
    }
    bool explained = false;
    if (run->opening.frames && removed < POOR_DB)
        UN_TRY(explain_a_poor_result(run, removed, &explained, err));
    if (explained) return UN_OK;
    if (run->opening.frames == 0 && (outlet->stages || !un_outlet_changed(outlet)))
        un_say(verdict, "The reference is silent.");
    else if (little)
        un_say(verdict, "Check that the reference hears the noise and that the primary is named "
                        "first. Then try other settings, or leave out --method.");
    return UN_OK;
}
