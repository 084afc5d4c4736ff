#include "numeric/score.h"

#include <math.h>

#include "base/common.h"

/* The scale-invariant score rests on a difference of sums, which rounding ends sooner. */
static const double SNR_LIMIT_DB = 300, SI_SDR_LIMIT_DB = 140;
static const double WORST_SEGMENT_DB = -10, BEST_SEGMENT_DB = 35;
static const double SEGMENT_SECONDS = 0.02;
enum { SHORTEST_SEGMENT = 32, LONGEST_SEGMENT = 1 << 16 };
enum { RUN = 64 }; /* Segments that share a logarithm. The product of their SNRs fits a double. */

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

static void add_run(un_score_tally *tally, const un_compare_kernels *kernels, const double *clean,
                    const double *estimate, size_t count, size_t length) {
    const double worst = pow(10, WORST_SEGMENT_DB / 10), best = pow(10, BEST_SEGMENT_DB / 10);
    un_segment_sums each[RUN], *segment = each;
    double product = 1;
    kernels->segments(clean, estimate, count, length, each);
    for (size_t at = 0; at < count; at += length, segment++) {
        size_t own = un_min(length, count - at);
        if (!isfinite(segment->difference)) {
            un_pair_sums sums;
            sum_around_gaps(kernels, clean + at, 0, estimate + at, 0, own, &sums);
            *segment = (un_segment_sums){sums.aa, sums.difference};
        }
        if (segment->energy == 0 && is_silent(clean + at, estimate + at, own)) continue;
        product *= segment->difference > 0
                       ? un_clamp(segment->energy / segment->difference, worst, best)
                       : best;
        tally->segments++;
    }
    tally->segment_db += 10 * log10(product);
}

void un_score_add(un_score_tally *tally, const double *clean, const double *estimate, size_t count,
                  size_t length, un_isa isa) {
    const un_compare_kernels *kernels = un_compare_f64(isa);
    for (size_t n = 0; tally->samples == 0 && n < count; n++) {
        if (!isfinite(clean[n]) || !isfinite(estimate[n])) continue;
        tally->clean_centre = clean[n], tally->estimate_centre = estimate[n];
        break;
    }
    for (size_t at = 0; at < count; at += RUN * length) {
        size_t run = un_min(RUN * length, count - at);
        un_pair_sums sums;
        tally->samples +=
            (int64_t)sum_around_gaps(kernels, clean + at, tally->clean_centre, estimate + at,
                                     tally->estimate_centre, run, &sums);
        add_sums(&tally->sums, &sums);
        add_run(tally, kernels, clean + at, estimate + at, run, length);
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
    un_score_add(&tally, clean, estimate, count, un_score_segment_length(rate), un_isa_best());
    return un_score_result(&tally);
}

double un_snr_db(const double *clean, const double *estimate, size_t count) {
    return un_score(clean, estimate, count, 0).snr_db;
}

double un_noise_reduction_factor(const un_scores *noisy, const un_scores *estimate) {
    double most = pow(10, SNR_LIMIT_DB / 20);
    return un_clamp(noisy->error_rms / estimate->error_rms, 0, most);
}
