#include "jobs/run_rates.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/layout.h"
#include "jobs/channels.h"
#include "jobs/merge.h"
#include "jobs/rates.h"
#include "jobs/view.h"

extern const un_job_definition un_convert_job;

typedef struct {
    un_task *task;
    bool is_target[UN_MAX_CHANNELS], is_reference[UN_MAX_CHANNELS];
    uint32_t per_frame[UN_MAX_CHANNELS]; /* Of each run. */
    size_t runs;
    bool skips_rates; /* Other rates have channels to work on, but the job takes only one. */
    size_t sink_option[UN_MAX_OPTIONS], sinks; /* The main output first. */
    un_collector *collectors;                  /* For each sink, for each run. */
} plan;

static void list_sinks(plan *p) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&p->task->definition->job, i)); i++) {
        if (row->type != UN_OPT_SINK || !p->task->given[i]) continue;
        size_t place = row->letter == 'o' ? 0 : p->sinks;
        p->sink_option[p->sinks++] = p->sink_option[place];
        p->sink_option[place] = i;
    }
}

/* Runs the job with every further input at the rate of the first. */
static un_status run_with_references(un_task *task, un_error *err) {
    bool resamples = un_reference_channels(task);
    un_source **real = un_pool_take(&task->pool, task->input_count, sizeof *real);
    if (!real) return UN_OUT_OF_MEMORY(err);
    double stated = task->inputs[0]->layout.rate;
    double rate = stated > 0 ? stated : isnan(task->common.rate) ? 0 : task->common.rate;
    un_status status = UN_OK;
    for (uint32_t i = 1; resamples && status == UN_OK && i < task->input_count; i++) {
        un_source *source = task->inputs[i];
        const un_layout *layout = &source->layout;
        double own = un_rate_beside(layout, &task->inputs[0]->layout);
        if (!(rate > 0 && own > 0) || (own == rate && un_has_one_rate(layout))) continue;
        bool wanted[UN_MAX_CHANNELS];
        for (uint32_t c = 0; c < layout->channels; c++) wanted[c] = !layout->channel[c].auxiliary;
        status = un_view_open(&task->inputs[i], &task->pool, source, own, rate, wanted, err);
        if (status == UN_OK) real[i] = source;
    }
    if (status == UN_OK) status = task->definition->run(task, task->settings, err);
    for (uint32_t i = 1; i < task->input_count; i++) {
        if (!real[i]) continue;
        task->inputs[i]->close(task->inputs[i]);
        task->inputs[i] = real[i];
        if (!un_same_rate(real[i]->layout.rate, rate) || !un_has_one_rate(&real[i]->layout))
            un_say(&task->verdict, "%s was resampled to %.10g Hz.", real[i]->name, rate);
    }
    return status;
}

static un_status find_runs(plan *p, un_error *err) {
    const un_source *primary = p->task->inputs[0];
    const un_layout *layout = &primary->layout;
    UN_TRY(un_choose_roles(p->task, p->is_target, p->is_reference, err));
    for (uint32_t below = UINT32_MAX;; below = p->per_frame[p->runs++]) {
        uint32_t fastest = 0;
        for (uint32_t c = 0; c < layout->channels; c++) {
            uint32_t own = layout->channel[c].per_frame;
            if (p->is_target[c] && own < below && own > fastest) fastest = own;
        }
        p->skips_rates = fastest > 0 && p->runs > 0 && p->task->definition->one_rate;
        if (fastest == 0 || p->skips_rates) break;
        p->per_frame[p->runs] = fastest;
    }
    if (!primary->rewind)
        return UN_FAIL(err, UN_EINVAL, "%s has several rates, so it cannot come from a pipe",
                       primary->name);
    return p->runs ? UN_OK
                   : UN_FAIL(err, UN_EINVAL, "%s has no channel left to work on", primary->name);
}

static un_collector *collector_of(const plan *p, size_t sink, size_t run) {
    return &p->collectors[sink * p->runs + run];
}

static un_status rewind_if_possible(un_source *source, un_error *err) {
    if (source->rewind) return source->rewind(source, err);
    return UN_FAIL(err, UN_EINVAL, "%s is a pipe, but is needed once for each rate", source->name);
}

/* Gives `part` the task's settings, but this run's channels and sinks. */
static un_status set_up(const plan *p, size_t run, un_task *part, un_error *err) {
    const un_task *task = p->task;
    const un_layout *layout = &task->inputs[0]->layout;
    memcpy(part->settings, task->settings, task->definition->settings_size);
    memcpy(part->given, task->given, sizeof part->given);
    part->common = task->common;
    part->common.channels = (un_list){0};
    if (!isnan(task->common.rate)) part->common.rate = un_frame_rate(task) * p->per_frame[run];
    part->machine = task->machine;
    un_task_on_progress(part, task->progress, task->progress_context);
    for (uint32_t c = 0; task->common.channels.count && c < layout->channels; c++) {
        char number[sizeof "4294967295"];
        snprintf(number, sizeof number, "%u", c + 1);
        if (p->is_target[c] && layout->channel[c].per_frame == p->per_frame[run])
            UN_TRY(un_task_set(part, "channel", number, err));
    }
    for (size_t s = 0; s < p->sinks; s++) {
        un_collector *collector = collector_of(p, s, run);
        *collector = (un_collector){.real = *(un_sink **)un_task_field(task, p->sink_option[s]),
                                    .task = p->task,
                                    .per_frame = p->per_frame[run],
                                    .is_main = s == 0,
                                    .is_alone = p->runs == 1};
        un_collector_init(collector);
        bool is_written = run > 0 && collector_of(p, s, 0)->forwards;
        *(un_sink **)un_task_field(part, p->sink_option[s]) = is_written ? NULL : &collector->sink;
        part->given[p->sink_option[s]] = !is_written;
    }
    for (uint32_t i = 0; i < task->input_count; i++) {
        if (run > 0) UN_TRY(rewind_if_possible(task->inputs[i], err));
        UN_TRY(un_task_add_input(part, task->inputs[i], err));
    }
    return UN_OK;
}

static un_status run_part(const plan *p, size_t run, un_task *part, un_error *err) {
    UN_TRY(set_up(p, run, part, err));
    un_source *primary = part->inputs[0];
    double frame_rate = primary->layout.rate > 0 ? primary->layout.rate : 1;
    UN_TRY(un_view_open(&part->inputs[0], &part->pool, primary, frame_rate,
                        frame_rate * p->per_frame[run], p->is_reference, err));
    if (!(primary->layout.rate > 0)) part->inputs[0]->layout.rate = 0;
    un_status status = run_with_references(part, err);
    part->inputs[0]->close(part->inputs[0]);
    return status;
}

/* The first run's verdict and documents are the task's. */
static void adopt_results(un_task *task, un_task *part) {
    un_verdict verdict = task->verdict;
    task->verdict = part->verdict;
    part->verdict = verdict;
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&task->definition->job, i)); i++)
        if (row->type == UN_OPT_DOCUMENT_OUT)
            *(un_document *)un_task_field(task, i) = *(un_document *)un_task_field(part, i);
    un_pool_adopt(&task->pool, &part->pool);
}

static void append_results(un_verdict *verdict, const un_verdict *part, double rate) {
    un_say(verdict, "At %.10g Hz: %s", rate, part->words.data ? part->words.data : "");
    cJSON *others = cJSON_GetObjectItem(verdict->facts, "other_rates");
    if (!others) others = un_fact(verdict, "other_rates", cJSON_CreateArray());
    un_fact_in(verdict, others, NULL, cJSON_Duplicate(part->facts, true));
    verdict->failed |= part->failed || part->words.failed;
}

static un_status run_one(const plan *p, size_t run, un_error *err) {
    un_task *task = p->task, *part;
    UN_TRY(un_task_create(&part, &task->definition->job, err));
    un_error why = {""};
    un_status status = run_part(p, run, part, &why);
    double rate = un_frame_rate(task) * p->per_frame[run];
    /* Slow channels that nobody asked for, such as a temperature, may not suit the job. */
    bool is_unfit =
        (status == UN_EINVAL || status == UN_EDATA) && run > 0 && !task->common.channels.count;
    if (status == UN_OK && run == 0) adopt_results(task, part);
    if (status == UN_OK && run > 0) append_results(&task->verdict, &part->verdict, rate);
    if (is_unfit)
        un_say(&task->verdict, "The channels at %.10g Hz pass unchanged: %s.", rate, why.text);
    for (size_t s = 0; is_unfit && s < p->sinks; s++) collector_of(p, s, run)->finished = false;
    un_task_destroy(part);
    return status == UN_OK || is_unfit ? UN_OK : UN_FAIL(err, status, "%s", why.text);
}

static un_status run_and_merge(const plan *p, un_error *err) {
    UN_TRY(run_one(p, 0, err));
    for (size_t run = 1; run < p->runs && !collector_of(p, 0, 0)->forwards; run++)
        UN_TRY(run_one(p, run, err));
    for (size_t s = 0; s < p->sinks; s++) {
        un_collector *first = collector_of(p, s, 0);
        if (first->finished && !first->forwards) UN_TRY(un_merge(first, p->runs, err));
        if (first->forwards && (s == 0 || p->runs > 1))
            un_say(&p->task->verdict, "Only the channels at %.10g Hz went into %s.",
                   un_frame_rate(p->task) * p->per_frame[0], first->real->name);
    }
    if (p->skips_rates && !collector_of(p, 0, 0)->forwards)
        un_say(&p->task->verdict,
               "Only the channels at %.10g Hz were used; the others pass unchanged.",
               un_frame_rate(p->task) * p->per_frame[0]);
    return UN_OK;
}

un_status un_run_at_each_rate(un_task *task, un_error *err) {
    plan p = {.task = task};
    list_sinks(&p);
    /* Jobs that write no recording, and convert, see the inputs as they are. */
    if (task->input_count == 0 || p.sinks == 0 || task->definition == &un_convert_job)
        return task->definition->run(task, task->settings, err);
    for (uint32_t i = 0; i < task->input_count; i++)
        UN_TRY(un_check_channel_count(task->inputs[i], err));
    if (un_has_one_rate(&task->inputs[0]->layout)) return run_with_references(task, err);

    UN_TRY(find_runs(&p, err));
    p.collectors = un_pool_take(&task->pool, p.sinks * p.runs, sizeof *p.collectors);
    if (!p.collectors) return UN_OUT_OF_MEMORY(err);
    un_status status = run_and_merge(&p, err);
    for (size_t i = 0; i < p.sinks * p.runs; i++) un_spool_close(&p.collectors[i].spool);
    return status;
}
