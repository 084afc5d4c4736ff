#include "jobs/derived.h"
#include "jobs/rates.h"

#include <inttypes.h>
#include <math.h>

bool un_label_sources(un_channel *channel, uint32_t count, un_pool *pool) {
    for (uint32_t k = 0; k < count; k++)
        channel[k] = (un_channel){
            .label = un_pool_format(pool, "source %u", k + 1), .per_frame = 1, .origin = -1};
    return !pool->failed;
}

un_status un_derived_open(un_derived *out, un_feed *feed, un_sink *sink, uint32_t count,
                          const uint32_t *unit_of, un_error *err) {
    const un_layout *input = &feed->primary->layout;
    un_pool *pool = &feed->task->pool;
    *out = (un_derived){.feed = feed, .sink = sink, .layout = *input};
    out->layout.rate = feed->rate;
    out->layout.channels = input->channels - feed->targets + count;
    if (out->layout.channels > UN_MAX_CHANNELS)
        return UN_FAIL(err, UN_EDATA, "the output would have more than %d channels",
                       UN_MAX_CHANNELS);
    un_channel *channel = un_pool_take(pool, out->layout.channels, sizeof *channel);

    out->table = un_pool_take(pool, out->layout.channels, sizeof *out->table);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    out->layout.channel = channel;
    for (uint32_t c = 0; c < input->channels; c++) {
        if (c == feed->channel_of[0] && !un_label_sources(channel, count, pool))
            return UN_OUT_OF_MEMORY(err);
        for (uint32_t k = 0; c == feed->channel_of[0] && k < count; k++, channel++)
            if (unit_of) channel->unit = input->channel[feed->channel_of[unit_of[k]]].unit;
        if (feed->row_of[c] < feed->targets) continue;
        *channel = input->channel[c];
        channel->origin = (int32_t)c;
        channel++->untouched = true;
    }
    return sink->begin(sink, &out->layout, feed->primary, err);
}

un_status un_derived_write(un_derived *out, double *const *rows, double *const *signals,
                           size_t offset, size_t frames, un_error *err) {
    const un_feed *feed = out->feed;
    if (frames == 0) return UN_OK;
    for (uint32_t c = 0, k = 0; c < out->layout.channels; c++) {
        int32_t origin = out->layout.channel[c].origin;
        out->table[c] = (origin < 0 ? signals[k++] : rows[feed->row_of[origin]]) + offset;
    }
    for (size_t n = offset; n < offset + frames; n++) out->gaps += !isfinite(signals[0][n]);
    UN_TRY(out->sink->write(out->sink, out->table, frames, err));
    out->position += (int64_t)frames;
    return un_report_frames(feed->task, &out->layout, out->position, err);
}

un_status un_derived_finish(un_derived *out, un_error *err) {
    un_verdict *verdict = &out->feed->task->verdict;
    un_fact(verdict, "frames", cJSON_CreateNumber((double)out->position));
    un_fact(verdict, "rate_hz", cJSON_CreateNumber(out->feed->rate > 0 ? out->feed->rate : NAN));
    un_fact(verdict, "gaps", cJSON_CreateNumber((double)out->gaps));
    return out->sink->finish(out->sink, err);
}

void un_derived_remark(const un_derived *out) {
    if (out->gaps)
        un_say(&out->feed->task->verdict,
               "%" PRId64 " sample%s missing from every source, since a channel lacks %s.",
               out->gaps, out->gaps == 1 ? " is" : "s are", out->gaps == 1 ? "it" : "them");
}
