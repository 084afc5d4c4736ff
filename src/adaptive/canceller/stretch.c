#include "adaptive/canceller/stretch.h"

float *un_stretch_take_signal(const un_stretch *c, un_arena *arena) {
    return un_arena_take_padded(arena, UN_BLOCKS_BEFORE, c->recording.blocks, UN_BLOCKS_AFTER,
                                c->hop * sizeof(float));
}

double un_stretch_judge(un_stretch *c, int candidate, const float *estimate) {
    const un_vector_kernels_f32 *vector = c->passes.stft.vector;
    const float *primary = c->recording.primary;
    size_t count = c->recording.blocks * c->hop;
    float left = vector->dot(primary, c->present, count);
    if (estimate) left -= vector->dot(estimate, c->present, count);
    float mean = left / vector->dot(c->present, c->present, count);
    double sum = 0;
    for (size_t b = 0, at = 0; at < count; b++, at += c->hop) {
        sum += c->costs[b].of[candidate] = un_selector_cost(
            &c->selector, primary + at, estimate ? estimate + at : NULL, c->present + at, mean);
        c->offset_costs[b].of[candidate] = c->selector.offset_cost;
    }
    return sum / (double)c->recording.blocks;
}
