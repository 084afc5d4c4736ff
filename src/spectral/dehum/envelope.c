/* The envelopes of the harmonics. They change slowly, so they are fitted to cells of rows. */
#include <math.h>

#include "base/common.h"
#include "spectral/dehum/fit.h"

enum { ORDER = 2, BANDWIDTHS = 8, ALIAS_BANDWIDTHS = 4, BLOCK_CELLS = 5, PARTS = 8 };
enum { LOW_HARMONICS = 3 };
static const float ALWAYS_ALLOWED_HZ = 0.1F;
static const float NARROWEST_HZ = 0.01F; /* The others are octaves above it. */
static const float LEAST_GAIN = 8;
static const float OCTAVE_COST = 0.5F; /* Among many bandwidths a wide one may win by chance. */

un_lanes un_stiffness(const un_lanes *median_weight, const un_lanes *bandwidth, double row_seconds,
                      int order) {
    un_lanes stiffness;
    for (int l = 0; l < UN_BANK; l++) {
        double value = median_weight->lane[l];
        for (int i = 0; i < order; i++)
            value /= un_square(2 * UN_PI * bandwidth->lane[l] * row_seconds);
        stiffness.lane[l] = (float)value;
    }
    return stiffness;
}

void un_hum_reweigh(un_hum_fit *fit, un_hum_bank *bank) {
    fit->kernels->spread(bank->w, bank->z, bank->is_live ? bank->a : NULL, fit->usable, fit->rows);
    fit->kernels->weigh(bank->w, fit->rows, &bank->median_weight);
}

static un_smoothing on_cells(const un_hum_fit *fit, const un_hum_bank *bank,
                             const un_lanes *bandwidth) {
    un_lanes weight = bank->median_weight;
    for (int l = 0; l < UN_BANK; l++) weight.lane[l] *= UN_CELL;
    return (un_smoothing){.z = fit->cells[0],
                          .w = fit->cell_weights,
                          .rows = un_divide_up(fit->rows, UN_CELL),
                          .order = ORDER,
                          .stiffness =
                              un_stiffness(&weight, bandwidth, UN_CELL * fit->row_seconds, ORDER),
                          .work = fit->work};
}

static void pool(un_hum_fit *fit, const un_hum_bank *bank) {
    fit->kernels->pool(fit->cells[0], fit->cell_weights, bank->z, bank->w, fit->rows);
}

static void smooth_cells(un_hum_fit *fit, un_hum_bank *bank) {
    un_smoothing problem = on_cells(fit, bank, &bank->bandwidth);
    fit->smoother->smooth(fit->cells[1], &problem);
    fit->kernels->expand(bank->a, fit->cells[1], fit->rows);
    bank->is_live = true;
}

void un_hum_settle(un_hum_fit *fit, un_hum_bank *bank) {
    pool(fit, bank);
    smooth_cells(fit, bank);
    un_hum_reweigh(fit, bank);
}

void un_hum_keep(un_hum_fit *fit, un_hum_bank *bank, const bool *is_kept) {
    un_lanes factor;
    bank->is_live = false;
    for (int l = 0; l < UN_BANK; l++) {
        factor.lane[l] = is_kept[l];
        bank->is_live |= is_kept[l];
        if (!is_kept[l]) bank->gain.lane[l] = 0;
    }
    fit->kernels->scale_add(bank->a, &factor, NULL, fit->rows);
}

/* fit->power[0] holds the spread power of z. */
static void measure_gain(un_hum_fit *fit, un_hum_bank *bank, const un_phasors *estimate) {
    fit->kernels->spread(fit->power[1], bank->z, estimate, fit->usable, fit->rows);
    bank->gain = (un_lanes){0};
    for (size_t part = 0; part < PARTS; part++) {
        size_t from = part * fit->rows / PARTS, to = (part + 1) * fit->rows / PARTS;
        un_lanes gain = fit->kernels->gain(fit->power[0] + from, fit->power[1] + from, to - from);
        for (int l = 0; l < UN_BANK; l++) {
            bank->gain.lane[l] += gain.lane[l];
            if (part == 0 || gain.lane[l] < bank->worst_part.lane[l])
                bank->worst_part.lane[l] = gain.lane[l];
        }
    }
}

/* The higher harmonics of mains hum change no faster than the lowest. If one seems to, there are
 * notes on it. */
static float widest_for_high_harmonics(const un_hum_fit *fit) {
    if (!un_hum_is_mains(&fit->plan, fit->frequency)) return INFINITY;
    const un_hum_bank *first = &fit->banks[0];
    float widest = ALWAYS_ALLOWED_HZ;
    for (int l = 0; l < LOW_HARMONICS; l++)
        if (first->gain.lane[l] > 0) widest = fmaxf(widest, first->bandwidth.lane[l]);
    return widest;
}

/* Leaves in fit->cells[2] what the chosen bandwidths predict. An alias may lie amid the wanted
 * signal's own rhythms, so it must be narrow. */
static void choose_bandwidths(un_hum_fit *fit, un_hum_bank *bank, const un_harmonic_kind *kinds) {
    un_lanes least = {0}, tried;
    float widest = widest_for_high_harmonics(fit);
    for (int octave = 0; octave < BANDWIDTHS; octave++) {
        for (int l = 0; l < UN_BANK; l++) tried.lane[l] = NARROWEST_HZ * (float)(1 << octave);
        un_smoothing problem = on_cells(fit, bank, &tried);
        fit->smoother->predict(fit->cells[1], &problem, BLOCK_CELLS);
        un_lanes loss =
            fit->kernels->loss(problem.z, fit->cells[1], problem.w, 1.0F / UN_CELL, problem.rows);
        for (int l = 0; l < UN_BANK; l++) {
            if (kinds[l] != UN_DIRECT_HARMONIC && octave >= ALIAS_BANDWIDTHS) continue;
            if (tried.lane[l] > widest && (bank != fit->banks || l >= LOW_HARMONICS)) continue;
            loss.lane[l] += OCTAVE_COST * (float)octave;
            if (octave > 0 && !(loss.lane[l] < least.lane[l])) continue;
            least.lane[l] = loss.lane[l], bank->bandwidth.lane[l] = tried.lane[l];
            for (size_t c = 0; c < problem.rows; c++) {
                fit->cells[2][c].re[l] = fit->cells[1][c].re[l];
                fit->cells[2][c].im[l] = fit->cells[1][c].im[l];
            }
        }
    }
}

/* A harmonic amid others is likely to be there, even if the wanted signal all but hides it. */
static bool is_amid_others(const un_hum_bank *bank, int lane) {
    int others = 0;
    for (int l = lane - 2; l <= lane + 2; l++)
        others += l != lane && l >= 0 && l < UN_BANK && bank->gain.lane[l] > LEAST_GAIN;
    return others >= 3;
}

static bool narrow_down(const un_hum_bank *bank, bool *is_kept) {
    bool any = false;
    for (int l = 0; l < UN_BANK; l++)
        any |= is_kept[l] &= bank->gain.lane[l] > (is_amid_others(bank, l) ? 0 : LEAST_GAIN);
    return any;
}

static void fit_bank(un_hum_fit *fit, size_t b, bool with_aliases) {
    un_hum_bank *bank = &fit->banks[b];
    const un_harmonic_kind *kinds = fit->kinds + b * UN_BANK;
    bool is_kept[UN_BANK];
    for (int l = 0; l < UN_BANK; l++)
        is_kept[l] = kinds[l] == UN_DIRECT_HARMONIC || (with_aliases && kinds[l]);
    un_hum_settle(fit, bank);
    fit->kernels->spread(fit->power[0], bank->z, NULL, fit->usable, fit->rows);
    measure_gain(fit, bank, bank->a);
    if (narrow_down(bank, is_kept)) {
        un_hum_settle(fit, bank);
        pool(fit, bank);
        choose_bandwidths(fit, bank, kinds);
        fit->kernels->expand(fit->tables[0], fit->cells[2], fit->rows);
        measure_gain(fit, bank, fit->tables[0]);
        narrow_down(bank, is_kept);
        smooth_cells(fit, bank);
    }
    un_hum_keep(fit, bank, is_kept);
}

static void drop_false_aliases(un_hum_fit *fit) {
    un_hum_bank *bank = &fit->banks[0];
    const un_phasors *middle = &bank->a[fit->rows / 2];
    bool is_kept[UN_BANK];
    float strongest = 0;
    for (int l = 0; l < UN_BANK; l++) {
        float amplitude = hypotf(middle->re[l], middle->im[l]);
        bool is_alias = fit->kinds[l] == UN_ALIASED_HARMONIC;
        if (!is_alias) strongest = fmaxf(strongest, amplitude);
        is_kept[l] = bank->gain.lane[l] > 0 &&
                     (!is_alias || un_hum_may_be_alias((size_t)l + 1, un_square(amplitude),
                                                       un_square(strongest)));
    }
    un_hum_keep(fit, bank, is_kept);
}

void un_hum_fit_envelopes(un_hum_fit *fit, bool with_aliases) {
    for (size_t b = 0; b < fit->bank_count; b++) fit_bank(fit, b, with_aliases);
    if (with_aliases) drop_false_aliases(fit);
}
