/* The typical spectrum of a series: the median over its frames, which rare events do not move. */
#ifndef UN_PROJECTIVE_SPECTRUM_H
#define UN_PROJECTIVE_SPECTRUM_H

#include "projective/auto/record.h"

/* The powers of overlapping frames, scaled so that white noise has its variance in each bin. */
typedef struct {
    double *power; /* Bin by bin: power[bin * frames + frame]. */
    size_t bins, frames;
} un_periodograms;

/* `beta` is that of the Kaiser window. Frames that are mostly missing are left out, so there may be
 * none. */
un_status un_measure_periodograms(const un_record *record, const double *x, size_t size,
                                  double beta, un_pool *pool, un_periodograms *spectra,
                                  un_error *err);
/* The variance in a range of bins, from their median. It reorders them. */
double un_typical_power(const un_periodograms *spectra, size_t first, size_t end);

#endif
