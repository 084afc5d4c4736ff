#include "spectral/dehum/scout.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { OVERLAP = 4, MEAN_SPECTRA = 4, LEAST_SPECTRA = 2 };
enum { COMB_POINTS = 64, TEETH = 40, HIGHEST_ORDER = 12, LINE_BINS = 5 };
static const float FAINT_SCORE = 1.5F, CLEAR_SCORE = 2, OTHER_SCORE = 2.8F;
static const double ORDER_COST = 1;

void un_scout_init(un_scout *scout, un_arena *arena, const un_hum_plan *plan) {
    scout->plan = plan;
    un_leveller_init(&scout->leveller, arena, plan->rate, plan->isa);
    un_line_spectrum_init(&scout->spectrum, arena, plan->rate, 1, &scout->leveller, plan->isa);
    scout->levelled =
        un_arena_take(arena, scout->spectrum.length + scout->leveller.stft.hop, sizeof(float));
    scout->latest = un_arena_take(arena, scout->spectrum.stride, sizeof(float));
    scout->scores = un_arena_take(arena, scout->spectrum.stride, sizeof(float));
}

void un_scout_reset(un_scout *scout) {
    un_leveller_reset(&scout->leveller);
    scout->filled = scout->spectra = 0;
    memset(scout->scores, 0, scout->spectrum.stride * sizeof(float));
}

bool un_scout_hear(un_scout *s, const float *samples) {
    size_t hop = s->leveller.stft.hop, stride = s->spectrum.stride;
    memcpy(s->levelled + s->filled, un_leveller_step(&s->leveller, samples, hop),
           hop * sizeof(float));
    s->filled += hop;
    if (s->filled < s->spectrum.length) return false;
    un_line_spectrum_score(&s->spectrum, s->levelled, s->latest);
    size_t spent = un_max(hop, s->spectrum.length / OVERLAP);
    s->filled -= spent;
    memmove(s->levelled, s->levelled + spent, s->filled * sizeof(float));
    s->spectra = un_min(s->spectra + 1, MEAN_SPECTRA);
    s->spectrum.vector->add_scaled(s->latest, -1, s->scores, stride);
    s->spectrum.vector->add_scaled(s->scores, 1 / (float)s->spectra, s->latest, stride);
    return s->spectra >= LEAST_SPECTRA;
}

static size_t bin_of(const un_scout *s, double frequency) {
    if (frequency > s->plan->rate / 2) frequency = un_alias(frequency, s->plan->rate);
    return (size_t)(frequency / s->spectrum.bin_hz + 0.5);
}

static size_t count_teeth(const un_scout *s, double frequency, double most) {
    return (size_t)un_clamp(s->plan->rate / 2 / frequency, 1, most);
}

static double comb(const un_scout *s, double frequency) {
    double sum = 0;
    for (size_t k = count_teeth(s, frequency, TEETH); k > 0; k--) {
        float excess = s->scores[bin_of(s, (double)k * frequency)] - FAINT_SCORE;
        sum += excess > 0 ? excess : 0;
    }
    return sum;
}

/* The mean of what the tops of the clear harmonics say, each found between its bins. */
static double sharpen(const un_scout *s, double frequency, bool *is_clear) {
    double shift = 0, weight = 0, half = s->plan->rate / 2;
    for (size_t k = count_teeth(s, frequency, TEETH); k > 0; k--) {
        double line = (double)k * frequency;
        size_t bin = bin_of(s, line);
        const float *top = s->scores + bin;
        is_clear[k - 1] = *top > CLEAR_SCORE;
        double bend = is_clear[k - 1] ? 2 * top[0] - top[-1] - top[1] : 0;
        if (!(bend > 0)) continue;
        double place = (double)bin + un_clamp((top[1] - top[-1]) / (2 * bend), -1, 1);
        double off = place * s->spectrum.bin_hz - un_alias(line, s->plan->rate);
        shift += (double)k * (remainder(line, 2 * half) < 0 ? -off : off);
        weight += (double)(k * k);
    }
    return weight ? frequency + shift / weight : 0;
}

double un_scout_nominal(const un_scout *s) {
    double nominals[2], best = 0, found = 0;
    for (size_t i = un_hum_nominals(s->plan, nominals); i-- > 0;) {
        double most = 0, at = nominals[i], tolerance = un_hum_tolerance(nominals[i]);
        for (int point = 0; point <= COMB_POINTS; point++) {
            double frequency = nominals[i] + tolerance * (2.0 * point / COMB_POINTS - 1);
            double support = comb(s, frequency);
            if (support > most) most = support, at = frequency;
        }
        bool is_clear[UN_HUM_HARMONICS] = {0};
        at = sharpen(s, at, is_clear);
        if (at && most > best && (s->plan->named || un_hum_is_mains_like(s->plan, is_clear)))
            best = most, found = at;
    }
    return found;
}

double un_scout_other(const un_scout *s) {
    size_t top = 0;
    float highest = OTHER_SCORE;
    for (size_t k = 1; k < s->spectrum.bins; k++)
        if (s->scores[k] > highest) highest = s->scores[k], top = k;
    double line = (double)top * s->spectrum.bin_hz, best = -1, found = 0;
    for (int m = 1; m <= HIGHEST_ORDER && line > 2 * UN_HUM_LOWEST_HZ * (m - 1); m++) {
        double worth = comb(s, line / m) - ORDER_COST * (m - 1);
        if (worth > best) best = worth, found = line / m;
    }
    bool is_clear[UN_HUM_HARMONICS];
    return found ? sharpen(s, found, is_clear) : 0;
}

void un_scout_ignore(un_scout *s, double frequency) {
    for (size_t k = count_teeth(s, frequency, UN_HUM_HARMONICS); k > 0; k--) {
        size_t bin = bin_of(s, (double)k * frequency), from = bin - un_min(bin, LINE_BINS);
        memset(s->scores + from, 0,
               (un_min(s->spectrum.bins, bin + LINE_BINS + 1) - from) * sizeof(float));
    }
}
