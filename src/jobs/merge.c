#include "jobs/merge.h"

#include "base/layout.h"
#include "jobs/rates.h"

static un_status begin_forwarding(un_collector *collector, bool keeps_header, un_error *err) {
    un_source *primary = collector->task->inputs[0];
    const un_layout *layout = &collector->layout;
    un_channel *channel = un_pool_take(&collector->task->pool, layout->channels, sizeof *channel);
    if (!channel) return UN_OUT_OF_MEMORY(err);
    if (!collector->makes_channels && collector->is_main && !collector->is_alone)
        return UN_FAIL(err, UN_EINVAL,
                       "%s cannot hold the different rates of %s; pick channels of one rate with "
                       "--channel, or write .edf or .hea",
                       collector->real->name, primary->name);
    collector->forwarded = *layout;
    collector->forwarded.channel = channel;
    collector->forwarded.channels = 0;
    for (uint32_t c = 0; c < layout->channels; c++) {
        int32_t origin = layout->channel[c].origin;
        collector->kept[c] =
            origin < 0 || primary->layout.channel[origin].per_frame == collector->per_frame;
        if (collector->kept[c]) channel[collector->forwarded.channels++] = layout->channel[c];
    }
    return collector->real->begin(collector->real, &collector->forwarded,
                                  keeps_header ? primary : NULL, err);
}

static un_status begin(un_sink *sink, const un_layout *layout, un_source *like, un_error *err) {
    un_collector *collector = (un_collector *)sink;
    un_pool *pool = &collector->task->pool;
    un_channel *channel = un_pool_take(pool, layout->channels, sizeof *channel);
    collector->kept = un_pool_take(pool, layout->channels, sizeof *collector->kept);
    collector->rows = un_pool_take(pool, layout->channels, sizeof *collector->rows);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    collector->layout = *layout;
    collector->layout.channel = channel;
    for (uint32_t c = 0; c < layout->channels; c++) {
        channel[c] = layout->channel[c];
        collector->kept[c] = !channel[c].untouched;
        collector->makes_channels |= channel[c].origin < 0;
    }
    collector->forwards = collector->makes_channels || !collector->real->any_rates;
    if (collector->forwards) return begin_forwarding(collector, like != NULL, err);
    return un_spool_open(&collector->spool, pool, collector->kept, layout->channels, err);
}

static un_status collect(un_sink *sink, const double *const *rows, size_t frames, un_error *err) {
    un_collector *collector = (un_collector *)sink;
    if (!collector->forwards) return un_spool_write(&collector->spool, rows, frames, err);
    for (uint32_t c = 0, count = 0; c < collector->layout.channels; c++)
        if (collector->kept[c]) collector->rows[count++] = rows[c];
    return collector->real->write(collector->real, collector->rows, frames, err);
}

static un_status finish(un_sink *sink, un_error *err) {
    un_collector *collector = (un_collector *)sink;
    collector->finished = true;
    return collector->forwards ? collector->real->finish(collector->real, err) : UN_OK;
}

void un_collector_init(un_collector *collector) {
    collector->sink = (un_sink){.name = collector->real->name,
                                .is_audio = collector->real->is_audio,
                                .begin = begin,
                                .write = collect,
                                .finish = finish};
}

/* The changed channels, and the others that the first run wrote, but for a side output's blanks. */
static void lay_out(const un_collector *collectors, size_t count, un_channel *channel,
                    un_layout *layout) {
    enum { ABSENT, UNTOUCHED, CHANGED };
    const un_layout *input = &collectors->task->inputs[0]->layout;
    uint8_t fate[UN_MAX_CHANNELS] = {ABSENT};
    for (const un_collector *from = collectors; from < collectors + count; from++) {
        for (uint32_t k = 0; from->finished && k < from->layout.channels; k++) {
            int32_t c = from->layout.channel[k].origin;
            if (from->kept[k])
                fate[c] = CHANGED;
            else if (from == collectors && (from->is_main || input->channel[c].auxiliary))
                fate[c] = UNTOUCHED;
        }
    }
    *layout = *input;
    layout->rate = un_frame_rate(collectors->task);
    layout->channel = channel;
    layout->channels = 0;
    for (uint32_t c = 0; c < input->channels; c++) {
        if (fate[c] == ABSENT) continue;
        *channel = input->channel[c];
        channel->origin = (int32_t)c;
        channel->untouched = fate[c] == UNTOUCHED;
        channel++, layout->channels++;
    }
}

/* Puts a run's results in place of the input's samples. */
static un_status overlay(un_collector *from, int64_t first, size_t frames, double *const *rows,
                         un_error *err) {
    double *own[UN_MAX_CHANNELS];
    if (!from->finished) return UN_OK;
    if ((first + (int64_t)frames) * from->per_frame > from->spool.frames)
        return UN_FAIL(err, UN_EDATA, "%s got fewer samples than the input has", from->real->name);
    for (uint32_t k = 0; k < from->layout.channels; k++)
        own[k] = rows[from->layout.channel[k].origin];
    return un_spool_read(&from->spool, first * from->per_frame, frames * from->per_frame, own, err);
}

un_status un_merge(un_collector *collectors, size_t count, un_error *err) {
    un_task *task = collectors->task;
    un_source *primary = task->inputs[0];
    un_sink *sink = collectors->real;
    size_t block;
    double **rows = un_block_rows(&task->pool, &primary->layout, &block);
    un_channel *channel = un_pool_take(&task->pool, primary->layout.channels, sizeof *channel);
    const double **picked = un_pool_take(&task->pool, primary->layout.channels, sizeof *picked);
    if (task->pool.failed) return UN_OUT_OF_MEMORY(err);
    un_layout layout;
    lay_out(collectors, count, channel, &layout);
    for (uint32_t c = 0; c < layout.channels; c++) picked[c] = rows[channel[c].origin];

    UN_TRY(primary->rewind(primary, err));
    UN_TRY(sink->begin(sink, &layout, primary, err));
    int64_t position = 0;
    for (size_t got = block; got == block; position += (int64_t)got) {
        UN_TRY(un_report_frames(task, &layout, position, err));
        UN_TRY(primary->read(primary, rows, block, &got, err));
        for (size_t i = 0; i < count; i++)
            UN_TRY(overlay(&collectors[i], position, got, rows, err));
        if (got) UN_TRY(sink->write(sink, picked, got, err));
    }
    return sink->finish(sink, err);
}
