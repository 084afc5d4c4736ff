#include "jobs/run_stream.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum {
    LEAST_FILE_BLOCK = 2048,
    MOST_LIVE_BLOCK = 8192,
    UNKNOWN_RATE_BLOCK = 16,
    SAMPLES_IN_CACHE = 1 << 15,
    SAMPLES_WORTH_THREADS = 1 << 17 /* In a block, after which the threads wait for each other. */
};
static const double LIVE_BLOCK_SECONDS = 0.002; /* Adds to the latency of a live pipe. */

/* A row holds the `latency` frames whose results are still to come, then the newest block. */
typedef struct {
    double **rows;
    un_block block;
    size_t skipped; /* Results from before the first frame. */
} tray;

typedef struct {
    un_outlet *outlet;
    const un_stream_method *method;
    size_t length, to_skip, to_flush;
    /* While `busy` is processed, `spare` is emptied and filled again. */
    tray *busy, *spare;
    bool exchanged;
} stream;

typedef struct {
    const un_stream_method *method;
    const un_block *block;
} turn;

static un_status process_part(void *context, size_t part, uint32_t worker, un_error *err) {
    (void)worker;
    const turn *t = context;
    return t->method->process(t->method->context, t->block, (uint32_t)part, err);
}

un_status un_process_block(const un_feed *feed, const un_stream_method *method,
                           const un_block *block, un_error *err) {
    un_machine machine = feed->task->machine;
    if (block->frames < LEAST_FILE_BLOCK) machine.threads = 1;
    return un_parallel(&machine, method->parts, process_part, &(turn){method, block}, err);
}

/* The same on any number of threads, since the outlet sums block by block. */
static size_t block_length(const un_feed *feed, size_t latency, bool has_parts) {
    if (!un_feed_is_piped(feed))
        return un_max(un_max(LEAST_FILE_BLOCK, latency),
                      (has_parts ? SAMPLES_WORTH_THREADS : SAMPLES_IN_CACHE) / feed->rows);
    if (!(feed->rate > 0)) return UNKNOWN_RATE_BLOCK;
    return (size_t)un_clamp(feed->rate * LIVE_BLOCK_SECONDS, 1, MOST_LIVE_BLOCK);
}

static bool take_tray(const stream *s, tray *t) {
    const un_feed *feed = s->outlet->feed;
    un_pool *pool = &feed->task->pool;
    t->rows = un_pool_rows(pool, feed->rows, s->method->latency + s->length);
    double **cleaned = un_pool_rows(pool, feed->targets, s->length);
    const double **newest = un_pool_take(pool, feed->rows, sizeof *newest);
    if (pool->failed) return false;
    for (uint32_t r = 0; r < feed->rows; r++) newest[r] = t->rows[r] + s->method->latency;
    t->block = (un_block){newest, newest + feed->targets, cleaned, 0};
    t->skipped = 0;
    return true;
}

/* Reads the block after `last`, which may be the same tray. Past the end come gaps, then nothing.
 */
static un_status fill(stream *s, tray *t, const tray *last, un_error *err) {
    un_feed *feed = s->outlet->feed;
    size_t latency = s->method->latency, got;
    for (uint32_t r = 0; r < feed->rows; r++)
        memmove(t->rows[r], last->rows[r] + last->block.frames, latency * sizeof(double));
    UN_TRY(un_feed_read(feed, t->rows, latency, s->length, &got, err));
    size_t flushed = un_min(s->to_flush, s->length - got);
    for (uint32_t r = 0; r < feed->rows; r++)
        for (size_t n = got; n < got + flushed; n++) t->rows[r][latency + n] = NAN;
    s->to_flush -= flushed;
    t->block.frames = got + flushed;
    s->to_skip -= t->skipped = un_min(s->to_skip, t->block.frames);
    return UN_OK;
}

static un_status empty(stream *s, const tray *t, un_error *err) {
    return un_outlet_write(s->outlet, t->rows, t->block.cleaned, t->skipped,
                           t->block.frames - t->skipped, err);
}

/* A result is measured while it is still in this thread's cache. */
static un_status work_on(void *context, const un_block *block, uint32_t part, un_error *err) {
    const stream *s = context;
    UN_TRY(s->method->process(s->method->context, block, part, err));
    if (!s->outlet->is_tallied_ahead) return UN_OK;
    size_t skipped = s->busy->skipped;
    return un_outlet_tally(s->outlet, part, s->busy->rows[part] + skipped,
                           block->cleaned[part] + skipped, block->frames - skipped, err);
}

static un_status exchange(stream *s, un_error *err) {
    if (s->exchanged) return UN_OK;
    s->exchanged = true;
    UN_TRY(empty(s, s->spare, err));
    return fill(s, s->spare, s->busy, err);
}

/* Sources, sinks and progress belong to the task's own thread. Index 0 is its likeliest turn, and
 * holds no other work, so that no part waits for the exchange. */
static un_status take_turn(void *context, size_t index, uint32_t worker, un_error *err) {
    stream *s = context;
    if (index > 0) UN_TRY(work_on(s, &s->busy->block, (uint32_t)index - 1, err));
    return worker == 0 ? exchange(s, err) : UN_OK;
}

static un_status swap_trays(void *context, bool *more, un_error *err) {
    stream *s = context;
    UN_TRY(exchange(s, err));
    tray *processed = s->busy;
    s->busy = s->spare, s->spare = processed, s->exchanged = false;
    *more = s->busy->block.frames > 0;
    return UN_OK;
}

static un_status run_overlapped(stream *s, un_error *err) {
    const un_machine *machine = &s->outlet->feed->task->machine;
    if (s->busy->block.frames > 0)
        UN_TRY(un_parallel_rounds(machine, s->method->parts + 1, take_turn, swap_trays, s, err));
    return empty(s, s->spare, err);
}

static un_status run_in_turn(stream *s, un_error *err) {
    un_stream_method measured = {.process = work_on, .context = s, .parts = s->method->parts};
    while (s->busy->block.frames > 0) {
        UN_TRY(un_process_block(s->outlet->feed, &measured, &s->busy->block, err));
        UN_TRY(empty(s, s->busy, err));
        UN_TRY(fill(s, s->busy, s->busy, err));
    }
    return UN_OK;
}

un_status un_run_stream(un_outlet *outlet, const un_stream_method *method, un_error *err) {
    const un_feed *feed = outlet->feed;
    bool overlap = method->parts > 1 && feed->task->machine.threads > 1 && !un_feed_is_piped(feed);
    tray first, second;
    stream s = {.outlet = outlet,
                .method = method,
                .length = block_length(feed, method->latency, method->parts > 1),
                .to_skip = method->latency,
                .to_flush = method->latency,
                .busy = &first,
                .spare = &second};
    if (!take_tray(&s, &first) || (overlap && !take_tray(&s, &second)))
        return UN_OUT_OF_MEMORY(err);
    if (method->parts == feed->targets) un_outlet_tally_ahead(outlet);
    UN_TRY(fill(&s, &first, &first, err));
    return overlap ? run_overlapped(&s, err) : run_in_turn(&s, err);
}
