/* Looking at the input before or beside the run that cleans it. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"

enum { SCAN_BLOCK = 4096 };
enum { MOST_SAMPLES = 1 << 22 }; /* Of all rows together: very many get a shorter opening. */

un_status un_classic_scan(un_feed *feed, un_scan_fn *look, void *context, un_error *err) {
    un_pool pool = {0};
    double **rows = un_pool_rows(&pool, feed->rows, SCAN_BLOCK);
    un_status status = rows ? UN_OK : UN_OUT_OF_MEMORY(err);
    for (bool enough = false; status == UN_OK && !enough;) {
        const double *const *table = (const double *const *)rows;
        un_block block = {table, table + feed->targets, NULL, 0};
        status = un_feed_read(feed, rows, 0, SCAN_BLOCK, &block.frames, err);
        enough = block.frames < SCAN_BLOCK;
        if (status == UN_OK) look(context, &block, &enough);
    }
    un_pool_free(&pool);
    return status == UN_OK ? un_feed_rewind(feed, err) : status;
}

un_status un_opening_take(un_opening *opening, const un_feed *feed, uint32_t targets, size_t frames,
                          un_error *err) {
    un_pool *pool = &feed->task->pool;
    size_t share = MOST_SAMPLES / (targets + feed->references);
    size_t length = (size_t)feed->primary->layout.frames; /* If unknown, the largest. */
    *opening = (un_opening){.target_count = targets,
                            .reference_count = feed->references,
                            .capacity = un_min(un_min(frames, share), length)};
    opening->targets = un_pool_rows(pool, opening->target_count, opening->capacity);
    opening->references = un_pool_rows(pool, opening->reference_count, opening->capacity);
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static bool is_heard(const un_opening *opening, const un_block *block, size_t n) {
    for (uint32_t r = 0; r < opening->reference_count; r++)
        if (fabs(block->references[r][n]) > 0) return true;
    return false;
}

void un_opening_add(void *context, const un_block *block, bool *enough) {
    un_opening *opening = context;
    size_t first = 0;
    while (opening->frames == 0 && first < block->frames && !is_heard(opening, block, first))
        first++;
    size_t count = un_min(block->frames - first, opening->capacity - opening->frames);
    for (uint32_t t = 0; t < opening->target_count; t++)
        memcpy(opening->targets[t] + opening->frames, block->targets[t] + first,
               count * sizeof(double));
    for (uint32_t r = 0; r < opening->reference_count; r++)
        memcpy(opening->references[r] + opening->frames, block->references[r] + first,
               count * sizeof(double));
    opening->frames += count;
    *enough |= opening->frames == opening->capacity;
}
