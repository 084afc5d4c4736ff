/* Power spectra along a signal of any length, in bounded memory.
 *
 * Each column averages the frames that start in a span of the signal. When the columns are used up,
 * neighbours merge and the span doubles. A long span is sampled by a few frames. */
#ifndef UN_REPORT_SPECTRA_H
#define UN_REPORT_SPECTRA_H

#include "base/memory.h"
#include "numeric/fft.h"

typedef struct {
    size_t size, bins; /* 0 if the signal is too short for a spectrum. */
    size_t capacity, columns;
    int64_t span, frames_in_span;
    double *power;  /* Sums over frames, column by column. */
    double *frames; /* How many each column holds. */
    int64_t next_start;
    size_t filled;
    double *frame, *taper, *re, *im;
    un_fft fft;
} un_spectra;

/* `size` is a power of two from 32, and `capacity` is even. Test the pool afterwards. */
void un_spectra_init(un_spectra *spectra, un_pool *pool, size_t size, size_t capacity,
                     int64_t frames_in_span);
/* Takes the samples from `position` on. */
void un_spectra_add(un_spectra *spectra, int64_t position, const double *samples, size_t count);

/* The mean one-sided density, for a rate of 1, over columns and bins from the first to the last.
 * NaN where there are only gaps. */
double un_spectra_density(const un_spectra *spectra, size_t first_column, size_t last_column,
                          size_t first_bin, size_t last_bin);

#endif
