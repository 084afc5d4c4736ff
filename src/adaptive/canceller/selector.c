#include "adaptive/canceller/selector.h"

#include <math.h>
#include <string.h>

#include "adaptive/canceller/frames.h"

enum { BANDS = 8, OFFSET_BINS = 2 }; /* The bins that an offset falls in are a band of their own. */
static const double SWITCH_CHANCE = 1e-6, NEGLIGIBLE = 1e-4;
static const double HANDICAP[UN_CANDIDATES] = {0, 0.002, 0.004};

const un_ballot un_first_belief = {{0.99, 0.005, 0.005}};

void un_selector_init(un_selector *s, un_arena *arena, size_t hop, un_isa isa) {
    const double time_constants = 8; /* In a block. */
    *s = (un_selector){.hop = hop};
    un_stft_init(&s->stft, arena, 2 * hop, hop, UN_STFT_HANN, isa);
    s->residual = un_arena_take(arena, 2 * hop, sizeof(float));
    s->spectrum = un_take_spectra(arena, 1, s->stft.stride);
    s->easing = un_arena_take(arena, hop, sizeof(float));
    for (size_t n = 0; arena->base && n < hop; n++)
        s->easing[n] = (float)pow(1 - time_constants / (double)hop, (double)n + 1);
}

double un_selector_cost(un_selector *s, const float *primary, const float *estimate,
                        const float *present, float mean_left) {
    const double floor_share = 1e-3;
    size_t hop = s->hop, stride = s->stft.stride, width = hop / BANDS;
    const un_vector_kernels_f32 *vector = s->stft.vector;
    for (size_t n = 0; n < 2 * hop; n++) s->residual[n] = (primary - hop)[n] - mean_left;
    if (estimate) vector->add_scaled(s->residual, -1, estimate - hop, 2 * hop);
    vector->multiply(s->residual, s->residual, present - hop, 2 * hop);
    un_stft_analyse(&s->stft, s->residual, s->spectrum, s->spectrum + stride);

    double bands[BANDS + 1], mean = 0;
    for (size_t b = 0; b <= BANDS; b++) {
        const float *re = s->spectrum + (b ? OFFSET_BINS + (b - 1) * width : 0), *im = re + stride;
        size_t count = b ? width : OFFSET_BINS;
        bands[b] = (double)vector->dot(re, re, count) + vector->dot(im, im, count);
        mean += b ? bands[b] / BANDS : 0;
    }
    double unit = mean + 1e-12 * bands[0] + 1e-100, product = 1;
    for (size_t b = 0; b <= BANDS; b++) product *= bands[b] / unit + floor_share;
    s->offset_cost = log(bands[0] + floor_share * unit) / (BANDS + 1);
    return log(unit) + log(product) / (BANDS + 1);
}

static un_ballot normalised(un_ballot ballot) {
    double sum = ballot.of[UN_UNTOUCHED] + ballot.of[UN_SHORT] + ballot.of[UN_LONG];
    for (int c = 0; c < UN_CANDIDATES; c++) ballot.of[c] /= sum;
    return ballot;
}

un_ballot un_selector_update(const un_selector *s, un_ballot belief, un_ballot costs) {
    double evidence = fmin(16, (double)s->hop / BANDS), least = INFINITY;
    for (int c = 0; c < UN_CANDIDATES; c++) least = fmin(least, costs.of[c] += HANDICAP[c]);
    for (int c = 0; c < UN_CANDIDATES; c++)
        belief.of[c] = (belief.of[c] + SWITCH_CHANCE) * exp(evidence * (least - costs.of[c]));
    return normalised(belief);
}

un_ballot un_selector_join(un_ballot past, un_ballot future) {
    for (int c = 0; c < UN_CANDIDATES; c++) past.of[c] *= future.of[c] + SWITCH_CHANCE;
    return normalised(past);
}

void un_tally_block(un_selector_tally *tally, un_ballot belief, un_ballot costs) {
    for (int c = 0; c < UN_CANDIDATES; c++) {
        tally->use.of[c] += belief.of[c];
        tally->drop += belief.of[c] * (costs.of[UN_UNTOUCHED] - costs.of[c]);
    }
}

un_canceller_findings un_tally_findings(const un_selector_tally *tally) {
    const double *use = tally->use.of;
    double blocks = fmax(1, use[UN_UNTOUCHED] + use[UN_SHORT] + use[UN_LONG]);
    return (un_canceller_findings){.short_share = use[UN_SHORT] / blocks,
                                   .long_share = use[UN_LONG] / blocks,
                                   .mean_drop_db = 10 / log(10) * tally->drop / blocks};
}

/* A knock on the reference alone is predicted into the primary, faster than any belief can turn. */
static bool is_burst(un_selector *s, const float *primary, const float *estimate) {
    const double too_loud = 3; /* Times the energy of the primary's loudest recent block. */
    const un_vector_kernels_f32 *vector = s->stft.vector;
    float *left = memcpy(s->residual, primary, s->hop * sizeof *left);
    vector->add_scaled(left, -1, estimate, s->hop);
    return !(vector->dot(left, left, s->hop) <= too_loud * s->loudest);
}

bool un_selector_blend(un_selector *s, un_ballot belief, const float *primary,
                       const float *by_short, const float *by_long, const float *present,
                       float *out) {
    const double memory = 0.98;
    s->loudest =
        fmax(s->started ? memory * s->loudest : 0, s->stft.vector->dot(primary, primary, s->hop));
    for (int c = 0; c < UN_CANDIDATES; c++)
        if (belief.of[c] < NEGLIGIBLE) belief.of[c] = 0;
    belief = normalised(belief);
    float share[UN_CANDIDATES], excess[UN_CANDIDATES];
    for (int c = UN_SHORT; c < UN_CANDIDATES; c++) {
        double gap = s->started ? s->blend.of[c] - belief.of[c] : 0;
        share[c] = (float)belief.of[c];
        excess[c] = fabs(gap) < NEGLIGIBLE ? 0 : (float)gap;
        s->blend.of[c] = belief.of[c] + excess[c] * s->easing[s->hop - 1];
    }
    s->started = true;
    if (belief.of[UN_UNTOUCHED] == 1 && excess[UN_SHORT] == 0 && excess[UN_LONG] == 0) return false;
    for (size_t n = 0; n < s->hop; n++)
        out[n] = (share[UN_SHORT] + excess[UN_SHORT] * s->easing[n]) * by_short[n] +
                 (share[UN_LONG] + excess[UN_LONG] * s->easing[n]) * by_long[n];
    s->stft.vector->multiply(out, out, present, s->hop);
    return !is_burst(s, primary, out);
}
