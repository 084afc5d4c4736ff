/* A stretch of a recording that is all at hand, with each candidate's estimate and costs. */
#ifndef UN_CANCELLER_STRETCH_H
#define UN_CANCELLER_STRETCH_H

#include "adaptive/canceller/load.h"
#include "adaptive/canceller/offline.h"
#include "adaptive/canceller/selector.h"
#include "adaptive/canceller/short_filter.h"

typedef struct {
    const un_offline_input *input;
    size_t hop;
    un_loader loader;
    un_recording recording;
    un_passes passes;
    un_short_filter short_filter;
    un_selector selector;
    float *present, *by_short, *by_long, *blend;
    un_ballot *costs, *offset_costs, *beliefs; /* For each block. */
    bool *is_heard; /* For each block: most of the frame that it ends is present. */
    size_t heard_blocks;
    size_t steady_taps;   /* If a steady filter has taken the short one's place. */
    const float **blocks; /* Scratch: a pointer into each reference. */
} un_stretch;

float *un_stretch_take_signal(const un_stretch *c, un_arena *arena);

/* Sets a candidate's costs, and returns their mean. It earns nothing for cancelling a constant. */
double un_stretch_judge(un_stretch *c, int candidate, const float *estimate);

#endif
