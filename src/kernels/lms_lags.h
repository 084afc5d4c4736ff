/* For block LMS: the products x(t + j).x(t + i) of the tap vectors within a block.
 *
 * No sum here ever subtracts a sample that leaves the taps: after a drop in level, the rounding
 * errors left behind would outweigh the sum. */
#ifndef UN_KERNELS_LMS_LAGS_H
#define UN_KERNELS_LMS_LAGS_H

#include "kernels/filter_form.h"

enum { PARTS = BLOCK / LANES };
#define EACH_PART UNROLL for (ptrdiff_t p = 0; p < PARTS; p++)

typedef union {
    vec part[PARTS];
    real at[BLOCK];
} strip;

UN_INLINE vec part_at(const real *x, ptrdiff_t p) { return vload(x + p * LANES); }

/* Fewer than BLOCK taps, with time in the lanes: lags[k].at[i] = x(t + i).x(t + i + k). */
UN_INLINE void lags_directly(const span *s, size_t references, ptrdiff_t taps, ptrdiff_t t,
                             strip lags[BLOCK]) {
    EACH_PART {
        vec sum[BLOCK];
        UNROLL for (int k = 0; k < BLOCK; k++) sum[k] = vsplat(s->bias_power);
        for (size_t r = 0; r < references; r++) {
            const real *newest = s->reference[r] + t;
            for (const real *x = newest; x > newest - taps; x--) {
                vec first = part_at(x, p);
                UNROLL for (int k = 0; k < BLOCK; k++) {
                    sum[k] = vmadd(first, part_at(x + k, p), sum[k]);
                }
            }
        }
        UNROLL for (int k = 0; k < BLOCK; k++) lags[k].part[p] = sum[k];
    }
}

/* The sum over the last `length` blocks: the blocks of this round so far, plus a tail of the last
 * round's, which were summed backwards when it ended. */
typedef struct {
    strip this_round;
    strip *slots; /* Before `next`, this round's blocks; from it on, the last round's tails. */
    size_t length, next;
} block_window;

UN_INLINE void window_push(block_window *w, strip block) {
    if (w->length == 0) return;
    w->slots[w->next++] = block;
    EACH_PART w->this_round.part[p] += block.part[p];
    if (w->next < w->length) return;
    for (size_t i = w->length - 1; i--;) {
        EACH_PART w->slots[i].part[p] = block.part[p] += w->slots[i].part[p];
    }
    w->this_round = (strip){0};
    w->next = 0;
}

/* sum.at[BLOCK - 1 - k] += x(t) x(t - k), over all references. */
UN_INLINE void add_products(real *const *reference, size_t references, ptrdiff_t t, strip *sum) {
    for (size_t r = 0; r < references; r++) {
        const real *x = reference[r] + t;
        EACH_PART sum->part[p] = vmadd(vsplat(*x), part_at(x + 1 - BLOCK, p), sum->part[p]);
    }
}

/* BLOCK taps or more: lags[j].at[BLOCK - 1 - k] = x(t + j).x(t + j - k). The taps of sample j are
 * the whole blocks of `window`, some samples before those, and the block up to j. Returns what the
 * block adds to the window. */
UN_INLINE strip lags_by_window(const span *s, size_t references, ptrdiff_t taps, ptrdiff_t t,
                               const block_window *window, strip lags[BLOCK]) {
    real *only = s->reference[0];
    real *const *reference = references == 1 ? &only : s->reference;
    strip older[BLOCK], sum, newer = {0};
    EACH_PART {
        sum.part[p] = window->this_round.part[p] + window->slots[window->next].part[p];
        sum.part[p] += s->bias_power;
    }
    ptrdiff_t oldest = t + BLOCK - taps; /* In the taps of the block's last sample. */
    for (ptrdiff_t i = 0; i < (ptrdiff_t)((size_t)taps % BLOCK); i++)
        add_products(reference, references, oldest + i, &sum);
    UNROLL for (int j = BLOCK - 1; j >= 0; j--) {
        older[j] = sum;
        if (j) add_products(reference, references, oldest + j - BLOCK, &sum);
    }
    UNROLL for (int j = 0; j < BLOCK; j++) {
        add_products(reference, references, t + j, &newer);
        EACH_PART lags[j].part[p] = older[j].part[p] + newer.part[p];
    }
    return newer;
}

/* Part p of the energies x(t + j).x(t + j), from the result of lags_by_window. */
UN_INLINE vec energies_of(const strip lags[BLOCK], ptrdiff_t p) {
    vec energy;
    UNROLL for (int l = 0; l < LANES; l++) energy[l] = lags[p * LANES + l].at[BLOCK - 1];
    return energy;
}

#endif
