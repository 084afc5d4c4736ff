#include "adaptive/canceller/load.h"

#include <math.h>

#include "base/common.h"

/* Blocks of a signal from sample `start` on, with gaps where it has no samples. */
typedef struct {
    const double *samples;
    ptrdiff_t frames, start;
    size_t blocks;
    bool is_primary;
} span;

void un_loader_init(un_loader *loader, un_arena *arena, size_t hop, un_isa isa) {
    *loader = (un_loader){.hop = hop, .isa = isa};
    un_edge_forecaster_init(&loader->forecaster, arena, hop, isa);
    loader->block = un_arena_take(arena, hop, sizeof(double));
}

static const double *block_of(un_loader *loader, span s, size_t index) {
    ptrdiff_t hop = (ptrdiff_t)loader->hop, first = s.start + (ptrdiff_t)index * hop;
    const double *block = loader->block;
    if (first >= 0 && first + hop <= s.frames)
        block = s.samples + first;
    else
        for (ptrdiff_t n = first; n < first + hop; n++)
            loader->block[n - first] = n >= 0 && n < s.frames ? s.samples[n] : NAN;
    if (!s.is_primary) return block;
    ptrdiff_t end = first + hop;
    size_t before = first > 0 ? un_count_zeros(s.samples + first - 1, -1, UN_SHORTEST_MUTE) : 0;
    size_t after = end < s.frames ? un_count_zeros(s.samples + end, 1,
                                                   un_min(s.frames - end, UN_SHORTEST_MUTE))
                                  : 0;
    un_hide_mutes(block, loader->hop, before, after, loader->block);
    return loader->block;
}

/* Returns the unit. `teaches` and `present` are for the primary only. */
static double condition(un_loader *loader, span s, float *out, bool *teaches, float *present) {
    size_t hop = loader->hop;
    un_offset statistics = {0};
    for (size_t b = 0; b < s.blocks; b++)
        un_offset_add(&statistics, un_block_level(block_of(loader, s, b), hop, loader->isa),
                      INFINITY);
    double offset = un_offset_value(&statistics), unit = un_offset_deviation(&statistics);
    for (size_t b = 0; b < s.blocks; b++) {
        const double *block = block_of(loader, s, b);
        un_level level = un_block_level(block, hop, loader->isa);
        un_condition_block(block, hop, level, offset, unit, out + b * hop);
        if (!s.is_primary) continue;
        teaches[b] = un_block_teaches(level, hop);
        un_mark_present(block, hop, level, present + b * hop);
    }
    return unit;
}

double un_load_primary(un_loader *loader, const double *primary, size_t frames,
                       un_recording *recording, float *present) {
    span s = {primary, (ptrdiff_t)frames, 0, recording->blocks, true};
    double unit = condition(loader, s, recording->primary, recording->teaches, present);
    if (frames % loader->hop) recording->teaches[recording->blocks - 1] = false;
    return unit;
}

bool un_load_reference(un_loader *loader, const double *reference, size_t frames, ptrdiff_t start,
                       size_t blocks, float *out) {
    enum { SPARE = 1 }; /* Conditioning reads the sample before its block. */
    ptrdiff_t hop = (ptrdiff_t)loader->hop, before = (UN_BLOCKS_BEFORE - SPARE) * hop;
    span s = {reference, (ptrdiff_t)frames, start - before,
              UN_BLOCKS_BEFORE - SPARE + blocks + UN_BLOCKS_AFTER, false};
    out -= before;
    if (!(condition(loader, s, out, NULL, NULL) > 0)) return false;

    ptrdiff_t length = (ptrdiff_t)s.blocks * hop, first = s.start < 0 ? -s.start : 0;
    ptrdiff_t end = s.frames - s.start < length ? s.frames - s.start : length;
    while (!isfinite(reference[s.start + first])) first++;
    while (!isfinite(reference[s.start + end - 1])) end--;
    size_t known = (size_t)(end - first);
    if (first > 0)
        un_forecast(&loader->forecaster, out + first - 1, -1, known, un_min(first, before));
    if (end < length)
        un_forecast(&loader->forecaster, out + end, 1, known, un_min(length - end, before));
    return true;
}
