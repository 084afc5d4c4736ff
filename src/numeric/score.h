/* How close an estimate is to a known clean signal. A gap in either leaves that sample out. */
#ifndef UN_NUMERIC_SCORE_H
#define UN_NUMERIC_SCORE_H

#include "kernels/compare.h"

/* A score that does not exist, such as the SNR of silence, is NaN. None is infinite. */
typedef struct {
    double snr_db;           /* |clean|^2 / |estimate - clean|^2, within 300 dB of 0. */
    double si_sdr_db;        /* The same without means and at the best gain, within 140 dB of 0. */
    double segmental_snr_db; /* The mean SNR of the segments, each held to -10 to 35 dB. */
    double correlation;      /* Pearson's. */
    double error_rms;
    double amplitude_ratio; /* The estimate's standard deviation over the clean signal's. */
} un_scores;

/* For signals that come in pieces. Start from {0}. */
typedef struct {
    un_pair_sums sums;
    double clean_centre, estimate_centre, segment_db;
    int64_t samples, segments;
} un_score_tally;

/* 20 ms, but no fewer than 32 samples. `rate` is 0 if unknown. */
size_t un_score_segment_length(double rate);
/* Adds segments of `length` samples. Only the signals' last may be short. */
void un_score_add(un_score_tally *tally, const double *clean, const double *estimate, size_t count,
                  size_t length, un_isa isa);
un_scores un_score_result(const un_score_tally *tally);

/* For whole arrays. */
un_scores un_score(const double *clean, const double *estimate, size_t count, double rate);
double un_snr_db(const double *clean, const double *estimate, size_t count);

/* |noisy - clean| / |estimate - clean|, a ratio of amplitudes. */
double un_noise_reduction_factor(const un_scores *noisy, const un_scores *estimate);

#endif
