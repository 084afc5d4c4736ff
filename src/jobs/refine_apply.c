/* unnoise refine apply. */
#include <math.h>

#include "jobs/derived.h"
#include "separation/refiner/refiner.h"

enum { BLOCK = 4096 };
static const double NOTABLE_SHARE = 0.01;

typedef struct {
    un_sink *output;
    const char *model;
} settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(settings, "where the refined sources go"),
    {.name = "model",
     .type = UN_OPT_DOCUMENT_IN,
     .offset = offsetof(settings, model),
     .required = true,
     .value_name = "MODEL",
     .help = "the file that refine train wrote"},
    {0},
};

/* Counts the frames that lie outside what the refiner was trained on. */
static un_status inspect(const un_refiner *r, double *const *rows, double *const *refined,
                         size_t frames, int64_t *outside, un_error *err) {
    for (size_t t = 0; t < frames; t++) {
        bool is_outside = false, is_gap = false;
        for (size_t c = 0; c < r->found.inputs; c++) {
            is_outside |= rows[c][t] < r->least[c] || rows[c][t] > r->most[c];
            is_gap |= !isfinite(rows[c][t]);
        }
        for (size_t k = 0; !is_gap && k < r->found.outputs; k++)
            if (isnan(refined[k][t]))
                return UN_FAIL(err, UN_EDATA, "the model's output overflows on this input");
        *outside += is_outside && !is_gap;
    }
    return UN_OK;
}

static void give_verdict(const un_derived *out, const un_refinement *found, int64_t outside) {
    un_verdict *verdict = &out->feed->task->verdict;
    un_fact(verdict, "sources", cJSON_CreateNumber(found->outputs));
    un_fact(verdict, "active_neurons", cJSON_CreateNumber(found->active_neurons));
    un_fact(verdict, "frames_outside_training", cJSON_CreateNumber((double)outside));
    un_say(verdict, "Refined %u source%s with %u active neuron%s.", found->outputs,
           un_plural(found->outputs), found->active_neurons, un_plural(found->active_neurons));
    if (found->active_neurons && (double)outside > NOTABLE_SHARE * (double)out->position)
        un_say(
            verdict,
            "%.0f%% of the samples lie outside the range that the model was trained on, where it "
            "can only guess. Train on a stretch that is as loud as the rest.",
            100 * (double)outside / (double)out->position);
    un_derived_remark(out);
}

static un_status apply(un_feed *feed, const un_refiner *refiner, un_sink *sink, un_error *err) {
    const un_refinement *found = &refiner->found;
    if (feed->targets != found->inputs)
        return UN_FAIL(err, UN_EDATA, "the model was trained on %u channel%s, but %s has %u",
                       found->inputs, un_plural(found->inputs), feed->primary->name, feed->targets);
    double **rows = un_pool_rows(&feed->task->pool, feed->rows, BLOCK);
    double **refined = un_pool_rows(&feed->task->pool, found->outputs, BLOCK);
    if (feed->task->pool.failed) return UN_OUT_OF_MEMORY(err);
    un_derived out;
    int64_t outside = 0;
    UN_TRY(un_derived_open(&out, feed, sink, found->outputs, NULL, err));
    for (size_t got = BLOCK; got == BLOCK;) {
        UN_TRY(un_feed_read(feed, rows, 0, BLOCK, &got, err));
        UN_TRY(un_refiner_apply(refiner, (const double *const *)rows, got, refined, err));
        UN_TRY(inspect(refiner, rows, refined, got, &outside, err));
        UN_TRY(un_derived_write(&out, rows, refined, 0, got, err));
    }
    UN_TRY(un_derived_finish(&out, err));
    give_verdict(&out, found, outside);
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    const settings *s = values;
    un_feed feed;
    un_refiner *refiner;
    UN_TRY(un_feed_open(&feed, task, err));
    UN_TRY(un_refiner_load(&refiner, s->model, task->machine.isa, err));
    un_status status = apply(&feed, refiner, s->output, err);
    un_refiner_destroy(refiner);
    return status;
}

const un_job_definition un_refine_apply_job = {
    .job = {.name = "refine apply",
            .inputs = "IN",
            .summary = "pass separated sources through a trained refiner",
            .description = "IN must come from the same sensors and the same run of separate as the "
                           "estimates that the model was trained on. Separate the whole recording "
                           "once, train on the stretch whose true sources are known, and apply the "
                           "model to all of it.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0}},
    .settings_size = sizeof(settings),
    .run = run,
    .one_rate = true,
};
