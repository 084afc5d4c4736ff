#include "adaptive/canceller/offline.h"

#include <string.h>

#include "adaptive/canceller/contest.h"
#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"

static const double CHANCE_DROP_DB = 0.03; /* An unrelated reference may seem to gain this much. */

static void lay_out(un_stretch *c, un_arena *arena, un_isa isa) {
    size_t hop = c->hop, references = c->input->reference_count, blocks = c->recording.blocks;
    un_loader_init(&c->loader, arena, hop, isa);
    un_passes_init(&c->passes, arena, hop, references, blocks, isa);
    un_short_init(&c->short_filter, arena, hop, references, isa);
    un_selector_init(&c->selector, arena, hop, isa);
    float **signals[] = {&c->recording.primary, &c->present, &c->by_short, &c->by_long};
    for (size_t i = 0; i < UN_COUNT(signals); i++) *signals[i] = un_stretch_take_signal(c, arena);
    c->recording.references = un_arena_take(arena, references, sizeof(float *));
    for (size_t r = 0; r < references; r++) {
        float *signal = un_stretch_take_signal(c, arena);
        if (signal) c->recording.references[r] = signal;
    }
    c->recording.teaches = un_arena_take(arena, blocks, sizeof(bool));
    c->is_heard = un_arena_take(arena, blocks, sizeof(bool));
    c->costs = un_arena_take(arena, blocks, sizeof *c->costs);
    c->offset_costs = un_arena_take(arena, blocks, sizeof *c->offset_costs);
    c->beliefs = un_arena_take(arena, blocks, sizeof *c->beliefs);
    c->blend = un_arena_take(arena, hop, sizeof(float));
    c->blocks = un_arena_take(arena, references, sizeof *c->blocks);
}

/* One round of reweighted least squares. Returns how far it moved, as un_short_solve does. */
static double refit_short(un_stretch *c, const float *rival) {
    const un_recording *recording = &c->recording;
    un_short_filter *filter = &c->short_filter;
    un_short_fade(filter, 0);
    for (size_t b = 1, at = c->hop; b < recording->blocks; b++, at += c->hop) {
        if (!recording->teaches[b - 1] || !recording->teaches[b]) continue;
        for (size_t r = 0; r < filter->references; r++)
            c->blocks[r] = recording->references[r] + at;
        un_short_view(filter, recording->primary + at, c->blocks);
        un_short_weigh(filter, 1, rival ? rival + at : NULL);
        un_short_keep(filter);
    }
    return un_short_solve(filter).movement;
}

/* Returns the mean cost. */
static double apply_short(un_stretch *c) {
    un_short_apply(&c->short_filter, (const float *const *)c->recording.references,
                   c->recording.blocks * c->hop, c->by_short);
    return un_stretch_judge(c, UN_SHORT, c->by_short);
}

/* The long filter's residual weights the first round, which is therefore close to the last. */
static un_status fit_short(un_stretch *c, double long_cost, const un_machine *machine,
                           un_error *err) {
    enum { MOST_ROUNDS = 30 };
    const double converged = 0.5, hopeless = 0.3;
    for (size_t r = 0; r < c->short_filter.references; r++)
        un_short_set_prior(&c->short_filter, r, 1);
    refit_short(c, c->by_long);
    if (apply_short(c) > long_cost + hopeless) return UN_OK;
    for (int round = 1; round < MOST_ROUNDS && refit_short(c, NULL) > converged; round++)
        UN_TRY(un_check_stop(machine, err));
    apply_short(c);
    return UN_OK;
}

static void form_beliefs(un_stretch *c) {
    un_ballot belief = un_first_belief;
    for (size_t b = 0; b < c->recording.blocks; b++)
        c->beliefs[b] = belief = un_selector_update(&c->selector, belief, c->costs[b]);
    belief = un_first_belief;
    for (size_t b = c->recording.blocks; b--;) {
        c->beliefs[b] = un_selector_join(c->beliefs[b], belief);
        belief = un_selector_update(&c->selector, belief, c->costs[b]);
    }
}

/* A steady filter of many taps counts as a long one. */
static un_canceller_findings tally_blocks(const un_stretch *c) {
    un_selector_tally tally = {0};
    for (size_t b = 0; b < c->recording.blocks; b++)
        un_tally_block(&tally, c->beliefs[b], c->costs[b]);
    un_canceller_findings found = un_tally_findings(&tally);
    found.drift_ppm = c->passes.drift_ppm, found.length = c->passes.tracker.lags * c->hop;
    if (c->steady_taps <= UN_SHORT_REACH) return found;
    if (found.short_share > found.long_share) found.drift_ppm = 0, found.length = c->steady_taps;
    found.long_share += found.short_share, found.short_share = 0;
    return found;
}

static void subtract(un_stretch *c, double unit, double *cleaned) {
    for (size_t b = 0, at = 0; b < c->recording.blocks; b++, at += c->hop)
        if (un_selector_blend(&c->selector, c->beliefs[b], c->recording.primary + at,
                              c->by_short + at, c->by_long + at, c->present + at, c->blend))
            un_subtract_scaled(cleaned + at, unit, c->blend, un_min(c->hop, c->input->frames - at));
}

static un_status run(un_stretch *c, double *cleaned, un_offline_findings *findings,
                     const un_machine *machine, un_error *err) {
    const un_offline_input *input = c->input;
    double unit =
        un_load_primary(&c->loader, input->primary, input->frames, &c->recording, c->present);
    bool any_reference = false;
    for (size_t r = 0; r < input->reference_count; r++) {
        ptrdiff_t start = (ptrdiff_t)input->primary_start - findings->delays[r].lag;
        any_reference |=
            un_load_reference(&c->loader, input->references[r], input->reference_frames, start,
                              c->recording.blocks, c->recording.references[r]);
    }
    if (!(unit > 0) || !any_reference) return UN_OK;

    UN_TRY(un_passes_run(&c->passes, &c->recording, c->by_long, machine, err));
    un_stretch_judge(c, UN_UNTOUCHED, NULL);
    UN_TRY(fit_short(c, un_stretch_judge(c, UN_LONG, c->by_long), machine, err));
    UN_TRY(un_try_steady(c, machine, err));
    form_beliefs(c);
    un_canceller_findings found = tally_blocks(c);
    if (!(found.mean_drop_db > CHANCE_DROP_DB)) return UN_OK;
    subtract(c, unit, cleaned);
    findings->filters = found;
    return UN_OK;
}

un_status un_cancel_offline(const un_offline_input *input, double *cleaned,
                            un_offline_findings *findings, const un_machine *machine,
                            un_error *err) {
    *findings = (un_offline_findings){0};
    memcpy(cleaned, input->primary, input->frames * sizeof *cleaned);
    for (size_t r = 0; r < input->reference_count; r++)
        UN_TRY(un_find_delay_around(input->primary, input->frames, input->references[r],
                                    input->reference_frames, input->primary_start,
                                    un_canceller_hop(input->rate), machine->isa,
                                    &findings->delays[r], err));

    un_stretch c = {.input = input, .hop = un_canceller_hop(input->rate)};
    c.recording.blocks = un_divide_up(input->frames, c.hop);
    un_pool pool = {0};
    un_arena arena = {0};
    lay_out(&c, &arena, machine->isa);
    arena = un_pool_arena(&pool, &arena);
    if (pool.failed) return UN_OUT_OF_MEMORY(err);
    lay_out(&c, &arena, machine->isa);
    un_status status = run(&c, cleaned, findings, machine, err);
    un_pool_free(&pool);
    return status;
}
