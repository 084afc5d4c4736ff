#include "adaptive/canceller/residue.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/frames.h"
#include "base/common.h"
#include "numeric/window.h"

static const double FLOOR_SHARE = 1e-6; /* Of the mean power. */

void un_residue_init(un_residue *r, un_arena *arena, size_t length, size_t spare, size_t edge,
                     size_t cell_bins, un_isa isa) {
    size_t size = un_fft_size_at_least(length + spare);
    *r = (un_residue){.length = length,
                      .size = size,
                      .stride = un_round_up(size / 2 + 1, UN_MAX_LANES),
                      .cell_bins = cell_bins,
                      .cells = size / 2 / cell_bins,
                      .spectra = un_spectra_f32(isa),
                      .vector = un_vector_f32(isa),
                      .edge = edge};
    un_fft_init_f32(&r->fft, arena, size, isa);
    r->fade = un_arena_take(arena, edge, sizeof(float));
    r->signal = un_arena_take(arena, un_max(size, r->stride), sizeof(float));
    r->spectrum = un_take_spectra(arena, 1, r->stride);
    r->power = un_arena_take(arena, r->cells, sizeof(float));
    for (size_t n = 0; arena->base && n < edge; n++) r->fade[n] = (float)un_hann(n, 2 * edge);
}

static void transform(un_residue *r, const float *primary, const float *estimate,
                      const float *present) {
    float *left = memcpy(r->signal, primary, r->length * sizeof *left);
    if (estimate) r->vector->add_scaled(left, -1, estimate, r->length);
    if (present) r->vector->multiply(left, left, present, r->length);
    r->vector->multiply(left, left, r->fade, r->edge);
    for (size_t n = 0; n < r->edge; n++) left[r->length - 1 - n] *= r->fade[n];
    memset(left + r->length, 0, (r->size - r->length) * sizeof *left);
    un_fft_forward_f32(&r->fft, left, r->spectrum, r->spectrum + r->stride);
}

double un_residue_cost(un_residue *r, const float *primary, const float *estimate,
                       const float *present) {
    enum { RUN = 16 }; /* Cells that share a logarithm. */
    transform(r, primary, estimate, present);
    float *bins = r->signal;
    double mean =
        (double)r->spectra->power(bins, r->spectrum, NULL, r->stride) / (double)r->cells + 1e-20;
    double sum = 0, product = 1;
    for (size_t c = 0; c < r->cells; c++) {
        float power = (float)(FLOOR_SHARE * mean);
        for (size_t k = 0; k < r->cell_bins; k++) power += *bins++;
        product *= (r->power[c] = power) / mean;
        if (c % RUN == RUN - 1) sum += log(product), product = 1;
    }
    return log(mean) + (sum + log(product)) / (double)r->cells;
}

double un_unearned_lead(double lead, double fine_lead, double freedom) {
    if (lead > freedom + UN_MOST_UNEARNED || fine_lead > freedom) return 0;
    return freedom + fmax(lead, 0) + fmax(-fine_lead, 0);
}
