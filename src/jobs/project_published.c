/* unnoise project with a method flag. */
#include "base/common.h"
#include "jobs/project.h"

enum { LEAST_SEGMENT = 1 << 16, MARGINS_IN_SEGMENT = 4 };

typedef struct {
    un_feed *feed;
    const un_project_options *opt;
    un_segment_method method;
    un_corrections *totals;
    un_segment whole;
} job;

static un_status too_short(const job *j, size_t frames, un_error *err) {
    return UN_FAIL(err, UN_EDATA,
                   "%s has %zu sample%s, but an embedding of %u at a delay of %u with %u "
                   "neighbours needs %zu",
                   j->feed->primary->name, frames, un_plural(frames), j->opt->embedding,
                   j->opt->delay, j->opt->neighbours, un_published_least_frames(j->opt));
}

static un_status process(void *context, const un_segment *segment, uint32_t part, uint32_t worker,
                         un_error *err) {
    (void)worker;
    const job *j = context;
    un_series series = un_project_series(j->feed, &j->method, segment, part);
    if (series.frames < un_published_least_frames(j->opt)) return too_short(j, series.frames, err);
    return un_published_filter(&series, j->opt, (un_corrections *)segment->findings + part, err);
}

static void gather(void *context, const un_segment *segment) {
    const job *j = context;
    for (uint32_t t = 0; t < j->feed->targets; t++) {
        const un_corrections *found = (const un_corrections *)segment->findings + t;
        un_corrections *total = &j->totals[t];
        double unit = fmax(total->unit, found->unit);
        for (size_t i = 0; unit > 0 && i < j->opt->iterations; i++)
            total->squares[i] = total->squares[i] * un_square(total->unit / unit) +
                                found->squares[i] * un_square(found->unit / unit);
        total->unit = unit;
        total->samples += found->samples;
        total->stranded += found->stranded;
    }
}

static un_status process_whole(void *context, size_t part, uint32_t worker, un_error *err) {
    return process(context, &((const job *)context)->whole, (uint32_t)part, worker, err);
}

/* With no window, the whole input is one segment. */
static un_status run_whole(job *j, un_outlet *outlet, un_error *err) {
    un_task *task = j->feed->task;
    double **rows;
    size_t frames;
    UN_TRY(un_feed_read_all(j->feed, &rows, &frames, err));
    double **cleaned = un_pool_rows(&task->pool, j->feed->targets, frames);
    if (!cleaned) return UN_OUT_OF_MEMORY(err);
    j->whole = (un_segment){
        .block = {.targets = (const double *const *)rows, .cleaned = cleaned, .frames = frames},
        .to = frames,
        .findings = j->totals};
    UN_TRY(un_parallel(&task->machine, j->method.parts, process_whole, j, err));
    return un_outlet_write(outlet, rows, cleaned, 0, frames, err);
}

static void record_options(un_verdict *verdict, const un_project_options *opt) {
    for (const un_option *row = un_project_method_options; row->name; row++) {
        double value = un_option_value(row, opt);
        un_fact(verdict, row->name,
                row->type == UN_OPT_CHOICE ? cJSON_CreateString(row->choices[(size_t)value])
                : row->type == UN_OPT_FLAG ? cJSON_CreateBool(value != 0)
                                           : cJSON_CreateNumber(value));
    }
}

static void tell_corrections(const job *j, const un_outlet *outlet, uint32_t target) {
    un_verdict *verdict = &j->feed->task->verdict;
    cJSON *list = un_fact_in(verdict, un_project_channel_facts(outlet, target), "corrections_rms",
                             cJSON_CreateArray());
    un_say(verdict, "Channel %u: RMS correction%s", j->feed->channel_of[target] + 1,
           j->opt->iterations > 1 ? " by iteration" : "");
    for (size_t i = 0; i < j->opt->iterations; i++) {
        double rms = un_rms_correction(&j->totals[target], i);
        un_fact_in(verdict, list, NULL, cJSON_CreateNumber(rms));
        un_text_append(&verdict->words, "%s %.3g", i ? "," : "", rms);
    }
    un_text_append(&verdict->words, ".");
}

static void tell(const job *j, const un_outlet *outlet) {
    un_verdict *verdict = &j->feed->task->verdict;
    record_options(verdict, j->opt);
    size_t stranded = 0;
    for (uint32_t t = 0; t < j->feed->targets; t++) {
        tell_corrections(j, outlet, t);
        stranded += j->totals[t].stranded;
    }
    if (stranded)
        un_say(verdict,
               "%zu sample%s left unchanged, since no whole vector fits between the gaps or ends "
               "there; a shorter embedding would reach more.",
               stranded, stranded == 1 ? " was" : "s were");
}

un_status un_project_published(un_outlet *outlet, un_project_settings *settings, un_error *err) {
    un_feed *feed = outlet->feed;
    const un_project_options *opt = &settings->method;
    size_t channels = opt->joint ? feed->targets : 1, margin = un_published_reach(opt);
    UN_TRY(un_published_check(opt, channels, err));
    job j = {.feed = feed,
             .opt = opt,
             .method = {.length = un_max(LEAST_SEGMENT, MARGINS_IN_SEGMENT * margin),
                        .margin = margin,
                        .process = process,
                        .gather = gather,
                        .context = &j,
                        .parts = opt->joint ? 1 : feed->targets,
                        .findings_size = channels * sizeof(un_corrections)},
             .totals = un_pool_take(&feed->task->pool, feed->targets, sizeof *j.totals)};
    if (!j.totals) return UN_OUT_OF_MEMORY(err);
    UN_TRY(opt->window ? un_run_segments(outlet, &j.method, err) : run_whole(&j, outlet, err));
    if (outlet->position == 0) return too_short(&j, 0, err);
    UN_TRY(un_project_finish(outlet, "published", err));
    tell(&j, outlet);
    settings->corrections = j.totals;
    return UN_OK;
}
