/* Questions about layouts, whose channels may differ in rate. */
#ifndef UN_BASE_LAYOUT_H
#define UN_BASE_LAYOUT_H

#include "base/memory.h"
#include "unnoise/stream.h"

size_t un_frame_samples(const un_layout *layout); /* Of all channels together. */
uint32_t un_most_per_frame(const un_layout *layout);
bool un_has_one_rate(const un_layout *layout); /* Every channel has one sample in a frame. */
uint32_t un_common_divisor(uint32_t a, uint32_t b);

/* Whether `name` is the label, or its part before a unit in brackets, in any letter case. */
bool un_label_matches(const char *label, const char *name, size_t length);

/* A row for each channel, with room for *frames frames: a block that suits the cache. */
double **un_block_rows(un_pool *pool, const un_layout *layout, size_t *frames);

#endif
