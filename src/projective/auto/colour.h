/* Noise that is not white: its spectrum and its changing level.
 *
 * The background is what the record is like most of the time, once its lines are out. Between the
 * beats of an ECG that is the noise; in a chaotic flow it is the signal. */
#ifndef UN_PROJECTIVE_COLOUR_H
#define UN_PROJECTIVE_COLOUR_H

#include "numeric/stft.h"
#include "projective/auto/record.h"

enum { UN_COLOUR_FRAME = 64, UN_COLOUR_BINS = UN_COLOUR_FRAME / 2 + 1 };

typedef struct {
    const un_record *record;
    double background[UN_COLOUR_BINS]; /* As a variance. */
    double plateau;                    /* The most that a wide band of it reaches. */
    double noise[UN_COLOUR_BINS];      /* The part of the background that is taken for noise. */
    float *variance;                   /* For each sample, the factor on that. */
    double power;                      /* The noise's mean square. */
    double bursts;                     /* From 0 for a steady level to 1. */
    double events; /* The record's power over the background's, trends left out. */
    un_stft stft;
    float *re, *im;
} un_colour;

/* `rest` is the record without its lines. The colour lasts as long as the pool. */
un_status un_colour_measure(un_colour *colour, const un_record *record, const double *rest,
                            un_pool *pool, un_error *err);

/* Filter `in` so that the noise becomes white, of colour->variance, and back. */
void un_colour_whiten(un_colour *colour, const double *in, double *out);
void un_colour_restore(un_colour *colour, const double *in, double *out);

/* The share of the power of `rest` that lies in narrow peaks, however briefly each lasts. Random
 * noise of any colour has next to none. */
un_status un_measure_peaks(const un_record *record, const double *rest, double *share,
                           un_error *err);

#endif
