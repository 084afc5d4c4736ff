/* Rows of samples put aside for later: in memory while they are few, then in a temporary file. */
#ifndef UN_BASE_SPOOL_H
#define UN_BASE_SPOOL_H

#include "base/memory.h"
#include "unnoise/base.h"

/* Start from {0}. Write everything, then read in any order. */
typedef struct {
    int64_t frames;
    const uint32_t *per_frame;
    uint32_t channels;
    size_t block_frames, block_bytes;
    double *block; /* One channel after another. */
    int64_t loaded;
    int descriptor;
    bool on_disk, reading;
} un_spool;

/* `per_frame` must outlast the spool. A channel with 0 is left out, and its row is not touched. */
un_status un_spool_open(un_spool *spool, un_pool *pool, const uint32_t *per_frame,
                        uint32_t channels, un_error *err);
un_status un_spool_write(un_spool *spool, const double *const *rows, size_t frames, un_error *err);
/* The frames must have been written. A NULL row is skipped. */
un_status un_spool_read(un_spool *spool, int64_t first, size_t frames, double *const *rows,
                        un_error *err);
void un_spool_close(un_spool *spool);

#endif
