/* What a report's page shows, and in what order. */
#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "jobs/task.h"
#include "report/report.h"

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
    const un_job_kind *kind = report->kind;
    un_watch_finish(&report->input);
    un_watch_finish(&report->reference);
    un_watch_finish(&report->before);
    un_watch_finish(&report->after);
    page->pool.failed |= report->pool.failed;
    un_evidence evidence = {.facts = report->task->verdict.facts,
                            .reference = report->reference.traces[0]};
    if (kind->shape == UN_UNMIXES) {
        evidence.inputs = view_of_all(page, &report->input, kind->before, true);
        evidence.outputs = view_of_all(page, &report->after, kind->after, false);
        return evidence;
    }
    const un_trace *before = (kind->before_sink ? &report->before : &report->input)->traces[0];
    un_view_add(&evidence.pair, kind->before, UN_BEFORE, before);
    un_view_add(&evidence.pair, kind->after, UN_AFTER,
                kind->shape == UN_COMPARES ? match_of(report, before) : report->after.traces[0]);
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
    if (report->kind->shape == UN_CLEANS) un_draw_removal(page, &evidence->pair);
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
    if (report->kind->shape != UN_UNMIXES && first && channels > 1)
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
    const char *title =
        un_page_format(page, "unnoise %s: %s", task->definition->job.name, task->inputs[0]->name);
    return un_page_close(page, un_without_folders(&report->folders, page, title),
                         un_without_folders(&report->folders, page, un_task_verdict(task)), err);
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
