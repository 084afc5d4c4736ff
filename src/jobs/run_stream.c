#include "jobs/run_stream.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { FILE_BLOCK = 8192, UNKNOWN_RATE_BLOCK = 16 };
static const double LIVE_BLOCK_SECONDS = 0.002; /* Adds to the latency of a live pipe. */

typedef struct {
    const un_stream_method *method;
    un_block block;
} turn;

static un_status process_part(void *context, size_t part, uint32_t worker, un_error *err) {
    (void)worker;
    const turn *t = context;
    return t->method->process(t->method->context, &t->block, (uint32_t)part, err);
}

static size_t block_length(const un_feed *feed, size_t latency) {
    if (!un_feed_is_piped(feed)) return un_max(FILE_BLOCK, latency);
    if (!(feed->rate > 0)) return UNKNOWN_RATE_BLOCK;
    return (size_t)un_clamp(feed->rate * LIVE_BLOCK_SECONDS, 1, FILE_BLOCK);
}

/* A row holds the `latency` frames whose results are still to come, then the newest block. */
un_status un_run_stream(un_outlet *outlet, const un_stream_method *method, un_error *err) {
    un_feed *feed = outlet->feed;
    un_pool *pool = &feed->task->pool;
    size_t latency = method->latency, length = block_length(feed, latency);
    double **rows = un_pool_rows(pool, feed->rows, latency + length);
    double **cleaned = un_pool_rows(pool, feed->targets, length);
    const double **newest = un_pool_take(pool, feed->rows, sizeof *newest);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    for (uint32_t r = 0; r < feed->rows; r++) newest[r] = rows[r] + latency;

    un_machine machine = feed->task->machine;
    if (un_feed_is_piped(feed)) machine.threads = 1; /* Blocks this short do not pay for threads. */
    turn t = {method, {newest, newest + feed->targets, cleaned, 0}};
    for (size_t to_skip = latency, to_flush = latency;;) {
        size_t got;
        UN_TRY(un_feed_read(feed, rows, latency, length, &got, err));
        size_t flushed = un_min(to_flush, length - got), frames = got + flushed;
        if (frames == 0) return UN_OK;
        for (uint32_t r = 0; r < feed->rows; r++)
            for (size_t n = got; n < frames; n++) rows[r][latency + n] = NAN;
        to_flush -= flushed;

        t.block.frames = frames;
        UN_TRY(un_parallel(&machine, method->parts, process_part, &t, err));
        size_t skipped = un_min(to_skip, frames);
        to_skip -= skipped;
        UN_TRY(un_outlet_write(outlet, rows, cleaned, skipped, frames - skipped, err));
        for (uint32_t r = 0; r < feed->rows; r++)
            memmove(rows[r], rows[r] + frames, latency * sizeof(double));
    }
}
