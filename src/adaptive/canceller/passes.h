/* The long filter on a whole recording: forward to find its length and the noise's power, then
 * backward and forward again with what was learnt. */
#ifndef UN_CANCELLER_PASSES_H
#define UN_CANCELLER_PASSES_H

#include "adaptive/canceller/frames.h"
#include "adaptive/canceller/mixer.h"
#include "adaptive/canceller/tail.h"
#include "base/threads.h"

enum {
    UN_PASSES_LEAD = 2, /* Lags that look ahead. */
    UN_PASSES_MOST_LAGS = 64,
    /* Signals can be read, and the estimate written, this many blocks beyond their ends. */
    UN_BLOCKS_BEFORE = UN_PASSES_MOST_LAGS + UN_PROBE_LAGS + UN_FRAME_BLOCKS,
    UN_BLOCKS_AFTER = UN_PASSES_LEAD + UN_FRAME_BLOCKS
};

/* Conditioned and aligned. */
typedef struct {
    size_t blocks;
    float *primary, **references;
    bool *teaches; /* For each block. */
} un_recording;

typedef struct {
    size_t references, most_lags;
    un_stft stft;
    un_tracker tracker;
    un_tail tail;
    un_mixer mixer;
    un_frame_cache *caches;
    const float **x;
    float *estimates, *variances, *known;    /* For each frame. */
    float *path_power;                       /* A row for each tap. */
    uint32_t snapshots[UN_PASSES_MOST_LAGS]; /* How many are summed there, for each lag. */
    float *d, *residuals, *row;
    double drift_ppm;
} un_passes;

/* The memory must be zeroed. */
void un_passes_init(un_passes *p, un_arena *arena, size_t hop, size_t references,
                    size_t most_blocks, un_isa isa);
/* Adds the noise estimate to `estimate`. */
un_status un_passes_run(un_passes *p, const un_recording *recording, float *estimate,
                        const un_machine *machine, un_error *err);

#endif
