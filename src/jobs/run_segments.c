#include "jobs/run_segments.h"

#include <string.h>

#include "base/common.h"

enum { PIECE = 1 << 16 }; /* Frames read or written between looks at the stop flag. */

typedef struct {
    un_outlet *outlet;
    const un_segment_method *method;
    double **rows; /* A window on the input. */
    size_t capacity, filled;
    size_t beyond; /* Frames of the references past the end of the primary. */
    int64_t start; /* Of the window. */
    size_t next;   /* Where in the window the next segment's own frames begin. */
    bool finished;
    un_segment *batch;
    size_t batch_size, batch_count;
    double **views;  /* For each segment of the batch, its rows. */
    double **fading; /* For each target, the last segment's result around the next join. */
} runner;

static un_status prepare(runner *r, un_error *err) {
    const un_segment_method *method = r->method;
    const un_feed *feed = r->outlet->feed;
    un_pool *pool = &feed->task->pool;
    size_t most = method->length / 2 * 3 + 1 + 2 * method->margin;
    int64_t promised = feed->primary->layout.frames;
    size_t limit = promised >= 0 ? (size_t)promised + 1 : SIZE_MAX;

    /* Enough segments at once to keep every thread busy to the end. */
    size_t threads = feed->task->machine.threads;
    r->batch_size = method->parts >= 4 * threads ? 1 : threads;
    while (r->batch_size > 1 && (r->batch_size / 2 * method->parts) % threads == 0)
        r->batch_size /= 2;
    r->batch_size = un_min(r->batch_size, limit / method->length + 1);
    r->capacity = un_min(limit, (r->batch_size - 1) * method->length + most);

    r->rows = un_pool_rows(pool, feed->rows, r->capacity + method->margin);
    r->fading = un_pool_rows(pool, feed->targets, method->fade);
    r->views = un_pool_take(pool, r->batch_size * feed->rows, sizeof *r->views);
    r->batch = un_pool_take(pool, r->batch_size, sizeof *r->batch);
    for (size_t s = 0; r->batch && s < r->batch_size; s++) {
        r->batch[s].block.cleaned = un_pool_rows(pool, feed->targets, un_min(limit, most));
        r->batch[s].findings = un_pool_take(pool, method->parts, method->findings_size);
    }
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static bool outlasts_primary(const un_feed *feed) {
    for (uint32_t i = 1; i < feed->task->input_count; i++)
        if (feed->ended_at[i] < 0 && feed->task->inputs[i]->layout.frames != feed->position)
            return true;
    return false;
}

static un_status refill(runner *r, un_error *err) {
    un_feed *feed = r->outlet->feed;
    size_t margin = r->method->margin;
    size_t spent = r->next - un_min(r->next, margin);
    r->filled -= spent, r->next -= spent, r->start += (int64_t)spent;
    for (uint32_t row = 0; spent && row < feed->rows; row++)
        memmove(r->rows[row], r->rows[row] + spent, (r->filled + r->beyond) * sizeof(double));
    for (size_t got; r->filled < r->capacity && feed->ended_at[0] < 0; r->filled += got)
        UN_TRY(un_feed_read(feed, r->rows, r->filled, un_min(PIECE, r->capacity - r->filled), &got,
                            err));
    if (r->filled > (uint64_t)feed->primary->layout.frames)
        return UN_FAIL(err, UN_EDATA, "%s is longer than it said", feed->primary->name);
    if (feed->ended_at[0] < 0 || r->beyond || !outlasts_primary(feed)) return UN_OK;
    r->beyond = margin;
    return un_feed_read_beyond(feed, r->rows, r->filled, margin, err);
}

static void cut_batch(runner *r) {
    const un_segment_method *method = r->method;
    const un_feed *feed = r->outlet->feed;
    for (r->batch_count = 0; r->batch_count < r->batch_size && !r->finished; r->batch_count++) {
        un_segment *segment = &r->batch[r->batch_count];
        r->finished = r->filled - r->next <= method->length / 2 * 3;
        size_t first = r->next - un_min(r->next, method->margin);
        size_t own_end = r->finished ? r->filled : r->next + method->length;
        double **view = r->views + r->batch_count * feed->rows;
        for (uint32_t row = 0; row < feed->rows; row++) view[row] = r->rows[row] + first;
        segment->block.targets = (const double *const *)view;
        segment->block.references = segment->block.targets + feed->targets;
        segment->block.frames = un_min(r->filled, own_end + method->margin) - first;
        segment->reference_frames = un_min(r->filled + r->beyond, own_end + method->margin) - first;
        segment->start = r->start + (int64_t)first;
        segment->from = r->next - first;
        segment->to = own_end - first;
        memset(segment->findings, 0, method->parts * method->findings_size);
        r->next = own_end;
    }
}

static un_status process_part(void *context, size_t index, uint32_t worker, un_error *err) {
    const runner *r = context;
    const un_segment_method *method = r->method;
    return method->process(method->context, &r->batch[index / method->parts],
                           (uint32_t)(index % method->parts), worker, err);
}

/* What a segment gives to the output: its own frames, with each join moved to the fade's start. */
typedef struct {
    size_t from, to;
    bool joins_before, joins_after;
} stretch;

static stretch stretch_of(const runner *r, size_t index) {
    const un_segment *segment = &r->batch[index];
    size_t half = r->method->fade / 2;
    bool before = segment->start + (int64_t)segment->from > 0;
    bool after = !(r->finished && index + 1 == r->batch_count);
    return (stretch){segment->from - (before ? half : 0), segment->to - (after ? half : 0), before,
                     after};
}

static un_status join_target(void *context, size_t target, uint32_t worker, un_error *err) {
    (void)worker;
    const runner *r = context;
    size_t fade = r->method->fade / 2 * 2;
    for (size_t index = 0; index < r->batch_count; index++) {
        const un_block *block = &r->batch[index].block;
        stretch own = stretch_of(r, index);
        double *cleaned = block->cleaned[target] + own.from, *old = r->fading[target];
        /* As a difference, so that results which agree stay the same to the bit. */
        for (size_t n = 0; own.joins_before && n < fade; n++)
            if (old[n] != cleaned[n])
                cleaned[n] = old[n] + (cleaned[n] - old[n]) * (n + 0.5) / (double)fade;
        if (own.joins_after) memcpy(old, block->cleaned[target] + own.to, fade * sizeof *old);
        if (r->outlet->is_tallied_ahead)
            UN_TRY(un_outlet_tally(r->outlet, (uint32_t)target, block->targets[target] + own.from,
                                   cleaned, own.to - own.from, err));
    }
    return UN_OK;
}

static un_status deliver(runner *r, size_t index, un_error *err) {
    const un_segment *segment = &r->batch[index];
    size_t rows = r->outlet->feed->rows;
    stretch own = stretch_of(r, index);
    if (r->method->gather) r->method->gather(r->method->context, segment);
    for (size_t at = own.from; at < own.to; at += PIECE)
        UN_TRY(un_outlet_write(r->outlet, r->views + index * rows, segment->block.cleaned, at,
                               un_min(PIECE, own.to - at), err));
    return UN_OK;
}

un_status un_run_segments(un_outlet *outlet, const un_segment_method *method, un_error *err) {
    runner r = {.outlet = outlet, .method = method};
    UN_TRY(prepare(&r, err));
    const un_feed *feed = outlet->feed;
    if (feed->targets > 1) un_outlet_tally_ahead(outlet);
    while (!r.finished) {
        UN_TRY(refill(&r, err));
        if (r.filled == 0) break;
        cut_batch(&r);
        UN_TRY(un_parallel(&feed->task->machine, r.batch_count * method->parts, process_part, &r,
                           err));
        UN_TRY(un_parallel(&feed->task->machine, feed->targets, join_target, &r, err));
        for (size_t s = 0; s < r.batch_count; s++) UN_TRY(deliver(&r, s, err));
    }
    return UN_OK;
}
