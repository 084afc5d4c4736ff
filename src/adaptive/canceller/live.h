/* The causal canceller, a block at a time. The result for a block comes with the next one. */
#ifndef UN_CANCELLER_LIVE_H
#define UN_CANCELLER_LIVE_H

#include "adaptive/canceller/audit.h"
#include "adaptive/canceller/inlet.h"
#include "adaptive/canceller/live_long.h"
#include "adaptive/canceller/selector.h"
#include "adaptive/canceller/short_filter.h"

typedef struct {
    size_t hop, references;
    un_inlet *inlets; /* The primary's, then each reference's. */
    un_forecaster forecaster;
    un_live_long long_filter;
    un_short_filter short_filter;
    un_selector selector;
    un_audit audit;
    un_ballot belief;
    un_selector_tally tally;
    double short_lag;    /* By how much the short filter's cost has lately exceeded the long's. */
    uint32_t short_rest; /* Blocks that it has rested for. */
    bool teaches, is_muted; /* Of the block whose result is next. */
    double *unmuted;        /* The primary's newest block, with gaps for its mutes. */
    float *present;         /* The frame to be cleaned, and the newest block. */
    float *by_short,
        *judged; /* Two blocks: the short estimate, and the long one as it is judged. */
    float *by_long;
    float *blend;
    const float **blocks; /* Scratch: a pointer into each reference. */
} un_live;

/* The memory must be zeroed. Reset it before use. */
void un_live_init(un_live *live, un_arena *arena, size_t hop, size_t references, size_t most_lags,
                  un_isa isa);
void un_live_reset(un_live *live);

/* `blocks` holds the primary's next block, then each reference's. Subtracts the noise from
 * `previous`, the primary's block before that. */
void un_live_step(un_live *live, const double *blocks, double *previous);

#endif
