#include "report/tap.h"

#include "base/common.h"
#include "base/status.h"

static bool is_wanted(const un_watch *watch, const un_channel *channel, int32_t stands_for) {
    if (!watch->wanted) return !channel->auxiliary && !channel->untouched;
    return stands_for >= 0 && watch->wanted[stands_for];
}

static void start_traces(un_watch *watch, const un_layout *layout, bool is_output) {
    double rate = is_output ? layout->rate : watch->rate;
    const un_watch *first = watch->leader ? watch->leader : watch;
    for (uint32_t c = 0; c < layout->channels; c++) {
        const un_channel *channel = &layout->channel[c];
        if (!is_wanted(watch, channel, is_output ? channel->origin : (int32_t)c)) continue;
        watch->offered++;
        if (c < watch->first || watch->count == UN_MOST_TRACES) continue;
        un_trace *trace = un_trace_create(watch->pool, layout, c, rate, first->traces[0]);
        if (trace) watch->traces[watch->count++] = trace;
    }
}

static un_status record(const un_watch *watch, const un_layout *layout, const double *const *rows,
                        size_t from, size_t to, un_error *err) {
    for (uint32_t t = 0; t < watch->count; t++) {
        un_trace *trace = watch->traces[t];
        size_t per_frame = layout->channel[trace->channel].per_frame;
        un_trace_add(trace, rows[trace->channel] + from * per_frame, (to - from) * per_frame);
    }
    return watch->pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

void un_watch_finish(un_watch *watch) {
    for (uint32_t t = 0; t < watch->count; t++) un_trace_finish(watch->traces[t]);
}

typedef struct {
    un_source source, *real;
    un_watch *watch;
    size_t position, recorded; /* After a rewind, what was recorded comes by again. */
} source_tap;

static un_status read_tapped(un_source *source, double *const *rows, size_t frames, size_t *got,
                             un_error *err) {
    source_tap *tap = (source_tap *)source;
    UN_TRY(tap->real->read(tap->real, rows, frames, got, err));
    source->layout = tap->real->layout;
    source->notice = tap->real->notice;
    size_t repeated = un_min(*got, tap->recorded - tap->position);
    tap->position += *got;
    tap->recorded = un_max(tap->recorded, tap->position);
    return record(tap->watch, &source->layout, (const double *const *)rows, repeated, *got, err);
}

static un_status rewind_tapped(un_source *source, un_error *err) {
    source_tap *tap = (source_tap *)source;
    tap->position = 0;
    return tap->real->rewind(tap->real, err);
}

un_source *un_tap_source(un_source *real, un_watch *watch) {
    source_tap *tap = un_pool_take(watch->pool, 1, sizeof *tap);
    if (!tap) return NULL;
    *tap = (source_tap){.source = *real, .real = real, .watch = watch};
    tap->source.read = read_tapped;
    tap->source.rewind = real->rewind ? rewind_tapped : NULL;
    tap->source.close = NULL;
    start_traces(watch, &real->layout, false);
    return watch->pool->failed ? NULL : &tap->source;
}

typedef struct {
    un_sink sink, *real;
    un_watch *watch;
    const un_layout *layout;
} sink_tap;

static un_status begin_tapped(un_sink *sink, const un_layout *layout, un_source *like,
                              un_error *err) {
    sink_tap *tap = (sink_tap *)sink;
    tap->layout = layout;
    start_traces(tap->watch, layout, true);
    while (like && like->read == read_tapped) like = ((source_tap *)like)->real;
    return tap->real ? tap->real->begin(tap->real, layout, like, err) : UN_OK;
}

static un_status write_tapped(un_sink *sink, const double *const *rows, size_t frames,
                              un_error *err) {
    sink_tap *tap = (sink_tap *)sink;
    if (tap->real) UN_TRY(tap->real->write(tap->real, rows, frames, err));
    return record(tap->watch, tap->layout, rows, 0, frames, err);
}

static un_status finish_tapped(un_sink *sink, un_error *err) {
    sink_tap *tap = (sink_tap *)sink;
    if (!tap->real) return UN_OK;
    UN_TRY(tap->real->finish(tap->real, err));
    sink->notice = tap->real->notice;
    return UN_OK;
}

un_sink *un_tap_sink(un_sink *real, un_watch *watch) {
    sink_tap *tap = un_pool_take(watch->pool, 1, sizeof *tap);
    if (!tap) return NULL;
    *tap =
        (sink_tap){.sink = {.name = "the report", .any_rates = true}, .real = real, .watch = watch};
    if (real) tap->sink = *real;
    tap->sink.begin = begin_tapped;
    tap->sink.write = write_tapped;
    tap->sink.finish = finish_tapped;
    tap->sink.close = NULL;
    return &tap->sink;
}
