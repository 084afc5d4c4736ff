#include "adaptive/canceller/inlet.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/frames.h"
#include "base/common.h"

enum {
    OFFSET_MEMORY = 2000,
    FAINT_PATIENCE = 600, /* Blocks: longer than the pauses of a signal that is still alive. */
    FORECAST_REST = 16    /* Blocks: a forecast costs as much as dozens of them. */
};
static const double LOUDEST = 0x1p24, FAINTEST = 0x1p-30;
static const double GLITCH = 10; /* Times the size of the block after it. */

void un_inlet_init(un_inlet *inlet, un_arena *arena, size_t hop, size_t kept_blocks, un_isa isa) {
    *inlet = (un_inlet){.hop = hop, .kept = kept_blocks * hop, .isa = isa};
    inlet->past = un_arena_take(arena, 2 * inlet->kept + hop, sizeof(float));
}

void un_inlet_reset(un_inlet *inlet) {
    *inlet = (un_inlet){.hop = inlet->hop,
                        .kept = inlet->kept,
                        .past = inlet->past,
                        .end = inlet->past + inlet->kept,
                        .isa = inlet->isa,
                        .blocks_since_forecast = 1};
    memset(inlet->past, 0, inlet->kept * sizeof(float));
}

static bool in_range(un_inlet *inlet, double size) {
    if (inlet->unit == 0) inlet->unit = size;
    if (size > 0) inlet->faint_blocks = size < FAINTEST * inlet->unit ? inlet->faint_blocks + 1 : 0;
    return size <= LOUDEST * inlet->unit && inlet->faint_blocks < FAINT_PATIENCE;
}

static void carry_on(un_inlet *inlet, const double *block, un_forecaster *forecaster) {
    size_t whole = inlet->hop;
    while (whole && !isfinite(block[whole - 1])) whole--;
    if (whole == inlet->hop || inlet->blocks_since_forecast < FORECAST_REST) return;
    size_t known = un_min(inlet->kept, inlet->blocks_since_forecast * inlet->hop);
    un_forecast(forecaster, inlet->end + whole, 1, known, 2 * inlet->hop - whole);
    inlet->blocks_since_forecast = 0;
}

bool un_inlet_push(un_inlet *inlet, const double *block, un_forecaster *forecaster) {
    size_t hop = inlet->hop;
    un_level level = inlet->level = un_block_level(block, hop, inlet->isa);
    bool was_wild = inlet->offset.was_wild;
    un_offset_add(&inlet->offset, level, OFFSET_MEMORY);
    double offset = un_offset_value(&inlet->offset);
    double size = level.count ? hypot(level.deviation, level.mean - offset) : 0;
    if (!inlet->offset.was_wild && !in_range(inlet, size)) return false;
    inlet->glitch_blocks -= inlet->glitch_blocks > 0;
    if (was_wild && inlet->size > GLITCH * size) inlet->glitch_blocks = UN_FRAME_BLOCKS;
    inlet->size = size;

    if (inlet->end == inlet->past + 2 * inlet->kept) {
        memmove(inlet->past, inlet->past + inlet->kept, (inlet->kept + hop) * sizeof(float));
        inlet->end -= inlet->kept;
    }
    bool is_forecast = level.count == 0 && inlet->blocks_since_forecast == 0;
    if (!is_forecast) un_condition_block(block, hop, level, offset, inlet->unit, inlet->end);
    inlet->blocks_since_forecast += inlet->blocks_since_forecast < UINT16_MAX;
    if (forecaster && level.count < hop) carry_on(inlet, block, forecaster);
    if (level.count == 0 && inlet->blocks_since_forecast) inlet->blocks_since_forecast = 1;
    inlet->end += hop;
    return true;
}
