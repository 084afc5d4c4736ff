/* The normal equations are taken to be Toeplitz, and the references to be unrelated. Neither is
 * exact, so each round fits again what the last has left. */
#include "adaptive/canceller/steady.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"
#include "numeric/toeplitz.h"
#include "numeric/window.h"

enum { LEAST_ROUNDS = 3, MOST_ROUNDS = 12 };
enum { CELL_BINS = 16, WEIGHT_RADIUS = 1, EDGE_SHARE = 64, FRAMES_PER_TAP = 16 };
enum { MOST_TAPS = 4096 }; /* Time grows with its square. */
/* A tap that fits only chance explains one sample's power on average, but the best of many lengths
 * explains more. */
static const double TAP_COST = 4;
static const double SETTLED = 0.1; /* A round's gain, over what the taps gain by chance. */
static const double RIDGE = 1e-6;  /* The correlations come from transforms in float. */

void un_steady_init(un_steady *s, un_arena *arena, size_t hop, size_t references, size_t blocks,
                    size_t most_taps, un_isa isa) {
    size_t length = blocks * hop,
           taps = un_max(1, un_min(un_min(most_taps, MOST_TAPS), length / FRAMES_PER_TAP));
    *s = (un_steady){.references = references,
                     .lead = un_min(UN_PASSES_LEAD * hop, taps / 4),
                     .most_taps = taps,
                     .margin = UN_FRAME_BLOCKS * hop,
                     .isa = isa};
    un_residue_init(&s->residue, arena, length, taps + 2 * s->margin, length / EDGE_SHARE,
                    CELL_BINS, isa);
    size_t stride = s->residue.stride;
    s->taps = un_arena_take(arena, references, sizeof *s->taps);
    s->shares = un_arena_take(arena, references, sizeof *s->shares);
    s->x = un_take_spectra(arena, references, stride);
    s->responses = un_take_spectra(arena, references, stride);
    s->product = un_take_spectra(arena, 1, stride);
    s->weights = un_arena_take(arena, stride, sizeof(float));
    double **rows[] = {&s->own, &s->cross, &s->reversed, &s->solution};
    for (size_t i = 0; i < UN_COUNT(rows); i++)
        *rows[i] = un_arena_take(arena, taps, sizeof(double));
    s->work = un_arena_take(arena, 3 * taps, sizeof(double));
}

static float *spectrum_of(const un_steady *s, float *spectra, size_t reference) {
    return spectra + reference * 2 * s->residue.stride;
}

static void forward(un_steady *s, float *spectrum) {
    un_residue *r = &s->residue;
    un_fft_forward_f32(&r->fft, r->signal, spectrum, spectrum + r->stride);
}

/* Returns the samples. */
static const float *inverse(un_steady *s, const float *spectrum) {
    un_residue *r = &s->residue;
    un_fft_inverse_f32(&r->fft, spectrum, spectrum + r->stride, r->signal);
    return r->signal;
}

/* It is moved `lead` earlier, and what comes before it wraps round to the end. Where it is cut off,
 * a step would seem to fill the bands in which it is faint, so it fades there. */
static void transform_reference(un_steady *s, const float *reference, float *spectrum) {
    un_residue *r = &s->residue;
    size_t past = s->most_taps + s->margin, ahead = r->length + s->margin;
    memcpy(r->signal, reference + s->lead, ahead * sizeof(float));
    memset(r->signal + ahead, 0, (r->size - ahead - past) * sizeof(float));
    float *first =
        memcpy(r->signal + r->size - past, reference + s->lead - past, past * sizeof(float));
    for (size_t n = 0; n < s->margin; n++) {
        float fade = (float)un_hann(n, 2 * s->margin);
        first[n] *= fade, r->signal[ahead - 1 - n] *= fade;
    }
    forward(s, spectrum);
}

/* Gaps in the primary take from the cross-correlation, so the reference's own must lose as much.
 * Too small a share would overshoot. */
static float share_heard(un_steady *s, const float *reference, const float *present) {
    un_residue *r = &s->residue;
    r->vector->multiply(r->signal, reference, present, r->length);
    float heard = r->vector->dot(r->signal, r->signal, r->length);
    return fmaxf(s->present / (float)r->length,
                 heard / r->vector->dot(reference, reference, r->length));
}

/* Scaled so that the weighted residue has unit power in each sample. */
static void weigh_frequencies(un_steady *s) {
    const un_residue *r = &s->residue;
    for (size_t c = 0; c < r->cells; c++) {
        size_t first = c - un_min(c, WEIGHT_RADIUS), end = un_min(r->cells, c + WEIGHT_RADIUS + 1);
        float power = 0;
        for (size_t near = first; near < end; near++) power += r->power[near];
        float weight = (float)((end - first) * CELL_BINS) * s->present / power;
        size_t last = c + 1 < r->cells ? (c + 1) * CELL_BINS - 1 : r->size / 2;
        for (size_t k = c * CELL_BINS; k <= last; k++) s->weights[k] = weight;
    }
}

static void read_correlation(un_steady *s, double *lags) {
    s->residue.vector->to_double(lags, inverse(s, s->product), s->most_taps);
}

static void correlate(un_steady *s, const float *x, float share) {
    const un_residue *r = &s->residue;
    float *re = s->product, *im = re + r->stride;
    memset(im, 0, r->stride * sizeof *im);
    r->spectra->power(re, x, NULL, r->stride);
    r->vector->multiply(re, re, s->weights, r->stride);
    read_correlation(s, s->own);
    for (size_t k = 0; k < s->most_taps; k++) s->own[k] *= share;
    s->own[0] *= 1 + RIDGE;
    r->spectra->correlate(s->product, 0, r->spectrum, x, r->stride);
    r->vector->multiply(re, re, s->weights, r->stride);
    r->vector->multiply(im, im, s->weights, r->stride);
    read_correlation(s, s->cross);
}

/* How many taps pay for themselves, from the start of `cross`. */
static size_t best_length(un_steady *s, const double *cross, size_t most) {
    size_t best = 0;
    double highest = 0, *explained = s->solution;
    un_toeplitz_explain(s->own, cross, 1, most, explained, s->work, s->isa);
    for (size_t taps = 1; taps <= most; taps++) {
        double gain = explained[taps - 1] - TAP_COST * (double)taps;
        if (gain > highest) highest = gain, best = taps;
    }
    return best;
}

/* Finds where the path ends, then from there back where it starts, and solves for what is between.
 */
static size_t solve(un_steady *s, float *response) {
    size_t end = best_length(s, s->cross, s->most_taps);
    for (size_t k = 0; k < end; k++) s->reversed[k] = s->cross[end - 1 - k];
    size_t taps = best_length(s, s->reversed, end);
    un_toeplitz_solve(s->own, s->cross + end - taps, taps, s->solution, s->work, s->isa);
    un_residue *r = &s->residue;
    memset(r->signal, 0, r->size * sizeof(float));
    r->vector->from_double(r->signal + end - taps, s->solution, taps);
    forward(s, response);
    return taps;
}

static void refit(un_steady *s, size_t reference) {
    un_residue *r = &s->residue;
    float *x = spectrum_of(s, s->x, reference), *response = spectrum_of(s, s->responses, reference);
    float share = s->shares[reference];
    r->spectra->multiply_add(r->spectrum, share, x, response, r->stride);
    correlate(s, x, share);
    s->taps[reference] = solve(s, response);
    r->spectra->multiply_add(r->spectrum, -share, x, response, r->stride);
}

static void apply(un_steady *s, float *estimate) {
    const un_residue *r = &s->residue;
    memset(s->product, 0, 2 * r->stride * sizeof(float));
    for (size_t i = 0; i < s->references; i++)
        r->spectra->multiply_add(s->product, 1, spectrum_of(s, s->x, i),
                                 spectrum_of(s, s->responses, i), r->stride);
    memcpy(estimate, inverse(s, s->product), r->length * sizeof *estimate);
}

/* Related references hand the noise over a little at a time. `gain` is the fall in cost. */
static bool is_settling(const un_steady *s, double gain) {
    return s->references > 1 && gain * s->present > SETTLED * (double)un_steady_weight_count(s);
}

un_status un_steady_fit(un_steady *s, const un_recording *recording, const float *present,
                        float *estimate, const un_machine *machine, un_error *err) {
    s->present = s->residue.vector->dot(present, present, s->residue.length);
    weigh_frequencies(s);
    for (size_t i = 0; i < s->references; i++) {
        s->shares[i] = share_heard(s, recording->references[i], present);
        transform_reference(s, recording->references[i], spectrum_of(s, s->x, i));
    }
    double cost = 0, before = 0;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (round >= LEAST_ROUNDS && !is_settling(s, before - cost)) break;
        before = cost;
        cost = un_residue_cost(&s->residue, recording->primary, round ? estimate : NULL, present);
        if (round) weigh_frequencies(s);
        for (size_t i = 0; i < s->references; i++) {
            UN_TRY(un_check_stop(machine, err));
            refit(s, i);
        }
        apply(s, estimate);
    }
    return UN_OK;
}

size_t un_steady_length(const un_steady *s) {
    size_t most = 0;
    for (size_t i = 0; i < s->references; i++) most = un_max(most, s->taps[i]);
    return most;
}

size_t un_steady_weight_count(const un_steady *s) {
    size_t count = 0;
    for (size_t i = 0; i < s->references; i++) count += s->taps[i];
    return count;
}
