/* What the models of a source do to a tile of it. Lengths and pitches are as in mixing.h. */
#ifndef UN_KERNELS_ICA_H
#define UN_KERNELS_ICA_H

#include "kernels/mixing.h"

/* The functions of a sample y that a score is built from, with b = y clipped to +-3. INNER is y
 * where it is not clipped and 0 elsewhere, and serves only to find the slopes of b^2 and b^3. */
enum {
    UN_BASIS_LINE,
    UN_BASIS_TANH, /* tanh(s y), for each of un_tanh_steepness. */
    UN_BASIS_ONE = UN_BASIS_TANH + 3,
    UN_BASIS_SQUARE,
    UN_BASIS_CUBE,
    UN_BASIS_INNER,
    UN_BASIS_ROWS,
    UN_BASIS_TERMS = UN_BASIS_INNER
};
static const float un_tanh_steepness[] = {1, 3, 12};

/* A cell is two bins of two frames of a spectrum. A tile of cells holds a plane for each of their
 * eight numbers: the first half for the lower bin, the second for the upper. */
enum { UN_CELL_PLANES = 8, UN_TILE_CELLS = UN_TILE / UN_CELL_PLANES };

typedef struct {
    /* y = tanh y, within 1e-4. Returns the sum of the squares. */
    float (*squash)(float *y, size_t length);
    /* Fills UN_BASIS_ROWS rows. */
    void (*basis)(float *rows, const float *y, size_t length);

    /* The power in each cell, and the inverse of that plus `floor`. */
    void (*cell_power)(float *power, float *inverse, const float *tile, float floor);
    /* Adds the power in the lower and the upper bin of each cell. */
    void (*add_bin_power)(double *lower, double *upper, const float *tile);
    /* Multiplies the lower and the upper bin of each cell by their weights. */
    void (*weigh_cells)(float *out, const float *tile, const float *lower, const float *upper);

    /* `spectra` holds a real and an imaginary row for each channel. In each bin their vector u is
     * scaled to length 1, and for each pair q = Im(u_i conj u_j) and its square are added to two
     * rows of `lags`. All rows are `stride` long. */
    void (*add_lags)(float *lags, float *power, const float *spectra, size_t channels,
                     size_t stride);
} un_ica_kernels;

UN_KERNELS(un_ica_kernels, un_ica_f32)

#endif
