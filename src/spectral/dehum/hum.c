#include "spectral/dehum/hum.h"

#include <math.h>

#include "base/common.h"
#include "base/status.h"
#include "numeric/window.h"

enum { LEAST_HOP = 4, MAINS_HARMONICS = 15 /* Real ECG and EEG hold aliases of this many. */ };
static const double SAME_FAMILY = 0.01;
static const double TOLERANCE = 0.012, GRID_TOLERANCE = 0.004, NAMED_TOLERANCE = 0.03;
static const double SLOWEST_NAMED_HZ = 40, MIRROR_HZ = 2, COLLISION_HZ = 0.3;
static const double LOWEST_SOUND_RATE = 8000, CONCERT_PITCH = 440, IN_TUNE_SEMITONES = 0.15;
static const double LONE_NOTE_POWER = 100, LONE_LINE_POWER = 1000; /* Over that of the rest. */
static const double LIKE_POWER = 0.1;

const double un_mains_hz[2] = {50, 60};
const char *const un_hum_line_choices[] = {"auto", "mains", "all", NULL};

un_hum_plan un_hum_plan_for(double rate, double frequency, uint32_t lines, bool is_audio,
                            un_isa isa) {
    double named = isnan(frequency) ? 0 : frequency;
    double speed_up = named > 0 && named < rate / 2 ? fmax(1, SLOWEST_NAMED_HZ / named) : 1;
    return (un_hum_plan){.rate = rate * speed_up,
                         .speed_up = speed_up,
                         .named = named * speed_up,
                         .lines = (un_dehum_lines)lines,
                         .is_sound = is_audio && rate >= LOWEST_SOUND_RATE,
                         .isa = isa};
}

un_status un_hum_check_plan(const un_hum_plan *plan, un_error *err) {
    double rate = plan->rate / plan->speed_up, named = plan->named / plan->speed_up;
    if (rate > UN_HUM_HIGHEST_RATE)
        return UN_FAIL(err, UN_EDATA, "the rate is %g Hz; dehum works up to 1 MHz", rate);
    if (plan->rate > UN_HUM_HIGHEST_RATE)
        return UN_FAIL(err, UN_EINVAL, "frequency is %g; at this rate use %g or more", named,
                       rate * SLOWEST_NAMED_HZ / UN_HUM_HIGHEST_RATE);
    if (named && !un_hum_is_in_view(plan->named, plan->rate))
        return UN_FAIL(err, UN_EINVAL,
                       "at a rate of %g Hz a line at %g Hz falls on %g Hz, where it cannot be told "
                       "from the signal",
                       rate, named, un_alias(named, rate));
    return UN_OK;
}

bool un_hum_is_possible(const un_hum_plan *plan) {
    return plan->rate / 2 > UN_HUM_LOWEST_HZ + MIRROR_HZ;
}

double un_alias(double frequency, double rate) { return fabs(remainder(frequency, rate)); }

bool un_hum_is_in_view(double frequency, double rate) {
    double alias = un_alias(frequency, rate);
    return alias > UN_HUM_LOWEST_HZ && alias < rate / 2 - MIRROR_HZ;
}

size_t un_hum_nominals(const un_hum_plan *plan, double *nominals) {
    const double *all = plan->named ? &plan->named : un_mains_hz;
    size_t count = 0;
    for (size_t i = 0; i < (plan->named ? 1 : UN_COUNT(un_mains_hz)); i++)
        if (un_hum_is_in_view(all[i], plan->rate)) nominals[count++] = all[i];
    return count;
}

double un_hum_tolerance(double nominal) { return TOLERANCE * nominal; }

static bool is_near_mains(const un_hum_plan *plan, double frequency, double tolerance) {
    for (size_t i = 0; i < UN_COUNT(un_mains_hz); i++)
        if (fabs(frequency / plan->speed_up / un_mains_hz[i] - 1) <= tolerance) return true;
    return false;
}

bool un_hum_is_mains(const un_hum_plan *plan, double frequency) {
    return is_near_mains(plan, frequency, TOLERANCE);
}

bool un_hum_is_grid_frequency(const un_hum_plan *plan, double frequency) {
    return is_near_mains(plan, frequency, GRID_TOLERANCE);
}

bool un_hum_is_named(const un_hum_plan *plan, double frequency) {
    return fabs(frequency - plan->named) < NAMED_TOLERANCE * plan->named;
}

size_t un_hum_hop(double frequency, double rate) {
    double period = rate / fmax(frequency, UN_HUM_LOWEST_HZ);
    double least = fmax(UN_HUM_LEAST_HOP_SECONDS * rate, LEAST_HOP);
    return (size_t)lround(ceil(least / period) * period);
}

size_t un_hum_longest_hop(double rate) {
    return (size_t)(rate * (UN_HUM_LEAST_HOP_SECONDS + 1 / UN_HUM_LOWEST_HZ)) + LEAST_HOP + 1;
}

void un_hum_write_rise(float *rise, size_t hop) {
    for (size_t n = 0; n < hop; n++) rise[n] = (float)un_hann(n, 2 * hop);
}

bool un_hum_is_whole_hop(const float *samples, size_t hop) {
    size_t gaps = 0;
    for (size_t n = 0; n < hop; n++) gaps += isnan(samples[n]) != 0;
    return 4 * gaps <= hop;
}

static bool collides(double frequency, double rate, size_t k) {
    for (size_t lower = 1; lower < k; lower++)
        if (fabs(un_alias((double)k * frequency, rate) -
                 un_alias((double)lower * frequency, rate)) < COLLISION_HZ)
            return true;
    return false;
}

size_t un_hum_sort_harmonics(const un_hum_plan *plan, double frequency, un_harmonic_kind *kinds) {
    size_t last = 0, aliased = un_hum_is_mains(plan, frequency) ? MAINS_HARMONICS : 0;
    for (size_t k = 1; k <= UN_HUM_HARMONICS; k++) {
        bool is_direct = k == 1 || (double)k * frequency < plan->rate / 2;
        bool is_used = (is_direct || (k <= aliased && !collides(frequency, plan->rate, k))) &&
                       un_hum_is_in_view((double)k * frequency, plan->rate);
        kinds[k - 1] = !is_used    ? UN_UNUSED_HARMONIC
                       : is_direct ? UN_DIRECT_HARMONIC
                                   : UN_ALIASED_HARMONIC;
        if (is_used) last = k;
    }
    return un_divide_up(last, UN_BANK);
}

static size_t count_clear(const bool *is_clear) {
    size_t count = 0;
    for (size_t k = 0; k < UN_HUM_HARMONICS; k++) count += is_clear[k];
    return count;
}

/* No note of the scale is near the first three harmonics of either mains frequency. In sensor data
 * one line at 100 Hz is as likely to be a machine's. */
bool un_hum_is_mains_like(const un_hum_plan *plan, const bool *is_clear) {
    enum { MANY = 5 };
    size_t count = count_clear(is_clear);
    bool is_low = is_clear[1] || is_clear[2];
    return is_clear[0] || (is_low && (plan->is_sound || count > 1)) || count >= MANY;
}

bool un_hum_is_in_tune(double frequency) {
    double semitones = 12 * log2(frequency / CONCERT_PITCH);
    return fabs(semitones - round(semitones)) < IN_TUNE_SEMITONES;
}

bool un_hum_is_note_like(double frequency, const bool *is_clear) {
    return un_hum_is_in_tune(frequency) && count_clear(is_clear) > 1;
}

bool un_hum_is_lone_note(double frequency, double power, double rest) {
    return power > (un_hum_is_in_tune(frequency) ? LONE_NOTE_POWER : LONE_LINE_POWER) * rest;
}

un_hum_fate un_hum_fate_of(const un_hum_plan *plan, double frequency, bool may_be_a_note) {
    if (plan->named)
        return un_hum_is_named(plan, frequency) ? UN_HUM_REMOVED : UN_HUM_NOT_ASKED_FOR;
    if (un_hum_is_grid_frequency(plan, frequency) || plan->lines == UN_DEHUM_ALL)
        return UN_HUM_REMOVED;
    if (!un_hum_is_mains(plan, frequency)) {
        if (plan->lines == UN_DEHUM_MAINS) return UN_HUM_NOT_ASKED_FOR;
        if (!plan->is_sound) return UN_HUM_MAY_BE_MEASURED;
    }
    return plan->is_sound && may_be_a_note ? UN_HUM_MAY_BE_A_NOTE : UN_HUM_REMOVED;
}

bool un_hum_may_be_overtone(const un_hum_plan *plan, double frequency, double ratio) {
    return !plan->named && un_hum_is_mains(plan, frequency) &&
           un_hum_fate_of(plan, frequency * ratio, false) != UN_HUM_REMOVED;
}

/* On a grid's own frequency more proof is needed: hum at 60 Hz may lie beside a response to a light
 * that flickers at 10 Hz, but a machine at 10 Hz has lines at 50 or 70 Hz too. */
bool un_hum_is_in_comb(const un_hum_plan *plan, double frequency, size_t order,
                       const double *power) {
    double own = power[order - 1], beside = fmax(power[order - 2], power[order]);
    if (!(own > 0)) return false;
    if (!un_hum_is_grid_frequency(plan, frequency)) return power[0] > LIKE_POWER * own;
    return power[0] > own && beside > LIKE_POWER * own;
}

void un_hum_findings_add(un_hum_findings *findings, const un_hum_family *family) {
    for (size_t i = 0; i < findings->count; i++) {
        un_hum_family *known = &findings->families[i];
        double slack = SAME_FAMILY * known->frequency;
        if (known->fate != family->fate || family->frequency < known->lowest - slack ||
            family->frequency > known->highest + slack)
            continue;
        known->sightings += family->sightings;
        double weight = (double)family->sightings / (double)known->sightings;
        known->frequency += weight * (family->frequency - known->frequency);
        known->power += weight * (family->power - known->power);
        known->rest += weight * (family->rest - known->rest);
        known->lowest = fmin(known->lowest, family->lowest);
        known->highest = fmax(known->highest, family->highest);
        known->has_steps |= family->has_steps;
        for (size_t k = 0; k < UN_HUM_HARMONICS; k++)
            known->has_harmonic[k] |= family->has_harmonic[k];
        return;
    }
    if (findings->count < UN_HUM_MOST_FAMILIES) findings->families[findings->count++] = *family;
}

void un_hum_findings_merge(un_hum_findings *findings, const un_hum_findings *more) {
    for (size_t i = 0; i < more->count; i++) un_hum_findings_add(findings, &more->families[i]);
}
