/* Stretches of a recording, evenly spread, that fit a fixed amount of memory whatever its length.
 * Which stretches are kept depends on the length alone, which need not be known beforehand. */
#ifndef UN_JOBS_EXCERPT_H
#define UN_JOBS_EXCERPT_H

#include <stdint.h>

#include "base/memory.h"

typedef struct {
    double **rows;
    size_t row_count, frames;
    size_t stretch, capacity; /* In frames. */
    uint64_t seen, every;     /* Frames offered so far; one stretch in this many is kept. */
} un_excerpt;

/* Keeps everything up to about `most_frames`, and of more between half that and that. Memory that
 * is not needed is not touched. Test pool->failed afterwards. */
un_excerpt un_excerpt_take(un_pool *pool, size_t row_count, size_t most_frames, size_t stretches);
void un_excerpt_add(un_excerpt *excerpt, double *const *rows, size_t offset, size_t frames);

#endif
