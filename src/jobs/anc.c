/* unnoise anc: simulates active noise control on given paths. */
#include <math.h>

#include "jobs/anc_loop.h"
#include "jobs/outlet.h"
#include "jobs/timeline.h"
#include "jobs/weights_fact.h"

enum { BLOCK = 256, LAST_PART = 4 /* The verdict is on the last quarter. */ };
static const double LITTLE_DB = 3, MOST_DB = 300;

typedef struct {
    un_sink *output, *uncontrolled;
    un_source *primary, *secondary, *model;
    double microphone_noise;
    un_anc_options controller;
} anc_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(anc_settings, "where the residual goes: what the microphone hears"),
    {.name = "primary-path",
     .type = UN_OPT_SOURCE,
     .offset = offsetof(anc_settings, primary),
     .required = true,
     .value_name = "FILE",
     .help = "the impulse response from the noise to the microphone"},
    {.name = "secondary-path",
     .type = UN_OPT_SOURCE,
     .offset = offsetof(anc_settings, secondary),
     .required = true,
     .value_name = "FILE",
     .help = "the impulse response from the loudspeaker to the microphone"},
    {.name = "secondary-model",
     .type = UN_OPT_SOURCE,
     .offset = offsetof(anc_settings, model),
     .value_name = "FILE",
     .help = "what the controller takes the secondary path to be; by default the truth",
     .advice = "The command identify measures one from a recording."},
    {.name = "microphone-noise",
     .off_by_default = true,
     .type = UN_OPT_REAL,
     .offset = offsetof(anc_settings, microphone_noise),
     .def = NAN,
     .min = -200,
     .max = 20,
     .value_name = "DB",
     .help = "the level of the microphone's own hiss against the noise; by default there is none"},
    {.name = "uncontrolled-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(anc_settings, uncontrolled),
     .value_name = "FILE",
     .help = "where to write what the microphone hears with the loudspeaker off"},
    {0},
};

typedef struct {
    un_feed feed;
    un_outlet residual, uncontrolled;
    un_duct duct;
    un_anc_loop *loops;
    un_timeline attenuation; /* Of the first channel. */
} simulation;

static un_status read_path(simulation *s, un_source *source, un_path *path, un_error *err) {
    double rate = source->layout.rate;
    if (rate > 0 && s->feed.rate > 0 && fabs(rate / s->feed.rate - 1) > 1e-3)
        return UN_FAIL(err, UN_EDATA, "%s is at %g Hz, but the noise is at %g Hz", source->name,
                       rate, s->feed.rate);
    return un_read_path(s->feed.task, source, path, err);
}

static un_status build_duct(simulation *s, const anc_settings *settings, un_error *err) {
    un_task *task = s->feed.task;
    un_duct *duct = &s->duct;
    UN_TRY(read_path(s, settings->primary, &duct->primary, err));
    UN_TRY(read_path(s, settings->secondary, &duct->secondary, err));
    duct->model = duct->secondary;
    if (settings->model) UN_TRY(read_path(s, settings->model, &duct->model, err));
    double hiss = settings->microphone_noise;
    duct->microphone_noise = isnan(hiss) ? 0 : pow(10, hiss / 20);
    duct->controller = settings->controller;
    duct->controller.size = sizeof duct->controller, duct->controller.isa = task->machine.isa;
    duct->controller.model_taps = (uint32_t)duct->model.count;
    if (un_task_given(task, "step") && !un_task_given(task, "method"))
        duct->controller.method = UN_ANC_NLMS;
    if (un_task_given(task, "step") && duct->controller.method != UN_ANC_NLMS)
        return UN_FAIL(err, UN_EINVAL, "kalman takes no step");
    s->loops = un_pool_take(&task->pool, s->feed.targets, sizeof *s->loops);
    if (!s->loops) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < s->feed.targets; t++)
        UN_TRY(un_anc_loop_open(&s->loops[t], duct, task, t, err));
    return UN_OK;
}

static void note_attenuation(simulation *s, const double *before, const double *after,
                             size_t count) {
    double sums[2] = {0};
    for (size_t n = 0; n < count; n++)
        if (isfinite(before[n])) sums[0] += un_square(before[n]), sums[1] += un_square(after[n]);
    un_timeline_add(&s->attenuation, s->residual.position, sums[0], sums[1]);
}

static un_status simulate(simulation *s, un_error *err) {
    un_pool *pool = &s->feed.task->pool;
    double **rows = un_pool_rows(pool, s->feed.rows, BLOCK);
    double **residual = un_pool_rows(pool, s->feed.targets, BLOCK);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    for (size_t got;;) {
        UN_TRY(un_feed_read(&s->feed, rows, 0, BLOCK, &got, err));
        if (got == 0) return UN_OK;
        for (uint32_t t = 0; t < s->feed.targets; t++)
            un_anc_loop_run(&s->loops[t], rows[t], residual[t], got);
        note_attenuation(s, rows[0], residual[0], got);
        UN_TRY(un_outlet_write(&s->residual, rows, residual, 0, got, err));
        if (s->uncontrolled.output)
            UN_TRY(un_outlet_write(&s->uncontrolled, rows, rows, 0, got, err));
    }
}

static double final_attenuation(const un_timeline *timeline) {
    double before = 0, after = 0;
    for (size_t i = timeline->count - un_divide_up(timeline->count, LAST_PART); i < timeline->count;
         i++)
        before += timeline->above[i], after += timeline->below[i];
    return before > 0 ? fmin(10 * log10(before / after), MOST_DB) : 0;
}

static un_status give_verdict(const simulation *s, un_error *err) {
    un_task *task = s->feed.task;
    un_verdict *verdict = &task->verdict;
    double attenuation = final_attenuation(&s->attenuation);
    uint32_t trips = 0, taps = s->duct.controller.taps;
    for (uint32_t t = 0; t < s->feed.targets; t++)
        trips += un_anc_guard_trips(s->loops[t].controller);
    un_say(verdict, "Over the last quarter, control made the noise %.1f dB %s.", fabs(attenuation),
           attenuation < 0 ? "louder" : "quieter");
    if (trips)
        un_say(verdict,
               "The guard muted the loudspeaker %u time%s, since it made the noise worse. "
               "Check the sign and the delay of the secondary path's model.",
               trips, un_plural(trips));
    else if (attenuation < LITTLE_DB)
        un_say(verdict, "That is little. Random noise can be cancelled only if the secondary path "
                        "is quicker than the primary; more --taps or a longer input may help too.");
    un_outlet_remark(&s->residual);

    double *weights = un_pool_take(&task->pool, taps, sizeof *weights);
    if (!weights) return UN_OUT_OF_MEMORY(err);
    un_anc_get_weights(s->loops[0].controller, weights);
    for (uint32_t k = 0; k < taps; k++) weights[k] *= s->duct.primary.norm;
    un_weights_fact(verdict, weights, taps);
    un_fact(verdict, "final_attenuation_db", cJSON_CreateNumber(attenuation));
    un_fact(verdict, "guard_trips", cJSON_CreateNumber(trips));
    un_timeline_fact(&s->attenuation, verdict, "attenuation_db", true);
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    const anc_settings *settings = values;
    simulation s = {.attenuation.step = BLOCK};
    UN_TRY(un_feed_open(&s.feed, task, err));
    UN_TRY(build_duct(&s, settings, err));
    UN_TRY(un_outlet_open(&s.residual, &s.feed, settings->output, NULL, err));
    un_sink *uncontrolled = settings->uncontrolled;
    if (uncontrolled) UN_TRY(un_outlet_open(&s.uncontrolled, &s.feed, uncontrolled, NULL, err));
    UN_TRY(simulate(&s, err));
    if (uncontrolled) UN_TRY(uncontrolled->finish(uncontrolled, err));
    UN_TRY(un_outlet_finish(&s.residual, err));
    return give_verdict(&s, err);
}

const un_job_definition un_anc_job = {
    .job = {.name = "anc",
            .inputs = "NOISE",
            .summary = "simulate a loudspeaker that cancels noise in the air",
            .description =
                "NOISE reaches a microphone through the primary path. A controller hears "
                "both, and drives a loudspeaker, whose sound reaches the microphone "
                "through the secondary path. A path is a file with one tap on each line.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0}, {un_anc_table + UN_ANC_OWN_ROWS, offsetof(anc_settings, controller)}},
    .settings_size = sizeof(anc_settings),
    .run = run,
    .one_rate = true,
};
