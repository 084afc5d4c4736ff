#include "adaptive/canceller/contest.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/steady.h"
#include "base/memory.h"
#include "base/status.h"

static const double EVEN = 0.5, HAS_PAUSES = 1; /* See unevenness. */

typedef struct {
    un_steady steady;
    float *estimate;
    float *long_power; /* Of the long filter's estimate, in each cell of the residue. */
} entrant;

/* A gap or a mute is no pause in the wanted signal, though it costs next to nothing. */
static void find_heard_blocks(un_stretch *c) {
    for (size_t b = 0; b < c->recording.blocks; b++) {
        const float *frame = c->present + b * c->hop - c->hop;
        c->is_heard[b] = c->passes.stft.vector->dot(frame, frame, 2 * c->hop) > (float)c->hop;
        c->heard_blocks += c->is_heard[b];
    }
}

static double mean_cost(const un_stretch *c, int candidate) {
    double sum = 0;
    for (size_t b = 0; b < c->recording.blocks; b++)
        if (c->is_heard[b]) sum += c->costs[b].of[candidate];
    return sum / (double)c->heard_blocks;
}

static void handicap(un_stretch *c, int candidate, double cost) {
    for (size_t b = 0; b < c->recording.blocks; b++) c->costs[b].of[candidate] += cost;
}

/* How much the level of what the long filter leaves changes with time. Speech gives about 2. */
static double unevenness(const un_stretch *c) {
    double mean = mean_cost(c, UN_LONG), sum = 0;
    for (size_t b = 0; b < c->recording.blocks; b++)
        if (c->is_heard[b]) sum += fabs(c->costs[b].of[UN_LONG] - mean);
    return sum / (double)c->heard_blocks;
}

/* What a filter seems to gain from being judged on the samples that it was fitted to. */
static double optimism(const un_stretch *c, size_t weights) {
    return 2 * (double)weights / (double)(c->heard_blocks * c->hop);
}

static double fine_cost(const un_stretch *c, un_steady *steady, const float *estimate) {
    return un_residue_cost(&steady->residue, c->recording.primary, estimate, c->present);
}

/* The steady filter takes the short one's place if it is better. The short one learns most in
 * quiet moments, so it wins a tie unless there are none. Returns the winner's fine cost. */
static double choose_fixed(un_stretch *c, un_steady *steady, const float *by_steady) {
    double owed = optimism(c, un_steady_weight_count(steady));
    double fine_short = fine_cost(c, steady, c->by_short),
           fine = fine_cost(c, steady, by_steady) + owed;
    double to_beat = fine_short + mean_cost(c, UN_SHORT);
    if (unevenness(c) < EVEN) to_beat += 2 * optimism(c, c->short_filter.count);
    un_stretch_judge(c, UN_SHORT, by_steady);
    if (!(fine + mean_cost(c, UN_SHORT) + owed < to_beat)) {
        un_stretch_judge(c, UN_SHORT, c->by_short);
        return fine_short;
    }
    memcpy(c->by_short, by_steady, c->recording.blocks * c->hop * sizeof(float));
    handicap(c, UN_SHORT, owed);
    c->steady_taps = un_steady_length(steady);
    return fine;
}

/* Given any baseline in a reference, the long filter can follow the wanted signal's own. What it
 * seems to gain there is then a loss. */
static void deny_baseline(un_stretch *c) {
    for (size_t b = 0; b < c->recording.blocks; b++)
        c->costs[b].of[UN_LONG] +=
            2 * fmax(0, c->offset_costs[b].of[UN_SHORT] - c->offset_costs[b].of[UN_LONG]);
}

/* What the long filter can gain by chance: its taps over its frames, but less at frequencies where
 * its estimate is faint beside what it leaves, as most are if the noise is a hum or a rumble. */
static double freedom_in_use(const un_stretch *c, const un_residue *left, const float *estimated) {
    double most = (double)c->passes.tracker.k.taps / (double)c->heard_blocks, sum = 0;
    for (size_t i = 0; i < left->cells; i++)
        sum += fmin(most, sqrt(most * estimated[i] / left->power[i]));
    return sum / (double)left->cells;
}

static un_status fit_steady(un_stretch *c, entrant *e, const un_machine *machine, un_error *err) {
    un_steady *steady = &e->steady;
    un_residue *residue = &steady->residue;
    un_residue_cost(residue, c->by_long, NULL, c->present);
    memcpy(e->long_power, residue->power, residue->cells * sizeof(float));
    double fine_long = fine_cost(c, steady, c->by_long);
    double freedom = freedom_in_use(c, residue, e->long_power);
    UN_TRY(un_steady_fit(steady, &c->recording, c->present, e->estimate, machine, err));
    double fine_lead = choose_fixed(c, steady, e->estimate) - fine_long;
    if (fine_lead <= freedom) deny_baseline(c);
    handicap(c, UN_LONG,
             un_unearned_lead(mean_cost(c, UN_SHORT) - mean_cost(c, UN_LONG), fine_lead, freedom));
    return UN_OK;
}

static void lay_out(const un_stretch *c, entrant *e, un_arena *arena, un_isa isa) {
    un_steady_init(&e->steady, arena, c->hop, c->input->reference_count, c->recording.blocks,
                   c->passes.tracker.lags * c->hop, isa);
    e->estimate = un_stretch_take_signal(c, arena);
    e->long_power = un_arena_take(arena, e->steady.residue.cells, sizeof(float));
}

/* Its memory is taken only now, since most sound has pauses and does not need it. */
un_status un_try_steady(un_stretch *c, const un_machine *machine, un_error *err) {
    if (c->input->reference_count > UN_STEADY_MOST_REFERENCES) return UN_OK;
    find_heard_blocks(c);
    if (c->heard_blocks == 0 || !(unevenness(c) < HAS_PAUSES)) return UN_OK;
    entrant e;
    un_pool pool = {0};
    un_arena arena = {0};
    lay_out(c, &e, &arena, machine->isa);
    arena = un_pool_arena(&pool, &arena);
    if (pool.failed) return UN_OUT_OF_MEMORY(err);
    lay_out(c, &e, &arena, machine->isa);
    un_status status = fit_steady(c, &e, machine, err);
    un_pool_free(&pool);
    return status;
}
