/* Work on the spectrograms in which lines are sought. Counts are multiples of UN_MAX_LANES. */
#ifndef UN_KERNELS_EVIDENCE_H
#define UN_KERNELS_EVIDENCE_H

#include "kernels/dispatch.h"

enum { UN_RIDGE_REACH = 2 };

typedef struct {
    void (*power)(float *power, const float *re, const float *im, size_t count);
    /* Divides a spectrum by the root of `floor` plus the power over five bins of three frames.
     * Each of those has two more bins on either side. */
    void (*level)(float *re, float *im, float *const power[3], float floor, size_t count);
    /* log(1 + gain power) */
    void (*score)(float *score, const float *re, const float *im, float gain, size_t count);
    /* A step of Viterbi's search: total = score + the best of `last` within UN_RIDGE_REACH bins,
     * less `cost` for each bin moved. `last` has that many more bins on either side. */
    void (*climb)(float *total, const float *last, const float *score, float cost, size_t count);
} un_evidence_kernels;

UN_KERNELS(un_evidence_kernels, un_evidence_f32)

#endif
