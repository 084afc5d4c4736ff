#include "base/spool.h"

#include <unistd.h>

#include "base/common.h"
#include "base/descriptor.h"

enum { BLOCK_SAMPLES = 1 << 16 };

un_status un_spool_open(un_spool *spool, un_pool *pool, const uint32_t *per_frame,
                        uint32_t channels, un_error *err) {
    size_t samples = 0;
    for (uint32_t c = 0; c < channels; c++) samples += per_frame[c];
    size_t frames = un_divide_up(BLOCK_SAMPLES, un_max(samples, 1));
    *spool = (un_spool){.per_frame = per_frame,
                        .channels = channels,
                        .block_frames = frames,
                        .block_bytes = frames * samples * sizeof(double),
                        .block = un_pool_take(pool, frames * samples, sizeof(double))};
    return spool->block ? UN_OK : UN_OUT_OF_MEMORY(err);
}

static un_status store_block(un_spool *spool, un_error *err) {
    if (spool->block_bytes == 0) return UN_OK;
    if (!spool->on_disk) UN_TRY(un_open_temporary(&spool->descriptor, err));
    spool->on_disk = true;
    return un_write_all(spool->descriptor, UN_TEMPORARY_NAME, spool->block, spool->block_bytes,
                        err);
}

un_status un_spool_write(un_spool *spool, const double *const *rows, size_t frames, un_error *err) {
    for (size_t done = 0, count; done < frames; done += count) {
        size_t at = (size_t)(spool->frames % (int64_t)spool->block_frames);
        if (at == 0 && spool->frames > 0) UN_TRY(store_block(spool, err));
        count = un_min(frames - done, spool->block_frames - at);
        double *part = spool->block;
        for (uint32_t c = 0; c < spool->channels; c++) {
            size_t each = spool->per_frame[c];
            if (each) memcpy(part + at * each, rows[c] + done * each, count * each * sizeof *part);
            part += spool->block_frames * each;
        }
        spool->frames += (int64_t)count;
    }
    return UN_OK;
}

static un_status load_block(un_spool *spool, int64_t index, un_error *err) {
    if (!spool->on_disk) return UN_OK;
    if (!spool->reading)
        UN_TRY(store_block(spool, err));
    else if (index == spool->loaded)
        return UN_OK;
    spool->reading = true;
    spool->loaded = index;
    size_t got;
    return un_read_at(spool->descriptor, UN_TEMPORARY_NAME, index * (int64_t)spool->block_bytes,
                      spool->block, spool->block_bytes, &got, err);
}

un_status un_spool_read(un_spool *spool, int64_t first, size_t frames, double *const *rows,
                        un_error *err) {
    for (size_t done = 0, count; done < frames; done += count) {
        int64_t position = first + (int64_t)done;
        size_t at = (size_t)(position % (int64_t)spool->block_frames);
        count = un_min(frames - done, spool->block_frames - at);
        UN_TRY(load_block(spool, position / (int64_t)spool->block_frames, err));
        const double *part = spool->block;
        for (uint32_t c = 0; c < spool->channels; c++) {
            size_t each = spool->per_frame[c];
            if (each && rows[c])
                memcpy(rows[c] + done * each, part + at * each, count * each * sizeof *part);
            part += spool->block_frames * each;
        }
    }
    return UN_OK;
}

void un_spool_close(un_spool *spool) {
    if (spool->on_disk) close(spool->descriptor);
    spool->on_disk = false;
}
