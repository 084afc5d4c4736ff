#include "spectral/dehum/family.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "spectral/dehum/steps.h"

enum { MOST_CUTS = 8 };
static const double GUARD_SECONDS = 0.2; /* How far off the first estimate of a step may be. */
static const double WANDER_SECONDS = 1;

/* Gains are in nepers of power, at the best harmonic: summed over rows, and for each row. */
static const double ENOUGH_GAIN = 100, SOME_GAIN = 30, CLEAR_SHARE = 0.15;
static const double UNSTEADY_ROW_GAIN = 2.5, STEADY_ROW_GAIN = 1, EXPECTED_ROW_GAIN = 0.2;
static const double SOME_ROW_GAIN = 0.08;
/* Where there are no notes, a line at the grid's own frequency for so long is hum at any level. */
static const double LEAST_SURE_SECONDS = 4, SURE_ROW_GAIN = 0.5;
/* The lowest level over the highest. */
static const double STEADY_LEVEL = 0.6, MACHINE_LEVEL = 0.8;
/* How long a line must last to be taken for hum when it is not there throughout, and for no note
 * when its level varies. */
static const double LEAST_MAINS_SECONDS = 2, LEAST_OTHER_SECONDS = 7, LONGEST_NOTE_SECONDS = 15;
static const double WIDEST_GLIDE = 2; /* A line that moves by an octave is a sweep or a siren. */
static const double LEAST_POWER = 1e-10;

void un_family_fitter_init(un_family_fitter *fitter, un_arena *arena, const un_hum_plan *plan,
                           size_t most) {
    un_hum_fit_init(&fitter->fit, arena, plan, most);
    fitter->phase = un_arena_take(arena, un_hum_most_knots(plan->rate, most), sizeof(double));
    fitter->guess = un_arena_take(arena, un_hum_most_knots(plan->rate, most), sizeof(double));
    fitter->hum = un_arena_take(arena, most, sizeof(float));
    fitter->piece = un_arena_take(arena, most, sizeof(float));
}

static double level_ratio(const un_hum_fit *fit, size_t index) {
    const un_phasors *a = fit->banks[index / UN_BANK].a;
    double lowest = INFINITY, highest = 0;
    for (size_t t = 0, l = index % UN_BANK; t < fit->rows; t++) {
        if (!fit->usable[t]) continue;
        double power = un_square(a[t].re[l]) + un_square(a[t].im[l]);
        lowest = power < lowest ? power : lowest, highest = power > highest ? power : highest;
    }
    return sqrt(lowest / highest);
}

static double piece_frequency(const un_hum_fit *fit) {
    double turns = 0;
    for (size_t t = 0; t + 1 < fit->rows; t++)
        if (fit->usable[t]) turns += fit->phase[t + 1] - fit->phase[t];
    return turns / ((double)fit->usable_rows * fit->row_seconds);
}

/* Whether the fitted piece alone shows the family to be hum. */
static void judge_piece(un_family_fitter *f, bool is_whole) {
    const un_hum_fit *fit = &f->fit;
    size_t best = un_hum_fit_best(fit);
    double gain = un_hum_fit_gain(fit, best), ratio = level_ratio(fit, best);
    double seconds = (double)fit->usable_rows * fit->row_seconds;
    bool is_clear[UN_HUM_HARMONICS], is_named = un_hum_is_named(&fit->plan, fit->frequency);
    for (size_t i = 0; i < UN_HUM_HARMONICS; i++)
        is_clear[i] = un_hum_fit_gain(fit, i) > CLEAR_SHARE * gain;
    bool is_mains = un_hum_is_mains(&fit->plan, fit->frequency), is_expected = is_mains || is_named;
    bool is_steady =
        ratio > STEADY_LEVEL && fit->banks[best / UN_BANK].worst_part.lane[best % UN_BANK] >= 0;
    double needed = !is_steady                ? UNSTEADY_ROW_GAIN
                    : is_expected && is_whole ? EXPECTED_ROW_GAIN
                                              : STEADY_ROW_GAIN;
    bool is_sure = is_named || un_hum_is_grid_frequency(&fit->plan, piece_frequency(fit));
    if (is_sure && !fit->plan.is_sound && seconds >= LEAST_SURE_SECONDS)
        needed = fmin(needed, SURE_ROW_GAIN);
    if (!(gain > ENOUGH_GAIN && gain > needed * (double)fit->usable_rows)) return;
    if (!is_whole && seconds < (is_sure ? LEAST_MAINS_SECONDS : LEAST_OTHER_SECONDS)) return;
    if (is_mains && !is_named && !un_hum_is_mains_like(&fit->plan, is_clear)) return;
    f->is_accepted = true;
    f->may_be_a_note &= un_hum_is_note_like(piece_frequency(fit), is_clear) ||
                        (seconds < LONGEST_NOTE_SECONDS && ratio < MACHINE_LEVEL);
}

static void describe_piece(un_family_fitter *f) {
    const un_hum_fit *fit = &f->fit;
    size_t reach = (size_t)ceil(WANDER_SECONDS / fit->row_seconds);
    double seconds = (double)fit->usable_rows * fit->row_seconds;
    f->turns += seconds * piece_frequency(fit), f->seconds += seconds;
    for (size_t i = 0; i < UN_HUM_HARMONICS; i++)
        f->family.has_harmonic[i] |= un_hum_fit_gain(fit, i) > 0;
    for (size_t t = 0; t + 1 < fit->rows; t++) {
        if (!fit->usable[t]) continue;
        if (t + reach >= fit->rows || !fit->usable[t + reach]) continue;
        double hertz = (fit->phase[t + reach] - fit->phase[t]) / ((double)reach * fit->row_seconds);
        f->family.lowest = fmin(f->family.lowest, hertz);
        f->family.highest = fmax(f->family.highest, hertz);
    }
}

/* Each piece is fitted short of a cut and carried on past it; the samples then say where one ends
 * and the next begins. Pieces come in order. */
static void join_piece(un_family_fitter *f, size_t first_knot, bool has_hum) {
    const un_hum_fit *fit = &f->fit;
    size_t hop = fit->carrier.hop, first = first_knot * hop, count = fit->span.count;
    memset(f->piece, 0, count * sizeof(float));
    if (has_hum) un_hum_fit_add(fit, f->piece, 1);
    size_t step = un_hum_place_step(fit->span.samples, f->hum + first, f->piece,
                                    un_min(count, fit->span.trusted_from), hop);
    memcpy(f->hum + first + step, f->piece + step, (count - step) * sizeof(float));
    if (fit->span.is_locked) return;
    for (size_t t = step / hop; t < fit->rows; t++)
        f->phase[first_knot + t] = has_hum ? fit->phase[t] : fit->span.phase[t];
}

/* Between two knots. The depth of the recursion is at most MOST_CUTS. */
static void fit_between(un_family_fitter *f, size_t from, size_t to) {
    un_hum_fit *fit = &f->fit;
    size_t hop = fit->carrier.hop, guard = (size_t)ceil(GUARD_SECONDS / fit->row_seconds);
    bool is_first = from == 0, is_last = to * hop >= f->whole.count;
    size_t first = is_first ? 0 : from - guard;
    un_hum_span span = f->whole;
    span.samples += first * hop, span.phase += first;
    span.count = un_min(f->whole.count, (to + guard) * hop) - first * hop;
    span.trusted_from = is_first ? 0 : 2 * guard * hop;
    span.trusted_to = is_last ? span.count : (to - guard - first) * hop;

    double gain = un_hum_fit_run(fit, &span) ? un_hum_fit_gain(fit, un_hum_fit_best(fit)) : 0;
    bool has_hum = gain > SOME_GAIN && gain > SOME_ROW_GAIN * (double)fit->usable_rows;
    if (has_hum) judge_piece(f, is_first && is_last);
    size_t gap = un_hum_find_long_gap(fit);
    size_t cut = first + (gap ? gap : un_hum_find_step(fit));
    if (f->cuts_left && cut > from + guard && cut + guard < to) {
        f->cuts_left--, f->family.has_steps |= !gap;
        fit_between(f, from, cut);
        fit_between(f, cut, to);
        return;
    }
    if (has_hum) describe_piece(f);
    join_piece(f, first, has_hum);
}

static void measure_powers(un_family_fitter *f) {
    const un_vector_kernels_f32 *vector = un_vector_f32(f->fit.plan.isa);
    const float *samples = f->whole.samples;
    size_t count = f->whole.count;
    for (size_t n = 0; n < count; n++) {
        f->hum[n] = isnan(samples[n]) ? 0 : f->hum[n];
        f->piece[n] = isnan(samples[n]) ? 0 : samples[n] - f->hum[n];
    }
    f->family.power = vector->dot(f->hum, f->hum, count) / (double)count;
    f->family.rest = vector->dot(f->piece, f->piece, count) / (double)count;
}

static bool fit_whole(un_family_fitter *f) {
    const un_hum_fit *fit = &f->fit;
    size_t count = f->whole.count;
    f->family = (un_hum_family){.lowest = INFINITY, .sightings = 1};
    f->turns = f->seconds = 0;
    f->is_accepted = f->whole.is_locked, f->may_be_a_note = true;
    f->cuts_left = MOST_CUTS;
    fit_between(f, 0, un_divide_up(count, fit->carrier.hop));
    if (!f->is_accepted || f->seconds == 0) return false;
    f->family.frequency = f->turns / f->seconds;
    f->family.lowest = fmin(f->family.lowest, f->family.frequency);
    f->family.highest = fmax(f->family.highest, f->family.frequency);
    measure_powers(f);
    f->may_be_a_note |= un_hum_is_lone_note(f->family.frequency, f->family.power, f->family.rest);
    f->may_be_a_note |= f->family.highest > WIDEST_GLIDE * f->family.lowest;
    f->family.fate = un_hum_fate_of(&fit->plan, f->family.frequency, f->may_be_a_note);
    return f->family.power > LEAST_POWER && isfinite(f->family.power);
}

/* The track, a little smoothed, at a place that counts its points. */
static double track_at(const un_hum_candidate *candidate, double place) {
    static const double weights[] = {1.0 / 16, 4.0 / 16, 6.0 / 16, 4.0 / 16, 1.0 / 16};
    double last = (double)(candidate->points - 1), sum = 0;
    for (int d = -2; d <= 2; d++) {
        double at = un_clamp(place + d, 0, last);
        size_t below = (size_t)at, above = un_min(below + 1, candidate->points - 1);
        const float *track = candidate->track;
        sum +=
            weights[d + 2] * (track[below] + (at - (double)below) * (track[above] - track[below]));
    }
    return sum;
}

bool un_fit_candidate(un_family_fitter *fitter, const un_hum_candidate *candidate,
                      const float *samples, size_t count) {
    un_hum_fit *fit = &fitter->fit;
    if (!un_hum_is_in_view(candidate->frequency, fit->plan.rate)) return false;
    un_hum_fit_tune(fit, candidate->frequency);
    size_t hop = fit->carrier.hop;
    fitter->guess[0] = 0;
    for (size_t t = 0; t * hop < count; t++) {
        double middle = ((double)t + 0.5) * (double)hop - (double)candidate->first_centre;
        double hertz = track_at(candidate, middle / (double)candidate->spacing);
        fitter->guess[t + 1] = fitter->guess[t] + hertz * fit->row_seconds;
    }
    fitter->whole = (un_hum_span){.samples = samples,
                                  .count = count,
                                  .phase = fitter->guess,
                                  .is_member = candidate->is_member,
                                  .is_quick = candidate->is_quick};
    if (!fit_whole(fitter)) return false;
    for (size_t i = 0; i < UN_HUM_HARMONICS; i++)
        fitter->is_member[i] =
            fitter->family.has_harmonic[i] && fit->kinds[i] == UN_DIRECT_HARMONIC;
    return true;
}

bool un_fit_follower(un_family_fitter *fitter, const float *samples) {
    fitter->whole = (un_hum_span){.samples = samples,
                                  .count = fitter->whole.count,
                                  .phase = fitter->phase,
                                  .is_member = fitter->is_member,
                                  .is_locked = true};
    return fit_whole(fitter);
}

double un_family_frequency(const un_family_fitter *fitter, size_t from, size_t to) {
    size_t hop = fitter->fit.carrier.hop, first = from / hop, last = un_divide_up(to, hop);
    double hertz = (fitter->phase[last] - fitter->phase[first]) /
                   ((double)(last - first) * fitter->fit.row_seconds);
    bool is_plausible = hertz >= fitter->family.lowest && hertz <= fitter->family.highest;
    return is_plausible && fitter->hum[from] != 0 ? hertz : 0;
}
