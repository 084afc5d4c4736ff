/* The phase that a family's harmonics share. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "spectral/dehum/fit.h"

enum { PULL_ORDER = 2, PULL_SETTLINGS = 3, LOCK_ORDER = 3, LOCK_BLOCK = 6 };
enum { CALM_LANES = 7 /* Up to 0.64 Hz. */ };
static const double WEIGHT_SECONDS = 0.2, MOST_RADIANS = 1;
static const float NARROWEST_HZ = 0.16F, LANES_PER_OCTAVE = 3;
/* Where nothing is heard the phase is held where it was, ever so lightly. */
static const float LEAST_TRUST = 1e-6F;
static const double REACH_SECONDS = 0.5; /* How far it is carried on beyond what is heard. */

static void clear_sums(un_hum_fit *fit) {
    memset(fit->lead, 0, fit->rows * sizeof(float));
    memset(fit->trust, 0, fit->rows * sizeof(float));
}

static double turns_ahead(const un_hum_fit *fit, size_t t) {
    if (!(fit->trust[t] > 0 && fit->usable[t])) return 0;
    return fit->lead[t] / fit->trust[t] / (2 * UN_PI);
}

/* Adds the turns in fit->lead to the phase, and takes them out of what was heard. */
static void advance(un_hum_fit *fit, bool in_all_banks) {
    for (size_t t = 0; t < fit->rows; t++) fit->phase[t] += fit->lead[t];
    for (size_t b = 0; b < fit->bank_count; b++)
        if (in_all_banks || fit->banks[b].is_live)
            fit->kernels->rotate(fit->banks[b].z, fit->lead, fit->rows, un_first_harmonic(b));
}

void un_hum_follow_loosely(un_hum_fit *fit, un_hum_bank *loose, double bandwidth) {
    un_lanes bandwidths;
    for (int l = 0; l < UN_BANK; l++) bandwidths.lane[l] = (float)bandwidth;
    for (int i = 0; i < PULL_SETTLINGS; i++) {
        un_lanes stiffness =
            un_stiffness(&loose->median_weight, &bandwidths, fit->row_seconds, PULL_ORDER);
        un_smoothing problem = {loose->z, loose->w, fit->rows, PULL_ORDER, stiffness, fit->work};
        fit->smoother->smooth(loose->a, &problem);
        un_hum_reweigh(fit, loose);
    }
}

void un_hum_pull_in(un_hum_fit *fit, double bandwidth) {
    clear_sums(fit);
    for (size_t b = 0; b < fit->bank_count; b++) {
        un_hum_bank *bank = &fit->banks[b];
        if (!bank->is_live) continue;
        memset(bank->a, 0, fit->rows * sizeof *bank->a);
        un_hum_reweigh(fit, bank);
        un_hum_follow_loosely(fit, bank, bandwidth);
        un_hum_keep(fit, bank, fit->span.is_member + b * UN_BANK);
        fit->kernels->blur(bank->w, fit->rows, (float)(WEIGHT_SECONDS / fit->row_seconds));
        fit->kernels->compare(fit->lead + 1, fit->trust + 1, bank->a + 1, bank->a, bank->w,
                              fit->rows - 1, un_first_harmonic(b));
    }
    double turns = 0, most = MOST_RADIANS / (2 * UN_PI);
    for (size_t t = 0; t < fit->rows; t++)
        fit->lead[t] = (float)(turns += un_clamp(turns_ahead(fit, t), -most, most));
    advance(fit, false);
}

/* The geometric mean over the rows where anything is heard. */
static float typical_trust(const un_hum_fit *fit) {
    double sum = 0;
    size_t count = 0;
    for (size_t t = 0; t < fit->rows; t++)
        if (fit->trust[t] > 0) sum += logf(fit->trust[t]), count++;
    return count ? expf((float)(sum / (double)count)) : 0;
}

/* The phase less a steady rotation, in radians. A stiff solve errs in proportion to it, so it is
 * kept small where it matters. */
static double wander(const un_hum_fit *fit, size_t t) {
    size_t first = fit->first_usable, last = fit->last_usable;
    double slope = (fit->phase[last] - fit->phase[first]) / (double)(last - first);
    return 2 * UN_PI * (fit->phase[t] - fit->phase[first] - slope * ((double)t - (double)first));
}

/* Every lane holds the same problem, at a bandwidth of its own. */
static un_smoothing pose_lock(un_hum_fit *fit, size_t from, size_t to, float usual) {
    un_lanes typical, bandwidths;
    for (size_t t = from; t < to; t++) {
        float heard = (float)(wander(fit, t) + 2 * UN_PI * turns_ahead(fit, t));
        for (int l = 0; l < UN_BANK; l++) {
            fit->tables[0][t - from].re[l] = heard, fit->tables[0][t - from].im[l] = 0;
            fit->power[0][t - from].lane[l] = fit->trust[t] + LEAST_TRUST * usual;
        }
    }
    for (int l = 0; l < UN_BANK; l++) {
        typical.lane[l] = usual;
        bandwidths.lane[l] = NARROWEST_HZ * exp2f((float)l / LANES_PER_OCTAVE);
    }
    un_lanes stiffness = un_stiffness(&typical, &bandwidths, fit->row_seconds, LOCK_ORDER);
    return (un_smoothing){fit->tables[0], fit->power[0], to - from,
                          LOCK_ORDER,     stiffness,     fit->work};
}

/* The weights come from the error in level alone. Otherwise a stretch whose phase is wrong would
 * be distrusted for that, and stay wrong. */
static void compare_phases(un_hum_fit *fit, size_t b) {
    const un_hum_bank *bank = &fit->banks[b];
    un_lanes *weights = fit->power[0], median;
    fit->kernels->match_level(fit->tables[0], bank->z, bank->a, fit->rows);
    fit->kernels->spread(weights, bank->z, fit->tables[0], fit->usable, fit->rows);
    fit->kernels->weigh(weights, fit->rows, &median);
    fit->kernels->compare(fit->lead, fit->trust, bank->z, bank->a, weights, fit->rows,
                          un_first_harmonic(b));
}

void un_hum_lock(un_hum_fit *fit) {
    clear_sums(fit);
    for (size_t b = 0; b < fit->bank_count; b++)
        if (fit->banks[b].is_live) compare_phases(fit, b);
    float usual = typical_trust(fit);
    if (!(usual > 0)) return;
    size_t reach = (size_t)(REACH_SECONDS / fit->row_seconds) + 1;
    size_t from = fit->first_usable - un_min(fit->first_usable, reach);
    size_t to = un_min(fit->rows, fit->last_usable + 1 + reach);
    un_smoothing problem = pose_lock(fit, from, to, usual);
    un_phasors *result = fit->tables[1];
    fit->smoother->predict(result, &problem, LOCK_BLOCK);
    un_lanes loss = fit->kernels->loss(problem.z, result, problem.w, 0.5F, problem.rows);
    /* Only tape makes mains flutter. Elsewhere, so quick a phase would follow a line beside it. */
    bool is_calm = !fit->plan.is_sound && un_hum_is_mains(&fit->plan, fit->frequency);
    int best = 0;
    for (int l = 1; l < (is_calm ? CALM_LANES : UN_BANK); l++)
        if (loss.lane[l] < loss.lane[best]) best = l;
    fit->smoother->smooth(result, &problem);
    for (size_t t = 0; t < fit->rows; t++) {
        size_t nearest = un_min(un_max(t, from), to - 1);
        fit->lead[t] =
            (float)((result[nearest - from].re[best] - wander(fit, nearest)) / (2 * UN_PI));
    }
    advance(fit, true);
}
