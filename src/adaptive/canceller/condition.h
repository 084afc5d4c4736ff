/* Turns raw blocks into what the filters work on: floats near unit level, with no offset or gap. */
#ifndef UN_CANCELLER_CONDITION_H
#define UN_CANCELLER_CONDITION_H

#include "numeric/forecast.h"
#include "numeric/level.h"

/* Running statistics of a signal's blocks. Start from {0}. */
typedef struct {
    double unit;   /* The size of the largest block, which the variance is relative to. */
    double blocks; /* How many have counted. */
    double mean, variance;
    bool was_wild; /* Whether the last block was left out. */
} un_offset;

/* A block of exact zeros is a muted input, and counts as missing: its `count` comes back 0. */
un_level un_block_level(const double *block, size_t hop, un_isa isa);
enum { UN_SHORTEST_MUTE = 8 };
/* How many exact zeros there are in a row, from x on in `direction` (1 or -1), up to `most`. */
size_t un_count_zeros(const double *x, ptrdiff_t direction, size_t most);
/* Copies a block of the primary. A run of exact zeros is a muted input, and becomes a gap. A run at
 * an end of the block counts the zeros before or after it too. */
void un_hide_mutes(const double *block, size_t hop, size_t zeros_before, size_t zeros_after,
                   double *out);
/* Blocks older than `memory` fade. One far outside all before it is left out, unless the next is
 * too: a glitch must not set the scale. */
void un_offset_add(un_offset *offset, un_level block, double memory);
/* The mean, as far as it stands out from the fluctuation. That much is an offset, which is data;
 * the rest may be the noise's own mean, which is to be cancelled with it. */
double un_offset_value(const un_offset *offset);
double un_offset_deviation(const un_offset *offset);

/* out = (block - offset) / unit. A gap dies away from the sample before it, so out[-1] is read. */
void un_condition_block(const double *block, size_t hop, un_level level, double offset, double unit,
                        float *out);
/* 1 where the block has a sample, else 0. */
void un_mark_present(const double *block, size_t hop, un_level level, float *present);
/* Whether a block of the primary is whole enough to learn from. */
static inline bool un_block_teaches(un_level level, size_t hop) {
    return level.count >= hop - hop / 8;
}

/* For carrying a reference on past its ends. */
void un_edge_forecaster_init(un_forecaster *forecaster, un_arena *arena, size_t hop, un_isa isa);

/* The way back: samples -= unit estimate. */
void un_subtract_scaled(double *samples, double unit, const float *estimate, size_t count);

#endif
