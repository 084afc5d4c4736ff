#include "adaptive/canceller/condition.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

static const double STANDARD_ERRORS = 4;
static const double WILD = 30;        /* Deviations. */
static const float LARGEST = 0x1p26F; /* Units: sums of squares must stay within float. */

un_level un_block_level(const double *block, size_t hop, un_isa isa) {
    un_level level = un_measure_level(block, hop, isa);
    return level.mean == 0 && level.deviation == 0 ? (un_level){0} : level;
}

size_t un_count_zeros(const double *x, ptrdiff_t direction, size_t most) {
    size_t count = 0;
    while (count < most && x[direction * (ptrdiff_t)count] == 0) count++;
    return count;
}

void un_hide_mutes(const double *block, size_t hop, size_t zeros_before, size_t zeros_after,
                   double *out) {
    memmove(out, block, hop * sizeof *out);
    for (size_t from = 0; from < hop; from++) {
        size_t run = un_count_zeros(out + from, 1, hop - from);
        if (run == 0) continue;
        size_t outside = (from == 0 ? zeros_before : 0) + (from + run == hop ? zeros_after : 0);
        for (size_t n = 0; run + outside >= UN_SHORTEST_MUTE && n < run; n++) out[from + n] = NAN;
        from += run;
    }
}

void un_offset_add(un_offset *offset, un_level block, double memory) {
    if (block.count == 0) return;
    double departure = hypot(block.deviation, block.mean - offset->mean);
    double usual = un_offset_deviation(offset);
    offset->was_wild = !offset->was_wild && usual > 0 && !(departure <= WILD * usual);
    if (offset->was_wild) return;
    double size = fmax(block.deviation, fabs(block.mean));
    if (size > offset->unit) { /* So that no square overflows, at any scale. */
        offset->variance *= un_square(offset->unit / size);
        offset->unit = size;
    }
    offset->blocks = fmin(offset->blocks + 1, memory);
    double rate = 1 / offset->blocks, step = block.mean - offset->mean;
    offset->mean += rate * step;
    offset->variance = (1 - rate) * (offset->variance + rate * un_square(step / offset->unit)) +
                       rate * un_square(block.deviation / offset->unit);
}

/* A block counts as one observation, since noise may be slow. The offset sets in gradually, or a
 * stream would click. */
double un_offset_value(const un_offset *offset) {
    if (offset->mean == 0) return 0;
    double doubt = un_square(STANDARD_ERRORS) * offset->variance /
                   (offset->blocks * un_square(offset->mean / offset->unit));
    return offset->mean * fmax(0, 1 - doubt * doubt);
}

double un_offset_deviation(const un_offset *offset) {
    return offset->unit * sqrt(offset->variance);
}

static void fill_gaps(const double *block, size_t hop, float *out) {
    double neighbours = 0, power = 1e-100;
    for (size_t n = 1; n < hop; n++) {
        neighbours += (double)out[n] * out[n - 1];
        power += un_square(out[n]);
    }
    for (size_t n = 0; n < hop; n++)
        if (!isfinite(block[n]))
            out[n] = (float)(neighbours / (power + un_square(out[0]))) * *(out + n - 1);
}

void un_condition_block(const double *block, size_t hop, un_level level, double offset, double unit,
                        float *out) {
    un_normalise(block, hop, (un_level){.mean = offset, .deviation = level.count ? unit : 0}, out);
    bool fits = (level.deviation + fabs(level.mean - offset)) * (double)hop < LARGEST * unit;
    for (size_t n = 0; !fits && n < hop; n++)
        if (fabsf(out[n]) > LARGEST) out[n] = 0;
    if (level.count > 0 && level.count < hop) fill_gaps(block, hop, out);
}

void un_mark_present(const double *block, size_t hop, un_level level, float *present) {
    for (size_t n = 0; n < hop; n++) present[n] = level.count > 0;
    for (size_t n = 0; level.count < hop && n < hop; n++)
        if (!isfinite(block[n])) present[n] = 0;
}

void un_edge_forecaster_init(un_forecaster *forecaster, un_arena *arena, size_t hop, un_isa isa) {
    enum { ORDER_BLOCKS = 2, HIGHEST_ORDER = 1024, HISTORY_BLOCKS = 64, LONGEST_HISTORY = 16384 };
    un_forecaster_init(forecaster, arena, un_min(ORDER_BLOCKS * hop, HIGHEST_ORDER),
                       un_min(HISTORY_BLOCKS * hop, LONGEST_HISTORY), isa);
}

void un_subtract_scaled(double *samples, double unit, const float *estimate, size_t count) {
    for (size_t n = 0; n < count; n++) samples[n] -= unit * estimate[n];
}
