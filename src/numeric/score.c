#include "numeric/score.h"

#include <math.h>

#include "base/common.h"

/* The scale-invariant score rests on a difference of sums, which rounding ends sooner. */
static const double SNR_LIMIT_DB = 300, SI_SDR_LIMIT_DB = 140;
static const double WORST_SEGMENT_DB = -10, BEST_SEGMENT_DB = 35;
static const double SEGMENT_SECONDS = 0.02;
enum { SHORTEST_SEGMENT = 32, LONGEST_SEGMENT = 1 << 16 };

size_t un_score_segment_length(double rate) {
    return (size_t)un_clamp(round(rate * SEGMENT_SECONDS), SHORTEST_SEGMENT, LONGEST_SEGMENT);
}

static double decibels(double signal, double noise, double low, double high) {
    return un_clamp(10 * log10(signal / noise), low, high);
}

static void add_sums(un_pair_sums *total, const un_pair_sums *more) {
    total->a += more->a, total->b += more->b;
    total->aa += more->aa, total->bb += more->bb, total->ab += more->ab;
    total->difference += more->difference;
}

/* The sum of squares about zero, from sums about `centre`. */
static double clean_energy(const un_pair_sums *sums, double centre, int64_t samples) {
    return fmax(0, sums->aa + centre * (2 * sums->a + centre * (double)samples));
}

/* Sums the stretches between gaps, and returns how many samples they hold. */
static size_t sum_around_gaps(const un_compare_kernels *kernels, const double *clean,
                              double clean_centre, const double *estimate, double estimate_centre,
                              size_t count, un_pair_sums *sums) {
    *sums = kernels->pair(clean, clean_centre, estimate, estimate_centre, count);
    if (isfinite(sums->difference)) return count;
    *sums = (un_pair_sums){0};
    size_t used = 0;
    for (size_t from = 0, to = 0; from < count; from = ++to) {
        while (to < count && isfinite(clean[to]) && isfinite(estimate[to])) to++;
        if (to == from) continue;
        un_pair_sums stretch =
            kernels->pair(clean + from, clean_centre, estimate + from, estimate_centre, to - from);
        add_sums(sums, &stretch);
        used += to - from;
    }
    return used;
}

static bool is_silent(const double *clean, const double *estimate, size_t count) {
    for (size_t n = 0; n < count; n++)
        if (clean[n] != 0 && isfinite(clean[n]) && isfinite(estimate[n])) return false;
    return true;
}

void un_score_add(un_score_tally *tally, const double *clean, const double *estimate, size_t count,
                  un_isa isa) {
    for (size_t n = 0; tally->samples == 0 && n < count; n++) {
        if (!isfinite(clean[n]) || !isfinite(estimate[n])) continue;
        tally->clean_centre = clean[n], tally->estimate_centre = estimate[n];
        break;
    }
    un_pair_sums sums;
    int64_t used = (int64_t)sum_around_gaps(un_compare_f64(isa), clean, tally->clean_centre,
                                            estimate, tally->estimate_centre, count, &sums);
    add_sums(&tally->sums, &sums);
    tally->samples += used;
    if (!is_silent(clean, estimate, count)) {
        double energy = clean_energy(&sums, tally->clean_centre, used);
        tally->segment_db += sums.difference > 0 ? decibels(energy, sums.difference,
                                                            WORST_SEGMENT_DB, BEST_SEGMENT_DB)
                                                 : BEST_SEGMENT_DB;
        tally->segments++;
    }
}

un_scores un_score_result(const un_score_tally *tally) {
    const un_pair_sums *sums = &tally->sums;
    double count = (double)tally->samples;
    double energy = clean_energy(sums, tally->clean_centre, tally->samples);
    double clean = sqrt(fmax(0, sums->aa - sums->a * (sums->a / count)));
    double estimate = sqrt(fmax(0, sums->bb - sums->b * (sums->b / count)));
    double shared = sums->ab - sums->a * (sums->b / count);
    double r = clean > 0 && estimate > 0 ? un_clamp(shared / clean / estimate, -1, 1) : NAN;
    return (un_scores){
        .snr_db =
            energy > 0 ? decibels(energy, sums->difference, -SNR_LIMIT_DB, SNR_LIMIT_DB) : NAN,
        .si_sdr_db = decibels(r * r, 1 - r * r, -SI_SDR_LIMIT_DB, SI_SDR_LIMIT_DB),
        .segmental_snr_db = tally->segment_db / (double)tally->segments,
        .correlation = r,
        .error_rms = sqrt(sums->difference / count),
        .amplitude_ratio = clean > 0 ? estimate / clean : NAN,
    };
}

un_scores un_score(const double *clean, const double *estimate, size_t count, double rate) {
    un_score_tally tally = {0};
    un_isa isa = un_isa_best();
    size_t length = un_score_segment_length(rate);
    for (size_t at = 0; at < count; at += length)
        un_score_add(&tally, clean + at, estimate + at, un_min(length, count - at), isa);
    return un_score_result(&tally);
}

double un_snr_db(const double *clean, const double *estimate, size_t count) {
    un_score_tally tally = {0};
    un_score_add(&tally, clean, estimate, count, un_isa_best());
    return un_score_result(&tally).snr_db;
}

double un_noise_reduction_factor(const un_scores *noisy, const un_scores *estimate) {
    double most = pow(10, SNR_LIMIT_DB / 20);
    return un_clamp(noisy->error_rms / estimate->error_rms, 0, most);
}
