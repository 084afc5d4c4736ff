/* A report: which signals of a task are watched, and in what order they are shown. */
#include "report/report.h"

#include <locale.h>
#include <math.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "base/common.h"
#include "jobs/channels.h"
#include "jobs/rates.h"
#include "report/pictures.h"

typedef enum {
    CLEANS,  /* One channel, before and after. */
    UNMIXES, /* All channels in, all channels out. */
    COMPARES /* A channel of the first input, and its match in the second. */
} job_shape;

typedef struct {
    const char *job;
    const char *given; /* An option that the row is for, or NULL. */
    job_shape shape;
    const char *before, *after, *difference;
    un_picture_fn *picture;
    const char *before_sink; /* Holds the "before", when the first input does not. */
} job_kind;

#define CLEANING CLEANS, "Before", "After", "What was removed"
static const job_kind kinds[] = {
    {"cancel", NULL, CLEANING, un_picture_learning, NULL},
    {"enhance", NULL, CLEANING, un_picture_learning, NULL},
    {"dehum", NULL, CLEANING, un_picture_lines, NULL},
    {"project", NULL, CLEANING, un_picture_phase_portrait, NULL},
    {"anc", NULL, CLEANS, "Control off", "Control on", "What was cancelled", un_picture_learning,
     "uncontrolled-out"},
    {"separate", "remove", CLEANING, NULL, NULL},
    {"separate", NULL, UNMIXES, "Channel", "Source", NULL, un_picture_correlations, NULL},
    {"refine apply", NULL, UNMIXES, "Estimate", "Refined", NULL, un_picture_correlations, NULL},
    {"refine train", NULL, UNMIXES, "Estimate", NULL, NULL, un_picture_evolution, NULL},
    {"score", NULL, COMPARES, "Clean", "Estimate", "Their difference", NULL, NULL},
    {"identify", NULL, UNMIXES, "Recording", "Impulse response", NULL, NULL, NULL},
    {"info", NULL, UNMIXES, "Channel", NULL, NULL, NULL, NULL},
    {NULL, NULL, CLEANING, NULL, NULL},
};

struct un_report {
    un_task *task;
    const job_kind *kind;
    un_watch input, before, after, unwatched;
    bool shown[UN_MAX_CHANNELS];
    un_pool pool;
    un_page page;
};

static const job_kind *kind_of(const un_task *task) {
    const job_kind *kind = kinds;
    while (kind->job && (strcmp(kind->job, task->definition->job.name) != 0 ||
                         (kind->given && !un_task_given(task, kind->given))))
        kind++;
    return kind;
}

/* The channels that the job works on. Of several rates, the fastest is the one it tells about. */
static un_status find_targets(const un_task *task, bool *is_target, uint32_t *first,
                              un_error *err) {
    const un_source *source = task->inputs[0];
    bool is_reference[UN_MAX_CHANNELS] = {0};
    UN_TRY(un_choose_roles(task, is_target, is_reference, err));
    for (uint32_t c = 0, fastest = 0; c < source->layout.channels; c++) {
        const un_channel *channel = &source->layout.channel[c];
        if (is_target[c] && channel->per_frame > fastest) fastest = channel->per_frame, *first = c;
    }
    return UN_OK;
}

static un_status choose_watches(un_report *report, const char *name, un_error *err) {
    static const bool none[UN_MAX_CHANNELS];
    const un_task *task = report->task;
    job_shape shape = report->kind->shape;
    uint32_t channel = 0;
    UN_TRY(find_targets(task, report->shown, &channel, err));
    if (name) UN_TRY(un_find_channel(task->inputs[0], name, &channel, err));
    for (uint32_t c = 0; shape != UNMIXES && c < UN_MAX_CHANNELS; c++)
        report->shown[c] = c == channel;

    report->input = (un_watch){.pool = &report->pool,
                               .wanted = report->shown,
                               .first = shape == UNMIXES && name ? channel : 0,
                               .rate = un_frame_rate(task)};
    report->before = report->input;
    report->before.leader = &report->input;
    report->after = report->unwatched = report->before;
    report->unwatched.wanted = none;
    if (shape != CLEANS) report->after.wanted = NULL;
    /* The match is known only afterwards, and most likely lies near. */
    if (shape == COMPARES) report->after.first = channel - channel % UN_MOST_TRACES;
    return UN_OK;
}

static void tap_source(un_source **source, un_watch *watch) {
    un_source *tap = un_tap_source(*source, watch);
    if (tap) *source = tap;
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
        tap_source(&task->inputs[0], &made->input);
        if (made->kind->shape == COMPARES) tap_source(&task->inputs[1], &made->after);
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

static const char *channel_name(un_page *page, const char *noun, const un_trace *trace) {
    return trace->label ? trace->label : un_page_format(page, "%s %u", noun, trace->channel + 1);
}

static un_view view_of_all(un_page *page, const un_watch *watch, const char *noun, bool is_input) {
    un_view view = {0};
    for (uint32_t t = 0; t < watch->count; t++)
        un_view_add(&view, channel_name(page, noun, watch->traces[t]), is_input ? UN_GREY : t,
                    watch->traces[t]);
    return view;
}

/* The trace of the second input that the job paired with `first`. */
static const un_trace *match_of(const un_report *report, const un_trace *first) {
    const cJSON *channel;
    cJSON_ArrayForEach(channel, un_item(report->task->verdict.facts, "channels")) {
        for (uint32_t t = 0; first && t < report->after.count; t++)
            if (un_number(channel, "channel") == first->channel + 1 &&
                un_number(channel, "estimate_channel") == report->after.traces[t]->channel + 1)
                return report->after.traces[t];
    }
    return NULL;
}

static un_evidence gather(un_report *report, un_page *page) {
    const job_kind *kind = report->kind;
    un_watch_finish(&report->input);
    un_watch_finish(&report->before);
    un_watch_finish(&report->after);
    page->pool.failed |= report->pool.failed;
    un_evidence evidence = {.facts = report->task->verdict.facts};
    if (kind->shape == UNMIXES) {
        evidence.inputs = view_of_all(page, &report->input, kind->before, true);
        evidence.outputs = view_of_all(page, &report->after, kind->after, false);
        return evidence;
    }
    const un_trace *before = (kind->before_sink ? &report->before : &report->input)->traces[0];
    un_view_add(&evidence.pair, kind->before, UN_BEFORE, before);
    un_view_add(&evidence.pair, kind->after, UN_AFTER,
                kind->shape == COMPARES ? match_of(report, before) : report->after.traces[0]);
    return evidence;
}

static const un_view *main_view(const un_evidence *evidence) {
    if (evidence->pair.count) return &evidence->pair;
    return evidence->outputs.count ? &evidence->outputs : &evidence->inputs;
}

static void draw_pictures(const un_report *report, un_page *page, const un_evidence *evidence) {
    un_draw_waveforms(page, "Waveform", &evidence->pair);
    un_draw_waveforms(page, "What went in", &evidence->inputs);
    un_draw_waveforms(page, "What came out", &evidence->outputs);
    un_draw_close_up(page, &evidence->pair);
    un_draw_spectrum(page, main_view(evidence));
    un_draw_spectrograms(page, main_view(evidence));
    if (report->kind->shape == CLEANS) un_draw_removal(page, &evidence->pair);
    if (report->kind->picture) report->kind->picture(page, evidence);
    un_draw_removal_by_channel(page, evidence);
}

void un_report_draw(un_report *report, un_page *page, bool all) {
    un_evidence evidence = gather(report, page);
    if (all)
        draw_pictures(report, page, &evidence);
    else if (report->kind->picture)
        report->kind->picture(page, &evidence);
}

static void say_what_is_shown(const un_report *report, un_page *page) {
    const un_trace *first = report->input.traces[0];
    uint32_t channels = report->task->inputs[0]->layout.channels;
    const char *text = NULL;
    if (report->input.offered > report->input.count)
        text = un_page_format(page, "This page shows %u of the %u channels.", report->input.count,
                              report->input.offered);
    if (report->kind->shape != UNMIXES && first && channels > 1)
        text = un_page_format(page, "This page shows channel %u of %u%s%s.", first->channel + 1,
                              channels, first->label ? ": " : "", first->label ? first->label : "");
    if (text) un_page_element(page, "p", text);
}

static void draw_sounds(const un_report *report, un_page *page, const un_evidence *evidence) {
    const un_view *rest = main_view(evidence);
    un_view sounds = {0};
    if (evidence->outputs.count && evidence->inputs.count)
        un_view_add(&sounds, evidence->inputs.keys[0].name, 0, evidence->inputs.traces[0]);
    for (size_t i = 0; i < rest->count; i++)
        un_view_add(&sounds, rest->keys[i].name, 0, rest->traces[i]);
    un_draw_sounds(page, &sounds, report->kind->difference);
}

static un_status write_page(un_report *report, un_error *err) {
    const un_task *task = report->task;
    un_page *page = &report->page;
    un_evidence evidence = gather(report, page);
    say_what_is_shown(report, page);
    draw_sounds(report, page, &evidence);
    draw_pictures(report, page, &evidence);
    /* Without its folder, which is nobody's business once the page is passed on. */
    const char *name = task->inputs[0]->name, *slash = strrchr(name, '/');
    const char *title = un_page_format(page, "unnoise %s: %s", task->definition->job.name,
                                       slash ? slash + 1 : name);
    return un_page_close(page, title, un_task_verdict(task), err);
}

un_status un_report_page(un_report *report, const char **html, un_error *err) {
    if (!report->task->verdict.json)
        return UN_FAIL(err, UN_EINVAL, "a report's page needs a task that has run to its end");
    /* The host program's locale might write 0,5, which SVG cannot read. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return UN_OUT_OF_MEMORY(err);
    locale_t usual = uselocale(plain);
    un_page_free(&report->page);
    un_status status = write_page(report, err);
    uselocale(usual);
    freelocale(plain);
    *html = report->page.html.data;
    return status;
}
