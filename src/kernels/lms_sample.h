/* LMS and NLMS a sample at a time. Lane l of row m holds tap l rows + m, so the taps move on by
 * whole vectors: a vector load of a sample that was just stored alone would stall.
 *
 * The weights take each change g x a sample late, in the pass that filters the next one, and the
 * error makes up for it: e(t) = d(t) - w.x(t) - g(t - 1) x(t - 1).x(t). */
#ifndef UN_KERNELS_LMS_SAMPLE_H
#define UN_KERNELS_LMS_SAMPLE_H

#include "kernels/filter_form.h"

typedef struct {
    vec weights, taps;
    mask live; /* The lanes that are not padding. */
} sample_row;

typedef struct {
    sample_row *row; /* `rows` for each reference. */
    size_t rows, taps, references;
    bool normalised, bias;
    real offset, leakage;
    real late_gain, late_leakage;
} sample_lms;

typedef struct {
    vec estimate, lag, energy;
} sample_sums;

/* Stores `incoming` in a row, adds it to the sums, and returns what the row held. */
UN_INLINE vec push_row(sample_row *row, vec incoming, vec gain, bool first, sample_sums *sum) {
    vec outgoing = row->taps, x = row->taps = vkeep(row->live, incoming);
    sum->estimate = first ? row->weights * x : vmadd(row->weights, x, sum->estimate);
    sum->lag = first ? outgoing * x : vmadd(outgoing, x, sum->lag);
    sum->energy = first ? x * x : vmadd(x, x, sum->energy);
    row->weights = vmadd(gain, outgoing, row->weights);
    return outgoing;
}

UN_INLINE sample_sums add_sums(sample_sums a, sample_sums b) {
    return (sample_sums){a.estimate + b.estimate, a.lag + b.lag, a.energy + b.energy};
}

UN_INLINE sample_sums push_sample(const sample_lms *f, size_t r, real newest) {
    sample_row *row = f->row + r * f->rows, *last = row + f->rows - 1;
    vec gain = vsplat(f->late_gain);
    sample_sums even = {0}, odd = {0};
    vec carried = push_row(row, vshift_in(last->taps, newest), gain, true, &even);
    if (row == last) return even;
    carried = push_row(++row, carried, gain, true, &odd);
    while (last - row >= 2) {
        carried = push_row(++row, carried, gain, false, &even);
        carried = push_row(++row, carried, gain, false, &odd);
    }
    if (row < last) push_row(last, carried, gain, false, &even);
    return add_sums(even, odd);
}

/* Returns the error of sample t, once push_sample has had each reference. */
UN_INLINE real settle_sample(sample_lms *f, const span *s, size_t t, sample_sums sum) {
    real step = s->step[t], primary = s->primary[t];
    if (f->normalised) step = normalised(s, step, vsum(sum.energy) + s->bias_power, primary);
    real error = madd(-f->late_gain, vsum(sum.lag), primary - f->offset - vsum(sum.estimate));
    f->late_gain = step * error;
    return error;
}

#endif
