/* unnoise convert: the same samples in another format. */
#include <inttypes.h>
#include <math.h>

#include "base/layout.h"
#include "jobs/channels.h"
#include "jobs/rates.h"

typedef struct {
    un_sink *output;
    uint32_t stream; /* Only the files need to know. */
} convert_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(convert_settings, "where it goes, in the format that the extension names"),
    {.name = "stream",
     .type = UN_OPT_FLAG,
     .offset = offsetof(convert_settings, stream),
     .help = "pass a pipe on as it comes, without waiting for its end"},
    {0},
};

/* Without the faster or slower channels, a frame may become *split shorter ones. */
static un_status choose(un_task *task, un_layout *layout, uint32_t *split, un_error *err) {
    const un_source *source = task->inputs[0];
    bool chosen[UN_MAX_CHANNELS] = {0};
    UN_TRY(un_choose_channels(source, &task->common.channels, chosen, err));
    un_channel *channel = un_pool_take(&task->pool, source->layout.channels, sizeof *channel);
    if (!channel) return UN_OUT_OF_MEMORY(err);
    uint32_t count = 0;
    *split = 0;
    for (uint32_t c = 0; c < source->layout.channels; c++) {
        if (task->common.channels.count && !chosen[c]) continue;
        channel[count] = source->layout.channel[c];
        channel[count].origin = (int32_t)c;
        channel[count].untouched = true;
        *split = un_common_divisor(*split, channel[count++].per_frame);
    }
    if (*split == 0) *split = 1;
    for (uint32_t c = 0; c < count; c++) channel[c].per_frame /= *split;
    *layout = source->layout;
    layout->channel = channel;
    layout->channels = count;
    layout->rate = un_frame_rate(task) * *split;
    if (layout->frames > 0) layout->frames *= *split;
    return UN_OK;
}

static un_status copy_frames(un_task *task, un_sink *sink, const un_layout *layout, uint32_t split,
                             int64_t *frames, un_error *err) {
    un_source *source = task->inputs[0];
    size_t block;
    double **rows = un_block_rows(&task->pool, &source->layout, &block);
    const double **picked = un_pool_take(&task->pool, layout->channels, sizeof *picked);
    if (!rows || !picked) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < layout->channels; c++) picked[c] = rows[layout->channel[c].origin];
    for (size_t got = block; got == block;) {
        UN_TRY(source->read(source, rows, block, &got, err));
        if (got) UN_TRY(sink->write(sink, picked, got * split, err));
        *frames += (int64_t)(got * split);
        UN_TRY(un_report_frames(task, layout, *frames, err));
    }
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    un_sink *sink = ((convert_settings *)values)->output;
    un_layout layout;
    uint32_t split;
    int64_t frames = 0;
    UN_TRY(choose(task, &layout, &split, err));
    UN_TRY(sink->begin(sink, &layout, task->inputs[0], err));
    UN_TRY(copy_frames(task, sink, &layout, split, &frames, err));
    UN_TRY(sink->finish(sink, err));

    uint32_t most = un_most_per_frame(&layout);
    un_say(&task->verdict, "Converted %u channel%s of %s%" PRId64 " samples.", layout.channels,
           un_plural(layout.channels), most > 1 ? "up to " : "", frames * most);
    un_fact(&task->verdict, "frames", cJSON_CreateNumber((double)(frames * most)));
    un_fact(&task->verdict, "rate_hz",
            cJSON_CreateNumber(layout.rate > 0 ? layout.rate * most : NAN));
    return UN_OK;
}

const un_job_definition un_convert_job = {
    .job = {.name = "convert",
            .inputs = "IN",
            .summary = "write a recording in another format",
            .description = "Reads sound, EDF, BDF, WFDB, NumPy arrays and tables of text, and "
                           "writes any of them. Values are in physical units, and a gap is NaN. "
                           "With --channel, only those channels are written.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0}},
    .settings_size = sizeof(convert_settings),
    .run = run,
};
