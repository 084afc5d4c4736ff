/* Fits one family of lines to a span of samples in which it changes smoothly.
 *
 * Every fit is weighted toward the moments when the wanted signal is quiet near that line, and is
 * as stiff as best predicts rows that it did not see. */
#ifndef UN_SPECTRAL_DEHUM_FIT_H
#define UN_SPECTRAL_DEHUM_FIT_H

#include "base/arena.h"
#include "spectral/dehum/hum.h"

enum { UN_HUM_LEAST_ROWS = 24 };

typedef struct {
    un_phasors *z, *a; /* What was heard of each harmonic, and the envelope fitted to it. */
    un_lanes *w, median_weight;
    un_lanes bandwidth;  /* In Hz. */
    un_lanes gain;       /* The sum over rows of log(power / what a blind prediction leaves). */
    un_lanes worst_part; /* The least of that sum in any eighth of the span. */
    bool is_live;        /* Whether any envelope is not zero. */
} un_hum_bank;

/* A family's knots lie a hop apart, from the first sample on. */
typedef struct {
    const float *samples; /* At unit level, with NaN for gaps. */
    size_t count;
    size_t trusted_from, trusted_to; /* The samples that are fitted; the rest is extrapolated. */
    const double *phase;             /* A first guess, at each knot. */
    const bool *is_member;           /* The harmonics to start from. */
    bool is_quick;
    bool is_locked; /* The phase is known from another channel. */
} un_hum_span;

typedef struct {
    un_hum_plan plan;
    const un_line_kernels *kernels;
    const un_smoother_kernels *smoother;

    double frequency, row_seconds;
    un_carrier carrier;
    un_harmonic_kind kinds[UN_HUM_HARMONICS];
    size_t bank_count;

    un_hum_span span;
    size_t rows, usable_rows, first_usable, last_usable;
    double *phase;
    float *rise, *usable, *rest;
    un_hum_bank banks[UN_HUM_BANKS];

    /* Scratch. */
    float *lead, *trust;
    un_lanes *power[2], *cell_weights;
    un_phasors *tables[2], *cells[3];
    double *work;
} un_hum_fit;

/* For up to `most` samples. */
void un_hum_fit_init(un_hum_fit *fit, un_arena *arena, const un_hum_plan *plan, size_t most);
size_t un_hum_most_knots(double rate, size_t count);
/* Sets the hop and the harmonics for a family near `frequency`. */
void un_hum_fit_tune(un_hum_fit *fit, double frequency);
/* Returns false if no harmonic is there. */
bool un_hum_fit_run(un_hum_fit *fit, const un_hum_span *span);
/* x += gain times the fitted hum, over the span. */
void un_hum_fit_add(const un_hum_fit *fit, float *x, float gain);
/* The index, k - 1, of the harmonic with the most gain. */
size_t un_hum_fit_best(const un_hum_fit *fit);

static inline float un_hum_fit_gain(const un_hum_fit *fit, size_t index) {
    return fit->banks[index / UN_BANK].gain.lane[index % UN_BANK];
}

/* The steps, in envelope.c, masked.c and phase.c. */
un_lanes un_stiffness(const un_lanes *median_weight, const un_lanes *bandwidth, double row_seconds,
                      int order);
/* Sets the bank's weights from what its envelopes leave. */
void un_hum_reweigh(un_hum_fit *fit, un_hum_bank *bank);
/* Fits the envelopes at their present bandwidths, and weighs anew. */
void un_hum_settle(un_hum_fit *fit, un_hum_bank *bank);
/* Zeroes the envelopes for which is_kept[lane] is false. */
void un_hum_keep(un_hum_fit *fit, un_hum_bank *bank, const bool *is_kept);
/* Fits every harmonic, and keeps those that are there. */
void un_hum_fit_envelopes(un_hum_fit *fit, bool with_aliases);
/* Gives the harmonics that are hard to hear the course of the clearest one. */
void un_hum_tie_masked(un_hum_fit *fit);
/* Fits `loose->a` to its z row by row, starting from its weights, and weighs anew. */
void un_hum_follow_loosely(un_hum_fit *fit, un_hum_bank *loose, double bandwidth);
/* Moves the rotation that the live banks share into the phase. Survives any error of phase. */
void un_hum_pull_in(un_hum_fit *fit, double bandwidth);
/* A Gauss-Newton step on the phase. */
void un_hum_lock(un_hum_fit *fit);

#endif
