/* A matrix of filters, applied to spectrograms. */
#ifndef UN_SEPARATION_ROOM_FILTERS_H
#define UN_SEPARATION_ROOM_FILTERS_H

#include "base/memory.h"
#include "unnoise/base.h"

enum { UN_ROOM_HOPS_PER_FRAME = 4 };

/* Each filter is a spectrum: `stride` real parts, then as many imaginary parts. */
typedef struct {
    size_t outputs, inputs, size, stride;
    float *spectra;
} un_filters;

/* All zero. Test pool->failed afterwards. */
un_filters un_filters_take(un_pool *pool, size_t outputs, size_t inputs, size_t size);

static inline float *un_filter_at(const un_filters *filters, size_t output, size_t input) {
    return filters->spectra + (output * filters->inputs + input) * 2 * filters->stride;
}

/* Adds the filtered rows of `in` to those of `out`. */
un_status un_filters_apply(const un_filters *filters, const double *const *in, size_t frames,
                           double *const *out, un_isa isa, un_error *err);

#endif
