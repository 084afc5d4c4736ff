/* unnoise info: what a recording holds. It reads every sample, so it also finds damage. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/common.h"
#include "base/layout.h"
#include "jobs/channels.h"
#include "jobs/rates.h"

typedef struct {
    double least, most, centre, sum; /* The sum is about the centre. */
    int64_t samples, gaps;
} summary;

static const char *const contents[] = {"signal", "time", "counter", "markers"};

static void summarise(summary *total, const double *row, size_t count) {
    summary s = *total;
    double sum = 0;
    for (size_t n = 0; n < count; n++) {
        double x = row[n];
        if (!isfinite(x)) {
            s.gaps++;
            continue;
        }
        if (s.samples++ == 0) s.least = s.most = s.centre = x;
        s.least = x < s.least ? x : s.least;
        s.most = x > s.most ? x : s.most;
        sum += x - s.centre;
    }
    s.sum += sum;
    *total = s;
}

static un_status read_through(un_task *task, summary *summaries, int64_t *frames, un_error *err) {
    un_source *source = task->inputs[0];
    const un_layout *layout = &source->layout;
    size_t block;
    double **rows = un_block_rows(&task->pool, layout, &block);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < layout->channels; c++)
        summaries[c].least = summaries[c].most = summaries[c].centre = NAN;
    for (size_t got = block; got == block;) {
        UN_TRY(source->read(source, rows, block, &got, err));
        for (uint32_t c = 0; c < layout->channels; c++)
            summarise(&summaries[c], rows[c], got * layout->channel[c].per_frame);
        *frames += (int64_t)got;
        UN_TRY(un_report_frames(task, layout, *frames, err));
    }
    return UN_OK;
}

static double mean_of(const summary *s) { return s->centre + s->sum / (double)s->samples; }

static cJSON *text_or_null(const char *text) {
    return text ? cJSON_CreateString(text) : cJSON_CreateNull();
}

static void record_channel(un_verdict *verdict, cJSON *list, uint32_t index,
                           const un_channel *channel, const summary *s, double rate) {
    const struct {
        const char *key;
        double value;
    } numbers[] = {{"channel", index + 1},
                   {"rate", rate},
                   {"frames", (double)(s->samples + s->gaps)},
                   {"missing", (double)s->gaps},
                   {"min", s->least},
                   {"mean", mean_of(s)},
                   {"max", s->most}};
    cJSON *facts = un_fact_in(verdict, list, NULL, cJSON_CreateObject());
    for (size_t i = 0; i < UN_COUNT(numbers); i++)
        un_fact_in(verdict, facts, numbers[i].key, cJSON_CreateNumber(numbers[i].value));
    un_fact_in(verdict, facts, "label", text_or_null(channel->label));
    un_fact_in(verdict, facts, "unit", text_or_null(channel->unit));
    un_fact_in(verdict, facts, "holds", cJSON_CreateString(contents[channel->content]));
}

static void say_channel(un_verdict *verdict, uint32_t index, const un_channel *channel,
                        const summary *s, double rate) {
    const double numbers[] = {rate, s->least, mean_of(s), s->most};
    char cells[UN_COUNT(numbers)][16];
    for (size_t i = 0; i < UN_COUNT(numbers); i++)
        snprintf(cells[i], sizeof cells[i], isnan(numbers[i]) ? "-" : "%.6g", numbers[i]);
    un_say(verdict, "%4u %-7s %8s %12s %12s %12s %7" PRId64 "  %-6s %s", index + 1,
           contents[channel->content], cells[0], cells[1], cells[2], cells[3], s->gaps,
           channel->unit ? channel->unit : "-", channel->label ? channel->label : "-");
}

/* The length and the rate are those of the fastest channel. */
static void tell_whole(un_task *task, int64_t frames, double rate) {
    const un_source *source = task->inputs[0];
    const un_layout *layout = &source->layout;
    un_verdict *verdict = &task->verdict;
    uint32_t most = un_most_per_frame(layout);
    un_say(verdict, "%s: %s, %u channel%s, %s%" PRId64 " samples each", source->name,
           layout->format ? layout->format : "samples", layout->channels,
           un_plural(layout->channels), most > 1 ? "up to " : "", frames * most);
    if (isnan(rate))
        un_text_append(&verdict->words, ", no rate stated.");
    else
        un_text_append(&verdict->words, ", %.10g s.", (double)frames / rate);
    un_fact(verdict, "format", text_or_null(layout->format));
    un_fact(verdict, "frames", cJSON_CreateNumber((double)(frames * most)));
    un_fact(verdict, "rate", cJSON_CreateNumber(rate * most));
    un_fact(verdict, "duration_s", cJSON_CreateNumber((double)frames / rate));
}

static un_status run(un_task *task, void *values, un_error *err) {
    (void)values;
    const un_layout *layout = &task->inputs[0]->layout;
    bool chosen[UN_MAX_CHANNELS] = {0};
    UN_TRY(un_choose_channels(task->inputs[0], &task->common.channels, chosen, err));
    summary *summaries = un_pool_take(&task->pool, layout->channels, sizeof *summaries);
    if (!summaries) return UN_OUT_OF_MEMORY(err);
    int64_t frames = 0;
    UN_TRY(read_through(task, summaries, &frames, err));

    double rate = un_frame_rate(task) > 0 ? un_frame_rate(task) : NAN;
    un_verdict *verdict = &task->verdict;
    tell_whole(task, frames, rate);
    if (layout->channels)
        un_say(verdict, "%4s %-7s %8s %12s %12s %12s %7s  %-6s %s", "", "holds", "Hz", "least",
               "mean", "most", "missing", "unit", "label");
    cJSON *list = un_fact(verdict, "channels", cJSON_CreateArray());
    for (uint32_t c = 0; c < layout->channels; c++) {
        if (task->common.channels.count && !chosen[c]) continue;
        const un_channel *channel = &layout->channel[c];
        say_channel(verdict, c, channel, &summaries[c], rate * channel->per_frame);
        record_channel(verdict, list, c, channel, &summaries[c], rate * channel->per_frame);
    }
    return UN_OK;
}

const un_job_definition un_info_job = {
    .job = {.name = "info",
            .inputs = "FILE",
            .summary = "list the channels of a recording, with their rates, units and ranges",
            .description = "Shows how unnoise reads FILE: the numbers and labels that --channel "
                           "takes, and which channels hold time, counters or markers and so are "
                           "never filtered. Details of the patient are not shown.",
            .min_inputs = 1,
            .max_inputs = 1},
    .run = run,
};
