#include "adaptive/canceller/live_long.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum { LEAD = 1 };

size_t un_live_long_reach(size_t most_lags) {
    return UN_FOLLOWER_REACH + un_response_blocks(most_lags);
}

void un_live_long_init(un_live_long *f, un_arena *arena, size_t hop, size_t references,
                       size_t most_lags, un_isa isa) {
    *f = (un_live_long){.hop = hop, .reference_count = references};
    f->most_lags = un_tracker_affordable_lags(most_lags, references);
    un_frames_init(&f->stft, arena, hop, isa);
    size_t bins = f->stft.bins, stride = f->stft.stride;
    un_tracker_init(&f->tracker, arena, bins, stride, references, f->most_lags, isa);
    un_tail_init(&f->tail, arena, stride, references, f->most_lags);
    un_response_init(&f->response, arena, &f->stft, references, f->most_lags, isa);
    f->references = un_arena_take(arena, references, sizeof *f->references);
    for (size_t r = 0; r < references; r++) {
        un_live_reference measuring, *reference = f->references ? &f->references[r] : &measuring;
        un_frame_cache_init(&reference->frames, arena, f->most_lags + UN_PROBE_LAGS, stride);
        un_follower_init(&reference->follower, arena, bins, stride, isa);
    }
    f->x = un_arena_take(arena, references * (f->most_lags + UN_PROBE_LAGS), sizeof *f->x);
    f->ends = un_arena_take(arena, references, sizeof *f->ends);
    f->end_blocks = un_arena_take(arena, references, sizeof *f->end_blocks);
    f->primary = un_take_spectra(arena, 1, stride);
    f->applied = un_take_spectra(arena, 1, stride);
    f->row = un_arena_take(arena, stride, sizeof(float));
}

static void set_prior(un_live_long *f, size_t lags) {
    for (size_t lag = 0; lag < lags; lag++)
        for (size_t r = 0; r < f->reference_count; r++)
            un_tracker_set_prior(&f->tracker, lag * f->reference_count + r,
                                 (float)f->references[r].prior_gain *
                                     un_prior_share(lag, LEAD, lags));
}

void un_live_long_reset(un_live_long *f) {
    for (size_t r = 0; r < f->reference_count; r++) {
        un_live_reference *reference = &f->references[r];
        un_frame_cache_clear(&reference->frames);
        un_follower_reset(&reference->follower);
        reference->power = reference->cross_sum = reference->square_sum = 0;
        reference->gain = reference->prior_gain = 1;
    }
    size_t lags = un_min(UN_FIRST_LAGS, f->most_lags);
    set_prior(f, lags);
    un_tracker_start(&f->tracker, lags, 0, 0);
    un_response_reset(&f->response);
    f->frame = 0;
    f->open_frames = 0;
    f->steady_ppm = f->staleness = f->response_delay = 0;
    un_tail_reset(&f->tail);
}

/* `age` counts frames back from the one that ends with the inlet's newest block. */
static const float *frame_of(un_live_long *f, const un_inlet *inlet, size_t reference, size_t age) {
    return un_frame_cache_get(&f->references[reference].frames, &f->stft,
                              f->frame + LEAD - (int64_t)age, inlet->end - age * f->hop);
}

/* The prior should be about the primary's power over the reference's while that is loud. */
static void size_prior(un_live_long *f, size_t r, double primary_power, double reference_power) {
    const double smoothing = 0.2, memory = 0.9999, widest_step = 1e4, least_gain = 1e-20;
    const double steep_fall = 0.1;
    un_live_reference *reference = &f->references[r];
    reference->power += smoothing * (reference_power - reference->power);
    if (!(reference_power > 0)) return;
    reference->cross_sum = memory * reference->cross_sum + primary_power * reference->power;
    reference->square_sum = memory * reference->square_sum + un_square(reference->power);
    reference->gain =
        un_clamp(reference->cross_sum / reference->square_sum, least_gain, 1 / least_gain);
    double ratio = un_clamp(reference->gain / reference->prior_gain, 1 / widest_step, widest_step);
    if (ratio >= 0.5 && ratio <= 2) return;
    un_tracker_reweigh(&f->tracker, r, (float)ratio);
    reference->prior_gain *= ratio;
    /* A prior far too wide has left junk where the response is cut, which only an open loop sees.
     */
    if (ratio < steep_fall) f->open_frames = f->tracker.lags;
    f->staleness = INFINITY;
}

static void study_references(un_live_long *f, const un_inlet *primary, const un_inlet *inlets) {
    const un_spectra_kernels *spectra = f->tracker.spectra;
    size_t stride = f->stft.stride;
    double primary_power = spectra->power(f->row, f->primary, NULL, stride);
    for (size_t r = 0; r < f->reference_count; r++) {
        un_follower *follower = &f->references[r].follower;
        const float *frame = f->applied;
        if (follower->hold <= LEAD)
            frame = frame_of(f, &inlets[r], r, LEAD);
        else
            un_stft_analyse(&f->stft, inlets[r].end - (LEAD + UN_FRAME_BLOCKS) * f->hop, f->applied,
                            f->applied + stride);
        ptrdiff_t held = (ptrdiff_t)follower->hold;
        un_follower_step(follower, f->primary, frame);
        if ((ptrdiff_t)follower->hold != held) {
            un_tracker_shift(&f->tracker, r, held - (ptrdiff_t)follower->hold);
            f->staleness = INFINITY;
        }
        if (primary_power > 0 && !primary->glitch_blocks && !inlets[r].glitch_blocks)
            size_prior(f, r, primary_power, spectra->power(f->row, frame, NULL, stride));
    }
}

static void gather_frames(un_live_long *f, const un_inlet *inlets) {
    for (size_t r = 0; r < f->reference_count; r++) {
        size_t hold = f->references[r].follower.hold;
        for (size_t lag = 0; lag < f->tracker.lags + UN_PROBE_LAGS; lag++)
            f->x[lag * f->reference_count + r] = frame_of(f, &inlets[r], r, hold + lag);
        f->ends[r] = inlets[r].end - hold * f->hop;
        f->end_blocks[r] = f->frame - (int64_t)hold;
    }
}

/* The response is cut and tapered, so it differs a little from the tracker's own prediction. Taking
 * the response's output as the prediction makes the tracker correct for that. A drifting clock
 * turns the weights past the taper, and would wind a full correction up, so then the loop leaks. */
static void close_loop(un_live_long *f, const float *output) {
    const double rate = 0.002, wander_ppm = 3, far_share = 0.25, leak_per_ppm = 0.001,
                 most_leak = 0.1;
    const un_kalman *k = &f->tracker.k;
    f->steady_ppm += rate * (un_tracker_drift_ppm(&f->tracker) - f->steady_ppm);
    /* The estimate wanders even with one clock, but only a real drift adds up to many samples. */
    bool has_drifted = fabs(f->tracker.delay) > far_share * (double)f->hop;
    double ppm = fabs(f->steady_ppm) + (has_drifted ? wander_ppm : -wander_ppm);
    double leak = un_clamp(leak_per_ppm * ppm, 0, most_leak);
    un_stft_analyse(&f->stft, output, f->applied, f->applied + k->stride);
    f->tracker.kalman->anchor(k, f->applied, (float)(1 - leak));
}

/* Making the response costs as much as learning does, and a settled filter barely moves. */
static bool is_stale(un_live_long *f) {
    const double settled_q = 1e-6, tolerance = 0.003, most_slip = 0.002, longest_rest = 16;
    f->staleness += f->tracker.movement + tolerance / longest_rest;
    return f->tracker.q > settled_q || !(f->staleness < tolerance) ||
           fabs(f->tracker.delay - f->response_delay) > most_slip;
}

/* Where the primary has no sample, it is taken to be just what was predicted. */
static void fill_in(un_live_long *f, const float *primary, const float *present,
                    const float *output) {
    size_t size = f->stft.size;
    if (f->stft.vector->dot(present, present, size) == (float)size) return;
    float *filled = f->applied;
    for (size_t n = 0; n < size; n++) filled[n] = present[n] > 0 ? primary[n] : output[n];
    un_stft_analyse(&f->stft, filled, f->primary, f->primary + f->stft.stride);
}

bool un_live_long_step(un_live_long *f, const un_inlet *inlets, const float *present,
                       float *forecast, float *estimate) {
    size_t hop = f->hop, last_block = (UN_FRAME_BLOCKS - 1) * hop;
    un_tracker *tracker = &f->tracker;
    const float *primary = inlets[0].end - (LEAD + UN_FRAME_BLOCKS) * hop;
    un_stft_analyse(&f->stft, primary, f->primary, f->primary + f->stft.stride);
    study_references(f, inlets, inlets + 1);
    gather_frames(f, inlets + 1);

    un_tracker_predict(tracker, f->x);
    const float *output = un_response_apply(&f->response, f->ends, f->end_blocks);
    memcpy(forecast, output + last_block, hop * sizeof *forecast);
    if (present) fill_in(f, primary, present, output);
    if (present && tracker->age > 0 && !f->open_frames) close_loop(f, output);
    f->open_frames -= f->open_frames > 0;
    un_tracker_learn(tracker, f->x, present ? f->primary : NULL, NULL, NULL, f->row);
    if (present) un_tail_step(&f->tail, tracker, f->x);

    if (is_stale(f) || tracker->age == 0) {
        un_response_refresh(&f->response, tracker);
        output = un_response_apply(&f->response, f->ends, f->end_blocks);
        f->staleness = 0;
        f->response_delay = tracker->delay;
    }
    memcpy(estimate, output + last_block, hop * sizeof *estimate);
    f->frame++;
    return tracker->age == 0;
}

un_delay un_live_long_delay(const un_live_long *f, size_t reference) {
    size_t hold = f->references[reference].follower.hold;
    un_delay peak = un_response_peak(&f->response, reference);
    return (un_delay){peak.found || hold > 0, peak.lag + (ptrdiff_t)(hold * f->hop)};
}
