#include "jobs/outlet_stage.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { PIECE = 8192 };

struct un_stage {
    un_stream_method method;
    un_stage *next;
    /* The feed's rows wait here for their results: `latency` frames from `oldest` on. They move
     * back once in `latency` frames, so that a long latency costs no more than a short one. */
    double **rows, **waiting;
    size_t oldest, to_skip;
    double **before, **after; /* A piece of each target. */
};

un_status un_outlet_add_stage(un_outlet *outlet, const un_stream_method *method, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_pool *pool = &feed->task->pool;
    un_stage *stage = un_pool_take(pool, 1, sizeof *stage), **last = &outlet->stages;
    if (!stage) return UN_OUT_OF_MEMORY(err);
    *stage = (un_stage){.method = *method,
                        .rows = un_pool_rows(pool, feed->rows, 2 * method->latency + PIECE),
                        .waiting = un_pool_take(pool, feed->rows, sizeof(double *)),
                        .to_skip = method->latency,
                        .before = un_pool_rows(pool, feed->targets, PIECE),
                        .after = un_pool_rows(pool, feed->targets, PIECE)};
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    while (*last) last = &(*last)->next;
    *last = stage;
    return UN_OK;
}

static double *newest(const un_stage *stage, uint32_t row) {
    return stage->rows[row] + stage->oldest + stage->method.latency;
}

/* Processes the piece that lies in `before` and at the rows' newest end, and passes it on. */
static un_status pass_on(un_outlet *outlet, un_stage *stage, size_t frames, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_block block = {(const double *const *)stage->before, NULL, stage->after, frames};
    UN_TRY(un_process_block(feed, &stage->method, &block, err));
    size_t skipped = un_min(stage->to_skip, frames), latency = stage->method.latency;
    stage->to_skip -= skipped;
    for (uint32_t r = 0; r < feed->rows; r++) stage->waiting[r] = stage->rows[r] + stage->oldest;
    UN_TRY(un_stages_write(outlet, stage->next, stage->waiting, stage->after, skipped,
                           frames - skipped, err));
    stage->oldest += frames;
    if (stage->oldest <= latency) return UN_OK;
    for (uint32_t r = 0; r < feed->rows; r++)
        memcpy(stage->rows[r], stage->rows[r] + stage->oldest, latency * sizeof(double));
    stage->oldest = 0;
    return UN_OK;
}

/* False if the method before made a value that is not finite, which a stage would take for a gap.
 */
static bool copy_with_gaps(double *to, const double *input, const double *cleaned, size_t frames) {
    bool sound = true;
    for (size_t n = 0; n < frames; n++) {
        to[n] = isfinite(input[n]) ? cleaned[n] : NAN;
        sound &= isfinite(to[n]) || !isfinite(input[n]);
    }
    return sound;
}

un_status un_stages_write(un_outlet *outlet, un_stage *stage, double *const *rows,
                          double *const *cleaned, size_t offset, size_t frames, un_error *err) {
    if (!stage) return un_outlet_deliver(outlet, rows, cleaned, offset, frames, err);
    const un_feed *feed = outlet->feed;
    for (size_t at = offset; at < offset + frames; at += PIECE) {
        size_t count = un_min(PIECE, offset + frames - at);
        for (uint32_t r = 0; r < feed->rows; r++)
            memcpy(newest(stage, r), rows[r] + at, count * sizeof(double));
        for (uint32_t t = 0; t < feed->targets; t++)
            if (!copy_with_gaps(stage->before[t], rows[t] + at, cleaned[t] + at, count))
                return un_outlet_overflowed(outlet, t, err);
        UN_TRY(pass_on(outlet, stage, count, err));
    }
    return UN_OK;
}

un_status un_stages_flush(un_outlet *outlet, un_error *err) {
    for (un_stage *stage = outlet->stages; stage; stage = stage->next) {
        for (size_t done = 0; done < stage->method.latency; done += PIECE) {
            size_t count = un_min(PIECE, stage->method.latency - done);
            for (uint32_t t = 0; t < outlet->feed->targets; t++)
                for (size_t n = 0; n < count; n++) stage->before[t][n] = NAN;
            UN_TRY(pass_on(outlet, stage, count, err));
        }
    }
    return UN_OK;
}
