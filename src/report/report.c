/* Which signals of a task a report watches. */
#include "report/report.h"

#include <string.h>

#include "base/common.h"
#include "jobs/channels.h"
#include "jobs/rates.h"

#define CLEANING UN_CLEANS, "Before", "After", "What was removed"
static const un_job_kind kinds[] = {
    {"cancel", NULL, CLEANING, un_picture_learning, NULL},
    {"enhance", NULL, CLEANING, un_picture_learning, NULL},
    {"dehum", NULL, CLEANING, un_picture_lines, NULL},
    {"project", NULL, CLEANING, un_picture_phase_portrait, NULL},
    {"anc", NULL, UN_CLEANS, "Control off", "Control on", "What was cancelled", un_picture_learning,
     "uncontrolled-out"},
    {"separate", "remove", CLEANING, NULL, NULL},
    {"separate", NULL, UN_UNMIXES, "Channel", "Source", NULL, un_picture_correlations, NULL},
    {"refine apply", NULL, UN_UNMIXES, "Estimate", "Refined", NULL, un_picture_correlations, NULL},
    {"refine train", NULL, UN_UNMIXES, "Estimate", NULL, NULL, un_picture_evolution, NULL},
    {"score", NULL, UN_COMPARES, "Clean", "Estimate", "Their difference", NULL, NULL},
    {"identify", NULL, UN_UNMIXES, "Recording", "Impulse response", NULL, NULL, NULL},
    {"info", NULL, UN_UNMIXES, "Channel", NULL, NULL, NULL, NULL},
    {NULL, NULL, CLEANING, NULL, NULL},
};

static const un_job_kind *kind_of(const un_task *task) {
    const un_job_kind *kind = kinds;
    while (kind->job && (strcmp(kind->job, task->definition->job.name) != 0 ||
                         (kind->given && !un_task_given(task, kind->given))))
        kind++;
    return kind;
}

/* Of several rates, the fastest is the one that the job tells about. */
static uint32_t first_target(const un_layout *layout, const bool *is_target) {
    uint32_t first = 0;
    for (uint32_t c = 0, fastest = 0; c < layout->channels; c++)
        if (is_target[c] && layout->channel[c].per_frame > fastest)
            fastest = layout->channel[c].per_frame, first = c;
    return first;
}

static un_status choose_watches(un_report *report, const char *name, un_error *err) {
    static const bool none[UN_MAX_CHANNELS];
    const un_task *task = report->task;
    un_job_shape shape = report->kind->shape;
    UN_TRY(un_choose_roles(task, report->shown, report->is_reference, err));
    uint32_t channel = first_target(&task->inputs[0]->layout, report->shown);
    if (name) UN_TRY(un_find_channel(task->inputs[0], name, &channel, err));
    for (uint32_t c = 0; shape != UN_UNMIXES && c < UN_MAX_CHANNELS; c++)
        report->shown[c] = c == channel;

    report->input = (un_watch){.pool = &report->pool,
                               .wanted = report->shown,
                               .first = shape == UN_UNMIXES && name ? channel : 0,
                               .rate = un_frame_rate(task)};
    report->before = report->input;
    report->before.leader = &report->input;
    report->after = report->reference = report->unwatched = report->before;
    report->unwatched.wanted = none;
    if (shape != UN_CLEANS) report->after.wanted = NULL;
    /* The match is known only afterwards, and most likely lies near. */
    if (shape == UN_COMPARES) report->after.first = channel - channel % UN_MOST_TRACES;
    return UN_OK;
}

static void tap_source(un_source **source, un_watch *watch) {
    un_source *tap = un_tap_source(*source, watch);
    if (tap) *source = tap;
}

/* References in the primary's own file come first. The watch takes one channel only. */
static void tap_reference(un_report *report) {
    un_task *task = report->task;
    bool *wanted = report->is_reference;
    un_source **source = &task->inputs[un_reference_channels(task)->count == 0];
    if (source == task->inputs + task->input_count) return;
    const un_layout *layout = &(*source)->layout, *primary = &task->inputs[0]->layout;
    if (layout->rate > 0 && primary->rate > 0)
        report->reference.rate *= un_rate_beside(layout, primary) / primary->rate;
    for (uint32_t c = 0, seen = 0; c < layout->channels; c++)
        wanted[c] = (source == task->inputs ? wanted[c] : !layout->channel[c].auxiliary) && !seen++;
    report->reference.wanted = wanted;
    tap_source(source, &report->reference);
}

static void tap_sinks(un_report *report) {
    const char *before_sink = report->kind->before_sink;
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&report->task->definition->job, i)); i++) {
        if (row->type != UN_OPT_SINK) continue;
        un_sink **sink = un_task_field(report->task, i);
        bool is_before = before_sink && strcmp(row->name, before_sink) == 0;
        if (!*sink && !is_before) continue;
        un_watch *watch = row->letter == 'o' ? &report->after : &report->unwatched;
        *sink = un_tap_sink(*sink, is_before ? &report->before : watch);
        report->task->given[i] = true;
    }
}

un_status un_report_create(un_report **report, un_task *task, const char *channel, un_error *err) {
    *report = NULL;
    if (task->has_run || task->input_count < un_max(1, task->definition->job.min_inputs))
        return UN_FAIL(err, UN_EINVAL, "a report needs a task that has its inputs and has not run");

    un_report *made = un_alloc(1, sizeof *made);
    if (!made) return UN_OUT_OF_MEMORY(err);
    *made = (un_report){.task = task, .kind = kind_of(task)};
    un_status status = choose_watches(made, channel, err);
    if (status == UN_OK) {
        made->folders = un_folders_of(task, &made->pool);
        tap_source(&task->inputs[0], &made->input);
        if (un_reference_channels(task)) tap_reference(made);
        if (made->kind->shape == UN_COMPARES) tap_source(&task->inputs[1], &made->after);
        tap_sinks(made);
        task->has_run = made->pool.failed; /* Half tapped, it must not run. */
        if (made->pool.failed) status = UN_OUT_OF_MEMORY(err);
    }
    if (status == UN_OK)
        *report = made;
    else
        un_report_destroy(made);
    return status;
}

void un_report_destroy(un_report *report) {
    if (!report) return;
    un_page_free(&report->page);
    un_pool_free(&report->pool);
    un_free(report);
}
