#include "adaptive/canceller/live.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { PRESENT_BLOCKS = UN_FRAME_BLOCKS + 1 };
static const double SHORT_MEMORY = 0.9995, LAG_RATE = 0.02, LARGEST_LAG = 2;

void un_live_init(un_live *live, un_arena *arena, size_t hop, size_t references, size_t most_lags,
                  un_isa isa) {
    *live = (un_live){.hop = hop, .references = references};
    live->inlets = un_arena_take(arena, references + 1, sizeof *live->inlets);
    for (size_t i = 0; i <= references; i++) {
        un_inlet measuring, *inlet = live->inlets ? &live->inlets[i] : &measuring;
        un_inlet_init(inlet, arena, hop, i ? un_live_long_reach(most_lags) : UN_FRAME_BLOCKS + 1,
                      isa);
    }
    un_edge_forecaster_init(&live->forecaster, arena, hop, isa);
    un_live_long_init(&live->long_filter, arena, hop, references, most_lags, isa);
    un_short_init(&live->short_filter, arena, hop, references, isa);
    un_selector_init(&live->selector, arena, hop, isa);
    un_audit_init(&live->audit, arena, hop, isa);
    live->present = un_arena_take(arena, PRESENT_BLOCKS * hop, sizeof(float));
    live->by_short = un_arena_take(arena, 2 * hop, sizeof(float));
    live->judged = un_arena_take(arena, 2 * hop, sizeof(float));
    live->by_long = un_arena_take(arena, hop, sizeof(float));
    live->unmuted = un_arena_take(arena, hop, sizeof(double));
    live->blend = un_arena_take(arena, hop, sizeof(float));
    live->blocks = un_arena_take(arena, references, sizeof *live->blocks);
}

static void forget(un_live *live) {
    for (size_t i = 0; i <= live->references; i++) un_inlet_reset(&live->inlets[i]);
    un_live_long_reset(&live->long_filter);
    un_short_reset(&live->short_filter);
    live->selector.started = false;
    un_audit_reset(&live->audit);
    live->belief = un_first_belief;
    live->short_lag = 0;
    live->short_rest = 0;
    live->teaches = false;
    live->is_muted = true;
    memset(live->present, 0, PRESENT_BLOCKS * live->hop * sizeof(float));
    memset(live->judged, 0, 2 * live->hop * sizeof(float));
}

void un_live_reset(un_live *live) {
    forget(live);
    live->tally = (un_selector_tally){0};
}

static bool push_blocks(un_live *live, const double *blocks) {
    if (!un_inlet_push(live->inlets, live->unmuted, NULL)) return false;
    for (size_t i = 1; i <= live->references; i++)
        if (!un_inlet_push(&live->inlets[i], blocks + i * live->hop, &live->forecaster))
            return false;
    return true;
}

/* The filter has seen the block that it is judged on. Returns the cost of that advantage. */
static double teach_short(un_live *live, const float *primary) {
    const double settled_leverage = 0.01, least_unexplained = 0.25; /* Of a block. */
    un_short_filter *filter = &live->short_filter;
    for (size_t r = 0; r < live->references; r++)
        un_short_set_prior(filter, r, live->long_filter.references[r].gain);
    un_short_fade(filter, SHORT_MEMORY);
    un_short_view(filter, primary, live->blocks);
    double unexplained = 1;
    for (int round = 0; round < 2; round++) {
        un_short_weigh(filter, 1 / un_square(un_square(unexplained)), NULL);
        unexplained = fmax(1 - un_short_solve(filter).leverage / (double)live->hop, 1e-3);
        /* A residual that has been fitted nearly to nothing cannot weight the cells. */
        if (unexplained > 1 - settled_leverage || unexplained < least_unexplained) break;
    }
    un_short_keep(filter);
    return -4 * log(unexplained);
}

/* In a room the short filter has no chance, and would cost as much time as the long one. It then
 * learns from only a block now and then, which is enough for it to come back if it can. */
static bool short_rests(un_live *live) {
    enum { LONGEST_REST = 32 };
    const double far_behind = 0.4;
    bool rests = live->short_lag > far_behind && live->short_rest < LONGEST_REST;
    live->short_rest = rests ? live->short_rest + 1 : 0;
    return rests;
}

static void shift_blocks(float *blocks, size_t count, size_t hop) {
    memmove(blocks, blocks + hop, (count - 1) * hop * sizeof *blocks);
}

/* Returns the cost that the short filter bears for having seen the block. */
static double run_filters(un_live *live, const float *primary) {
    size_t hop = live->hop;
    shift_blocks(live->judged, 2, hop);
    if (un_live_long_step(&live->long_filter, live->inlets, live->teaches ? live->present : NULL,
                          live->judged + hop, live->by_long)) {
        un_short_fade(&live->short_filter, 0);
        un_audit_reset(&live->audit);
        live->short_lag = 0;
    }
    /* Judged after learning, the long filter would win by fitting the wanted signal; judged before,
     * it would be taken up late. */
    for (size_t n = 0; n < hop; n++)
        live->judged[hop + n] = (live->judged[hop + n] + live->by_long[n]) / 2;
    for (size_t r = 0; r < live->references; r++)
        live->blocks[r] = live->inlets[r + 1].end - 2 * hop;
    double penalty = live->teaches && !short_rests(live) ? teach_short(live, primary) : 0;
    for (size_t r = 0; r < live->references; r++) live->blocks[r] -= hop;
    un_short_apply(&live->short_filter, live->blocks, 2 * hop, live->by_short);
    return penalty;
}

static double power_left(un_live *live, const float *primary, const float *estimate,
                         const float *present) {
    const un_vector_kernels_f32 *vector = live->selector.stft.vector;
    float *left = memcpy(live->blend, primary, live->hop * sizeof *left);
    if (estimate) vector->add_scaled(left, -1, estimate, live->hop);
    vector->multiply(left, left, present, live->hop);
    return vector->dot(left, left, live->hop) + 1e-30;
}

/* A cost spans two blocks, so it hides for one block that the long filter has just caught on. If a
 * young filter is far ahead in the newest block alone, that counts at once. */
static double head_start(un_live *live, const float *primary, const float *present) {
    enum { YOUTH = 16, LEAST_TELLING_HOP = 64 };
    const double far_ahead = 3;
    if (live->long_filter.tracker.age > YOUTH || live->hop < LEAST_TELLING_HOP) return 0;
    double rival = fmin(power_left(live, primary, NULL, present),
                        power_left(live, primary, live->by_short + live->hop, present));
    double own = power_left(live, primary, live->judged + live->hop, present);
    return fmax(0, log(rival / (far_ahead * own)));
}

static void clean_block(un_live *live, double *block) {
    size_t hop = live->hop;
    const float *primary = live->inlets[0].end - 2 * hop, *by_short = live->by_short + hop;
    const float *present = live->present + (UN_FRAME_BLOCKS - 1) * hop;
    double penalty = run_filters(live, primary);
    if (live->is_muted) return;

    un_ballot costs = {
        {un_selector_cost(&live->selector, primary, NULL, present, 0),
         un_selector_cost(&live->selector, primary, by_short, present, 0),
         un_selector_cost(&live->selector, primary, live->judged + hop, present, 0)}};
    if (!isfinite(costs.of[UN_SHORT] + costs.of[UN_LONG])) {
        forget(live);
        return;
    }
    live->short_lag +=
        LAG_RATE * (fmin(costs.of[UN_SHORT] - costs.of[UN_LONG], LARGEST_LAG) - live->short_lag);
    costs.of[UN_SHORT] += penalty;
    /* The audit speaks only for the short filter, so no further than that earns anything. */
    double unearned =
        un_audit_block(&live->audit, primary, by_short, live->by_long, present, live->short_lag);
    costs.of[UN_LONG] += fmin(unearned, fmax(0, costs.of[UN_UNTOUCHED] - costs.of[UN_SHORT]));
    costs.of[UN_LONG] -= head_start(live, primary, present);
    live->belief = un_selector_update(&live->selector, live->belief, costs);
    un_tally_block(&live->tally, live->belief, costs);
    if (un_selector_blend(&live->selector, live->belief, primary, by_short, live->by_long, present,
                          live->blend))
        un_subtract_scaled(block, live->inlets[0].unit, live->blend, hop);
}

void un_live_step(un_live *live, const double *blocks, double *previous) {
    size_t hop = live->hop;
    size_t zeros = un_count_zeros(previous + hop - 1, -1, UN_SHORTEST_MUTE);
    un_hide_mutes(blocks, hop, zeros, 0, live->unmuted);
    if (!push_blocks(live, blocks)) {
        forget(live);
        push_blocks(live, blocks);
    }
    un_level level = live->inlets[0].level;
    shift_blocks(live->present, PRESENT_BLOCKS, hop);
    un_mark_present(live->unmuted, hop, level, live->present + UN_FRAME_BLOCKS * hop);
    if (zeros + un_count_zeros(blocks, 1, hop) >=
        UN_SHORTEST_MUTE) /* It began in the last block. */
        memset(live->present + UN_FRAME_BLOCKS * hop - zeros, 0, zeros * sizeof(float));
    clean_block(live, previous);
    live->teaches = un_block_teaches(level, hop);
    live->is_muted = level.count == 0;
}
