#include "spectral/dehum/fit.h"

#include <string.h>

#include "base/common.h"

enum { SETTLINGS = 3, ROUNDS = 3, LOCKED_ROUNDS = 2, EDGE = 2 };
static const double PULL_IN_HZ[] = {2, 1, 0.5}, QUICKER = 4;
static const float FIRST_BANDWIDTH_HZ = 0.05F;

size_t un_hum_most_knots(double rate, size_t count) {
    return count / un_max(1, (size_t)(rate * UN_HUM_LEAST_HOP_SECONDS)) + 2;
}

void un_hum_fit_init(un_hum_fit *fit, un_arena *arena, const un_hum_plan *plan, size_t most) {
    size_t rows = un_hum_most_knots(plan->rate, most), cells = un_divide_up(rows, UN_CELL);
    *fit = (un_hum_fit){
        .plan = *plan, .kernels = un_lines_f32(plan->isa), .smoother = un_smoother_f64(plan->isa)};
    fit->phase = un_arena_take(arena, rows, sizeof(double));
    fit->rise = un_arena_take(arena, un_hum_longest_hop(plan->rate), sizeof(float));
    fit->usable = un_arena_take(arena, rows + EDGE, sizeof(float));
    fit->rest = un_arena_take(arena, most, sizeof(float));
    for (size_t b = 0; b < UN_HUM_BANKS; b++) {
        fit->banks[b].z = un_arena_take(arena, rows, sizeof(un_phasors));
        fit->banks[b].a = un_arena_take(arena, rows, sizeof(un_phasors));
        fit->banks[b].w = un_arena_take(arena, rows, sizeof(un_lanes));
    }
    fit->lead = un_arena_take(arena, rows, sizeof(float));
    fit->trust = un_arena_take(arena, rows, sizeof(float));
    for (size_t i = 0; i < 2; i++) {
        fit->power[i] = un_arena_take(arena, rows, sizeof(un_lanes));
        fit->tables[i] = un_arena_take(arena, rows, sizeof(un_phasors));
    }
    fit->cell_weights = un_arena_take(arena, cells, sizeof(un_lanes));
    for (size_t i = 0; i < UN_COUNT(fit->cells); i++)
        fit->cells[i] = un_arena_take(arena, cells, sizeof(un_phasors));
    fit->work = un_arena_take(arena, rows * UN_SMOOTHER_WORK, sizeof(double));
}

void un_hum_fit_tune(un_hum_fit *fit, double frequency) {
    size_t hop = un_hum_hop(frequency, fit->plan.rate);
    un_hum_write_rise(fit->rise, hop);
    fit->carrier = (un_carrier){fit->phase, fit->rise, hop};
    fit->frequency = frequency;
    fit->row_seconds = (double)hop / fit->plan.rate;
    fit->bank_count = un_hum_sort_harmonics(&fit->plan, frequency, fit->kinds);
}

static bool is_whole_hop(const un_hum_fit *fit, size_t t) {
    size_t hop = fit->carrier.hop;
    return t * hop >= fit->span.trusted_from && (t + 1) * hop <= fit->span.trusted_to &&
           un_hum_is_whole_hop(fit->span.samples + t * hop, hop);
}

static void find_usable_rows(un_hum_fit *fit) {
    bool before = false;
    fit->usable_rows = 0;
    for (size_t t = 0; t < fit->rows + EDGE; t++) {
        bool after = is_whole_hop(fit, t);
        fit->usable[t] = before && after;
        if (before && after) {
            if (fit->usable_rows++ == 0) fit->first_usable = t;
            fit->last_usable = t;
        }
        before = after;
    }
}

void un_hum_fit_add(const un_hum_fit *fit, float *x, float gain) {
    for (size_t b = 0; b < fit->bank_count; b++)
        if (fit->banks[b].is_live)
            fit->kernels->add_hum(x, fit->span.count, gain, fit->banks[b].a, fit->carrier,
                                  un_first_harmonic(b));
}

static void demodulate(un_hum_fit *fit, size_t b, const float *samples) {
    fit->banks[b].z[0] = (un_phasors){0};
    fit->kernels->demodulate(fit->banks[b].z, samples, fit->span.count, fit->carrier,
                             un_first_harmonic(b));
}

/* The envelopes are added to what is heard in the residual, so that their leakage cancels. */
static void listen(un_hum_fit *fit) {
    un_lanes ones;
    for (int l = 0; l < UN_BANK; l++) ones.lane[l] = 1;
    memcpy(fit->rest, fit->span.samples, fit->span.count * sizeof(float));
    un_hum_fit_add(fit, fit->rest, -1);
    for (size_t b = 0; b < fit->bank_count; b++) {
        un_hum_bank *bank = &fit->banks[b];
        demodulate(fit, b, fit->rest);
        if (bank->is_live) fit->kernels->scale_add(bank->z, &ones, bank->a, fit->rows);
        un_hum_reweigh(fit, bank);
    }
}

static void start(un_hum_fit *fit) {
    for (size_t b = 0; b < UN_HUM_BANKS; b++) {
        un_hum_bank *bank = &fit->banks[b];
        bank->is_live = false, bank->gain = (un_lanes){0};
        for (size_t l = 0; l < UN_BANK; l++) {
            bank->bandwidth.lane[l] = FIRST_BANDWIDTH_HZ;
            bank->is_live |= fit->span.is_member[b * UN_BANK + l] && b < fit->bank_count;
        }
        if (bank->is_live) demodulate(fit, b, fit->span.samples);
    }
    for (size_t i = 0; !fit->span.is_locked && i < UN_COUNT(PULL_IN_HZ); i++)
        un_hum_pull_in(fit, PULL_IN_HZ[i] * (fit->span.is_quick ? QUICKER : 1));
    for (size_t b = 0; b < fit->bank_count; b++) {
        un_hum_bank *bank = &fit->banks[b];
        if (!bank->is_live) continue;
        memset(bank->a, 0, fit->rows * sizeof *bank->a);
        un_hum_reweigh(fit, bank);
        for (int i = 0; i < SETTLINGS; i++) un_hum_settle(fit, bank);
        un_hum_keep(fit, bank, fit->span.is_member + b * UN_BANK);
    }
}

size_t un_hum_fit_best(const un_hum_fit *fit) {
    size_t best = 0;
    for (size_t i = 1; i < fit->bank_count * UN_BANK; i++)
        if (un_hum_fit_gain(fit, i) > un_hum_fit_gain(fit, best)) best = i;
    return best;
}

/* Aliases join once the lines that they may lie beside are out of the residual. */
bool un_hum_fit_run(un_hum_fit *fit, const un_hum_span *span) {
    fit->span = *span;
    fit->rows = un_divide_up(span->count, fit->carrier.hop) + 1;
    memcpy(fit->phase, span->phase, fit->rows * sizeof *fit->phase);
    find_usable_rows(fit);
    if (fit->usable_rows < UN_HUM_LEAST_ROWS) return false;
    start(fit);
    int rounds = span->is_locked ? LOCKED_ROUNDS : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        listen(fit);
        if (!span->is_locked) un_hum_lock(fit);
        un_hum_fit_envelopes(fit, round > 0);
        if (!(un_hum_fit_gain(fit, un_hum_fit_best(fit)) > 0)) return false;
        un_hum_tie_masked(fit);
    }
    return true;
}
