/* Continues a signal by linear prediction, so that a tone does not stop dead where the data end. */
#ifndef UN_NUMERIC_FORECAST_H
#define UN_NUMERIC_FORECAST_H

#include "base/arena.h"
#include "unnoise/base.h"

typedef struct {
    size_t order, history;
    un_isa isa;
    double *samples, *correlation, *taps, *work;
} un_forecaster;

/* It learns `order` taps from up to `history` samples. A measuring arena only counts. */
void un_forecaster_init(un_forecaster *f, un_arena *arena, size_t order, size_t history,
                        un_isa isa);

/* Writes `count` samples from `next` on, going in `direction` (1 or -1), from the `known` samples
 * that lie the other way. */
void un_forecast(un_forecaster *f, float *next, ptrdiff_t direction, size_t known, size_t count);

#endif
