/* One signal of a stream: conditioned block by block, with its recent past. */
#ifndef UN_CANCELLER_INLET_H
#define UN_CANCELLER_INLET_H

#include "adaptive/canceller/condition.h"
#include "numeric/forecast.h"

typedef struct {
    size_t hop, kept;  /* `kept` samples stay readable before `end`. */
    float *past, *end; /* Room for twice that, and for a forecast. */
    un_isa isa;
    un_offset offset;
    un_level level;         /* Of the newest block. */
    double size;            /* Its RMS about the offset. */
    double unit;            /* 0 until the signal has moved. */
    uint32_t glitch_blocks; /* Not 0 while the frame before the newest block holds a glitch. */
    uint32_t faint_blocks, blocks_since_forecast;
} un_inlet;

void un_inlet_init(un_inlet *inlet, un_arena *arena, size_t hop, size_t kept_blocks, un_isa isa);
void un_inlet_reset(un_inlet *inlet);

/* Returns false, having taken nothing, if the level has left the range that float can work in: all
 * that was learnt at the old level must then be reset. With a forecaster, a signal that breaks off
 * is carried on for up to two blocks. */
bool un_inlet_push(un_inlet *inlet, const double *block, un_forecaster *forecaster);

#endif
