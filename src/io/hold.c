#include "io/hold.h"

#include <math.h>

#include "base/common.h"
#include "base/layout.h"

un_status un_hold_begin(un_holding_sink *hold, const bool *skipped, un_error *err) {
    const un_layout *layout = &hold->file.layout;
    un_pool *pool = hold->file.pool;
    hold->per_frame = un_pool_take(pool, layout->channels, sizeof *hold->per_frame);
    hold->range = un_pool_take(pool, layout->channels, sizeof *hold->range);
    hold->rows = un_block_rows(pool, layout, &hold->block);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < layout->channels; c++)
        hold->per_frame[c] = skipped && skipped[c] ? 0 : layout->channel[c].per_frame;
    return un_spool_open(&hold->spool, pool, hold->per_frame, layout->channels, err);
}

static void widen(un_range *range, const double *row, size_t count) {
    un_range r = *range;
    for (size_t n = 0; n < count; n++) {
        double x = row[n];
        if (!isfinite(x)) continue;
        if (r.empty) r = (un_range){.least = x, .most = x, .whole = true};
        r.least = x < r.least ? x : r.least;
        r.most = x > r.most ? x : r.most;
        r.whole = r.whole && x == floor(x);
    }
    *range = r;
}

un_status un_hold_measure(un_holding_sink *hold, int64_t first, int64_t frames, un_error *err) {
    uint32_t channels = hold->file.layout.channels;
    for (uint32_t c = 0; c < channels; c++)
        hold->range[c] = (un_range){.whole = true, .empty = true};
    for (int64_t done = 0; done < frames; done += (int64_t)hold->block) {
        size_t count = un_min(hold->block, (size_t)(frames - done));
        UN_TRY(un_spool_read(&hold->spool, first + done, count, hold->rows, err));
        for (uint32_t c = 0; c < channels; c++)
            widen(&hold->range[c], hold->rows[c], count * hold->per_frame[c]);
    }
    return UN_OK;
}

un_status un_hold_write(un_file_sink *file, const double *const *rows, size_t frames,
                        un_error *err) {
    return un_spool_write(&((un_holding_sink *)file)->spool, rows, frames, err);
}

void un_hold_release(un_file_sink *file) { un_spool_close(&((un_holding_sink *)file)->spool); }
