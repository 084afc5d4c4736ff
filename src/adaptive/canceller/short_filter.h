/* The short filter, for noise that couples directly: a few taps for each reference, solved by least
 * squares. Each cell of time and frequency is weighted by one over the residual's power there. */
#ifndef UN_CANCELLER_SHORT_FILTER_H
#define UN_CANCELLER_SHORT_FILTER_H

#include "kernels/lagged.h"
#include "kernels/spectra.h"
#include "kernels/vector.h"
#include "numeric/fft.h"

enum { UN_SHORT_REACH = 16 }; /* It reads no further from a block than this many samples. */

/* Weight r * taps + j multiplies reference r, `lead` - j samples ahead. The last of the `count`
 * weights is a bias. It is never subtracted, but lets the fit see the quiet stretches of a signal
 * whose baseline is not its mean, such as an ECG. */
typedef struct {
    size_t hop, stride, references, taps, lead, count;
    const un_lagged_kernels *lagged;
    const un_spectra_kernels *spectra;
    const un_vector_kernels_f64 *vector;
    un_fft fft;
    double *weights, *prior, *narrowed, *before, *gains;
    /* Normal equations: `count` rows of the matrix, then the right side. */
    double *kept, *fresh;
    double *factor, *inverse;        /* Scratch for solving them. */
    double *columns, *primary;       /* The spectra of the frame in view. */
    double *residual, *cell_weights; /* Spectra too. */
    double *samples, *plain[2], *roots[2], *row;
} un_short_filter;

/* The memory must be zeroed. */
void un_short_init(un_short_filter *f, un_arena *arena, size_t hop, size_t references, un_isa isa);
void un_short_reset(un_short_filter *f);
/* `gain` is the primary's power over that reference's. */
void un_short_set_prior(un_short_filter *f, size_t reference, double gain);
/* Multiplies the kept equations by `memory`. */
void un_short_fade(un_short_filter *f, double memory);

/* Takes in the frame that ends with a block. The pointers are to the start of that block. */
void un_short_view(un_short_filter *f, const float *primary, const float *const *references);
/* Makes the fresh equations from the frame in view. Its cells are weighted by the residual of the
 * present weights, times `doubt`; or by that of `rival`, an estimate of the noise, if not NULL. */
void un_short_weigh(un_short_filter *f, double doubt, const float *rival);
typedef struct {
    double leverage; /* How many degrees of freedom the fresh equations claim. */
    double movement; /* The weights' squared change, in units of their uncertainty. */
} un_short_fit;

/* Solves the kept and the fresh equations together. */
un_short_fit un_short_solve(un_short_filter *f);
/* Adds the fresh equations to the kept ones. */
void un_short_keep(un_short_filter *f);

/* The noise estimate for `count` samples, a multiple of the hop. */
void un_short_apply(const un_short_filter *f, const float *const *references, size_t count,
                    float *estimate);
/* The lag of a reference's strongest tap, in samples. */
ptrdiff_t un_short_peak(const un_short_filter *f, size_t reference);

#endif
