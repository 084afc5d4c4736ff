/* What an estimate leaves of a long stretch of the primary, finely resolved in frequency.
 *
 * Where the wanted signal outlasts a frame, as a tone or a slow wave does, the long filter fits a
 * little of it, and so seems to gain in the selector's wide bands. Here the errors that this brings
 * show beside the wanted signal's peaks. */
#ifndef UN_CANCELLER_RESIDUE_H
#define UN_CANCELLER_RESIDUE_H

#include "kernels/spectra.h"
#include "kernels/vector.h"
#include "numeric/fft.h"

/* Fitting the wanted signal brings no larger lead in the selector. */
#define UN_MOST_UNEARNED 0.1

typedef struct {
    size_t length, size, stride; /* Of the stretch, its transform, and a row of bins. */
    size_t cell_bins, cells;
    un_fft fft;
    const un_spectra_kernels *spectra;
    const un_vector_kernels_f32 *vector;
    size_t edge;     /* The samples at each end that fade... */
    float *fade;     /* ... by these. */
    float *signal;   /* `size` samples. */
    float *spectrum; /* Of the last residue. */
    float *power;    /* Of that, in each cell, with a floor. */
} un_residue;

/* The transform has room for `spare` samples more than the stretch. The memory must be zeroed. */
void un_residue_init(un_residue *r, un_arena *arena, size_t length, size_t spare, size_t edge,
                     size_t cell_bins, un_isa isa);

/* Returns the mean log power of the cells. `estimate` and `present` are as in un_selector_cost, and
 * may be NULL. */
double un_residue_cost(un_residue *r, const float *primary, const float *estimate,
                       const float *present);

/* What to add to the long filter's cost, given by how much it leads a fixed filter in the
 * selector's costs and in these. `freedom` is what it can gain in these by chance. */
double un_unearned_lead(double lead, double fine_lead, double freedom);

#endif
