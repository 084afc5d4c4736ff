#include "spectral/dehum/tracker.h"

#include <string.h>

#include "kernels/vector.h"

/* How far, as a share of itself, a thing may be off at first, and may drift in a second. */
static const double FIRST_FREQUENCY_ERROR = 5e-4, FREQUENCY_DRIFT = 6e-4, LEVEL_DRIFT = 0.02;
static const float UNKNOWN = 1e12F, LEAST_POWER = 1e-14F;
static const float ROW_OVERLAP = 2; /* Neighbouring rows share samples, and so count for less. */
static const float POWER_RATE = 0.35F, FLOOR_FALL = 0.9F, FLOOR_RISE = 1.012F, FLOOR_SCATTER = 3;
static const float SURE_OF_ENVELOPE = 4; /* Its power over its variance. */

static const double GAIN_SECONDS = 2, STEP_SECONDS = 0.12;
static const double LEAST_STEP = 0.3, STEP_SIGNIFICANCE = 4, MOST_ROW_WEIGHT = 8;
static const float FULL_GAIN = 0.1F, CLEAR_SHARE = 0.15F, MACHINE_LEVEL = 0.75F;
static const float EXPECTED_GAIN = 0.4F, OTHER_GAIN = 1.5F, LEAST_GAIN = 0.03F;
static const double SETTLING_SECONDS = 0.5, EXPECTED_SECONDS = 0.8, OTHER_SECONDS = 3.5;
static const double LONGEST_NOTE_SECONDS = 15, IN_STEP_HZ = 0.02, SIDEBAND_SECONDS = 3;
static const double REST_SECONDS = 0.25;

static double row_seconds(const un_hum_tracker *t) { return (double)t->hop / t->plan->rate; }

double un_hum_tracker_frequency(const un_hum_tracker *t) {
    return t->turns_per_hop / row_seconds(t);
}

static const un_harmonic_track *harmonic(const un_hum_tracker *t, size_t index) {
    return &t->banks[index / UN_BANK].harmonics[index % UN_BANK];
}

static float power_of(const un_harmonic_track *h) { return h->re * h->re + h->im * h->im; }

void un_hum_tracker_start(un_hum_tracker *t, double frequency) {
    *t = (un_hum_tracker){.plan = t->plan,
                          .state = UN_HUM_TRACKER_TRYING,
                          .hop = un_hum_hop(frequency, t->plan->rate),
                          .lowest_level = INFINITY,
                          .filter = t->filter,
                          .rise = t->rise,
                          .hum = t->hum,
                          .rest = t->rest};
    t->bank_count = un_hum_sort_harmonics(t->plan, frequency, t->kinds);
    t->used_phase[1] = t->turns_per_hop = frequency * row_seconds(t);
    t->covariance[2] = un_square(FIRST_FREQUENCY_ERROR * t->turns_per_hop);
    t->drift = un_square(FREQUENCY_DRIFT * t->turns_per_hop) * row_seconds(t);
    un_hum_write_rise(t->rise, t->hop);
    memset(t->hum, 0, t->hop * sizeof *t->hum);
    for (size_t b = 0; b < t->bank_count; b++)
        for (int l = 0; l < UN_BANK; l++) t->banks[b].harmonics[l].variance = UNKNOWN;
}

typedef struct {
    double lead, trust;               /* Of the phase, in radians. */
    double level_error, level_weight; /* The error as a share of the envelopes, and its weight. */
} row_sums;

static float follow(float mean, float now) { return mean + POWER_RATE * (now - mean); }
static float greater(float a, float b) { return a > b ? a : b; }

/* Returns the variance of the row's noise, which rises at once when the wanted signal does. */
static float listen(un_harmonic_track *h, float k, float re, float im, row_sums *sums) {
    float power = power_of(h), heard = re * re + im * im + LEAST_POWER;
    float error = (re - h->re) * (re - h->re) + (im - h->im) * (im - h->im) + LEAST_POWER;
    float radial = 2 * (sqrtf(heard) - sqrtf(power)) * (sqrtf(heard) - sqrtf(power));
    if (h->variance >= UNKNOWN) h->heard = h->error = h->radial = h->floor = heard;
    h->heard = follow(h->heard, heard);
    h->error = follow(h->error, error), h->radial = follow(h->radial, radial);
    h->floor *= h->error < h->floor ? FLOOR_FALL : FLOOR_RISE;
    float floor = FLOOR_SCATTER * (h->floor < h->error ? h->floor : h->error);
    float noise = ROW_OVERLAP * greater(greater(h->error, error), floor);
    if (power > SURE_OF_ENVELOPE * h->variance) {
        float weight = 2 / (ROW_OVERLAP * greater(greater(h->radial, radial), floor) + h->variance);
        sums->lead += k * weight * (im * h->re - re * h->im);
        sums->trust += k * k * weight * power;
        sums->level_error += (re * h->re + im * h->im - power) / noise;
        sums->level_weight += power / noise;
    }
    return noise;
}

/* Returns the turns by which the phase moved. */
static double correct_phase(un_hum_tracker *t, row_sums sums) {
    double *c = t->covariance, trust = un_square(2 * UN_PI) * sums.trust;
    double shrink = 1 / (1 + c[0] * trust), push = 2 * UN_PI * sums.lead * shrink;
    double moved = c[0] * push;
    t->phase += moved, t->turns_per_hop += c[1] * push;
    c[2] -= c[1] * c[1] * trust * shrink;
    c[1] *= shrink, c[0] *= shrink;
    return moved;
}

/* Whether the harmonics have of late been off in level, all alike. */
static bool has_stepped(un_hum_tracker *t, row_sums sums) {
    double kept = 1 - fmin(1, row_seconds(t) / STEP_SECONDS);
    double capped =
        1 / (1 + sums.level_weight / MOST_ROW_WEIGHT); /* Or old pauses would outvote it. */
    t->level_error = kept * t->level_error + capped * sums.level_error;
    t->level_weight = kept * t->level_weight + capped * sums.level_weight;
    if (!(fabs(t->level_error) > LEAST_STEP * t->level_weight &&
          un_square(t->level_error) > STEP_SIGNIFICANCE * t->level_weight))
        return false;
    t->level_error = t->level_weight = 0;
    return true;
}

static void hear_sidebands(un_hum_tracker *t) {
    const un_harmonic_track *first = harmonic(t, 0);
    if (t->rows == 0 ||
        !un_hum_may_be_overtone(t->plan, un_hum_tracker_frequency(t), 1.0 / UN_LOWEST_SLOW_ORDER))
        return;
    un_sidebands_hear(&t->sidebands, t->banks->z->re[0] - first->re, t->banks->z->im[0] - first->im,
                      t->past_turns + t->phase);
}

static void learn(un_hum_tracker *t) {
    const un_line_kernels *kernels = un_lines_f32(t->plan->isa);
    float noise[UN_HUM_HARMONICS] = {0}, ahead = (float)(t->phase - t->used_phase[0]);
    row_sums sums = {0};
    for (size_t b = 0; b < t->bank_count; b++) {
        un_tracked_bank *bank = &t->banks[b];
        for (int l = 0; l < UN_BANK; l++)
            bank->z->re[l] += bank->used->re[l], bank->z->im[l] += bank->used->im[l];
        kernels->rotate(bank->z, &ahead, 1, un_first_harmonic(b));
        for (size_t l = 0, i = b * UN_BANK; l < UN_BANK; l++, i++)
            if (t->kinds[i] == UN_DIRECT_HARMONIC ||
                (t->kinds[i] && t->state == UN_HUM_TRACKER_FOUND))
                noise[i] = listen(&bank->harmonics[l], (float)(i + 1), bank->z->re[l],
                                  bank->z->im[l], &sums);
    }
    if (t->state == UN_HUM_TRACKER_TRYING) hear_sidebands(t);
    float moved = (float)correct_phase(t, sums);
    float drift = (float)(has_stepped(t, sums) ? 1 : un_square(LEVEL_DRIFT) * row_seconds(t));
    float gain_rate = (float)fmax(row_seconds(t) / GAIN_SECONDS, 1 / (double)++t->rows);
    for (size_t b = 0; b < t->bank_count; b++) {
        un_tracked_bank *bank = &t->banks[b];
        kernels->rotate(bank->z, &moved, 1, un_first_harmonic(b));
        for (size_t l = 0, i = b * UN_BANK; l < UN_BANK; l++, i++) {
            un_harmonic_track *h = &bank->harmonics[l];
            if (noise[i] == 0) continue;
            h->variance += drift * power_of(h);
            float share = h->variance / (h->variance + noise[i]);
            h->re += share * (bank->z->re[l] - h->re), h->im += share * (bank->z->im[l] - h->im);
            h->variance = share * noise[i];
            h->gain += gain_rate * (logf(h->heard / h->error) - h->gain);
        }
    }
}

static size_t best_harmonic(const un_hum_tracker *t) {
    size_t best = 0;
    for (size_t i = 1; i < t->bank_count * UN_BANK; i++)
        if (harmonic(t, i)->gain > harmonic(t, best)->gain) best = i;
    return best;
}

/* A line that is left for being like a note is judged again as it goes on. */
static void judge(un_hum_tracker *t) {
    const un_harmonic_track *best = harmonic(t, best_harmonic(t));
    double seconds = (double)t->rows * row_seconds(t), frequency = un_hum_tracker_frequency(t);
    if (seconds < SETTLING_SECONDS) return;
    if (!(best->gain > LEAST_GAIN) || !un_hum_is_in_view(frequency, t->plan->rate)) {
        t->state = UN_HUM_TRACKER_IDLE;
        return;
    }
    if (t->state == UN_HUM_TRACKER_FOUND && t->fate != UN_HUM_MAY_BE_A_NOTE) return;
    double power = un_hum_tracker_describe(t).power;
    float level = (float)sqrt(power);
    t->lowest_level = fminf(t->lowest_level, level);
    t->highest_level = fmaxf(t->highest_level, level);
    bool is_named = un_hum_is_named(t->plan, frequency), is_clear[UN_HUM_HARMONICS];
    for (size_t i = 0; i < UN_HUM_HARMONICS; i++)
        is_clear[i] = harmonic(t, i)->gain > CLEAR_SHARE * best->gain;
    bool is_expected = is_named || un_hum_is_grid_frequency(t->plan, frequency);
    double needed = is_expected ? EXPECTED_SECONDS : OTHER_SECONDS;
    /* Harmonics without their fundamental may be a machine's, which needs time to claim them. */
    bool may_be_claimed = !is_clear[0] && un_hum_may_be_overtone(t->plan, frequency, 0.5);
    if (seconds < (may_be_claimed ? 2 * OTHER_SECONDS : needed)) return;
    if (best->gain < (is_expected ? EXPECTED_GAIN : OTHER_GAIN) ||
        (!is_named && un_hum_is_mains(t->plan, frequency) &&
         !un_hum_is_mains_like(t->plan, is_clear))) {
        if (seconds > 2 * needed) t->state = UN_HUM_TRACKER_IDLE;
        return;
    }
    size_t order = un_sidebands_order(&t->sidebands, power_of(harmonic(t, 0)));
    if (order) { /* Noise may look so at first. */
        if (seconds < SIDEBAND_SECONDS) return;
        t->state = UN_HUM_TRACKER_FOUND;
        t->fate = un_hum_fate_of(t->plan, frequency / (double)order, false);
        return;
    }
    bool is_odd =
        un_hum_is_in_tune(frequency) || t->lowest_level < MACHINE_LEVEL * t->highest_level;
    t->state = UN_HUM_TRACKER_FOUND;
    t->fate = un_hum_fate_of(t->plan, frequency,
                             un_hum_is_note_like(frequency, is_clear) ||
                                 un_hum_is_lone_note(frequency, power, t->rest_power) ||
                                 (is_odd && seconds < LONGEST_NOTE_SECONDS));
}

/* A harmonic fades in as it proves to be there. */
static float share_to_use(const un_hum_tracker *t, size_t index) {
    const un_harmonic_track *h = harmonic(t, index);
    float power = power_of(h);
    if (t->kinds[index] == UN_ALIASED_HARMONIC &&
        !un_hum_may_be_alias(index + 1, power, power_of(harmonic(t, 0))))
        return 0;
    return (float)un_clamp(h->gain / FULL_GAIN, 0, 1) * power / (power + h->variance + LEAST_POWER);
}

static void predict(un_hum_tracker *t) {
    double *c = t->covariance, whole_turns = floor(t->used_phase[1]);
    t->phase += t->turns_per_hop - whole_turns;
    t->past_turns += whole_turns;
    c[0] += 2 * c[1] + c[2], c[1] += c[2], c[2] += t->drift;
    t->used_phase[0] = t->used_phase[1] - whole_turns;
    t->used_phase[1] = t->phase + t->turns_per_hop;
    memset(t->hum, 0, t->hop * sizeof *t->hum);
    for (size_t b = 0; b < t->bank_count; b++) {
        un_tracked_bank *bank = &t->banks[b];
        bank->z[0] = bank->z[1], bank->used[0] = bank->used[1];
        for (size_t l = 0; l < UN_BANK; l++) {
            float share = share_to_use(t, b * UN_BANK + l);
            bank->used[1].re[l] = share * bank->harmonics[l].re;
            bank->used[1].im[l] = share * bank->harmonics[l].im;
        }
        un_lines_f32(t->plan->isa)
            ->add_hum(t->hum, t->hop, 1, bank->used, (un_carrier){t->used_phase, t->rise, t->hop},
                      un_first_harmonic(b));
    }
}

static void measure_rest(un_hum_tracker *t) {
    double power = un_vector_f32(t->plan->isa)->dot(t->rest, t->rest, t->hop) / (double)t->hop;
    if (isfinite(power))
        t->rest_power += fmin(1, row_seconds(t) / REST_SECONDS) * (power - t->rest_power);
}

void un_hum_tracker_step(un_hum_tracker *t) {
    un_carrier carrier = {t->used_phase, t->rise, t->hop};
    for (size_t b = 0; b < t->bank_count; b++)
        un_lines_f32(t->plan->isa)
            ->demodulate(t->banks[b].z, t->rest, t->hop, carrier, un_first_harmonic(b));
    if (t->state == UN_HUM_TRACKER_TRYING) measure_rest(t);
    bool is_whole = un_hum_is_whole_hop(t->rest, t->hop);
    if (is_whole && t->was_whole) learn(t), judge(t);
    t->was_whole = is_whole, t->position = 0;
    if (t->state != UN_HUM_TRACKER_IDLE) predict(t);
}

bool un_hum_tracker_is_overtone(const un_hum_tracker *t, const un_hum_tracker *slower) {
    double frequency = un_hum_tracker_frequency(t), base = un_hum_tracker_frequency(slower);
    size_t order = (size_t)lround(frequency / base);
    if (order < 2 || order >= UN_BANK || fabs(frequency - (double)order * base) > IN_STEP_HZ ||
        !un_hum_may_be_overtone(t->plan, frequency, 1 / (double)order))
        return false;
    double power[UN_BANK];
    for (size_t i = 0; i < UN_BANK; i++) power[i] = power_of(harmonic(slower, i));
    power[order - 1] = fmax(power[order - 1], power_of(harmonic(t, 0))); /* Either may hold it. */
    return un_hum_is_in_comb(t->plan, frequency, order, power);
}

un_hum_family un_hum_tracker_describe(const un_hum_tracker *t) {
    double frequency = un_hum_tracker_frequency(t);
    un_hum_family family = {.frequency = frequency,
                            .lowest = frequency,
                            .highest = frequency,
                            .rest = t->rest_power,
                            .sightings = 1,
                            .fate = t->fate};
    for (size_t i = 0; i < t->bank_count * UN_BANK; i++) {
        family.has_harmonic[i] = harmonic(t, i)->gain > 2 * FULL_GAIN;
        family.power += power_of(harmonic(t, i)) * un_square(share_to_use(t, i)) / 2;
    }
    return family;
}
