#include "adaptive/canceller/passes.h"

#include <string.h>

#include "base/common.h"
#include "base/status.h"

enum { SNAPSHOTS = 4, PATH_RADIUS = 8, GUARD = UN_MAX_LANES };
static const float PRIOR_FLOOR = 1e-4F; /* Of the plain prior, for what no pass has seen yet. */

typedef struct {
    const un_recording *recording;
    bool backward;
    bool informed;   /* Whether an earlier pass has left the noise's power. */
    float *estimate; /* If not NULL, this pass is the last, and is mixed into it. */
} pass;

static size_t count_frames(size_t blocks) { return blocks + UN_FRAME_BLOCKS - 1; }

void un_passes_init(un_passes *p, un_arena *arena, size_t hop, size_t references,
                    size_t most_blocks, un_isa isa) {
    *p = (un_passes){.references = references};
    p->most_lags = un_tracker_affordable_lags(UN_PASSES_MOST_LAGS, references);
    un_frames_init(&p->stft, arena, hop, isa);
    size_t stride = p->stft.stride, row_bytes = stride * sizeof(float);
    size_t frames = count_frames(most_blocks), taps = references * p->most_lags;
    un_tracker_init(&p->tracker, arena, p->stft.bins, stride, references, p->most_lags, isa);
    un_tail_init(&p->tail, arena, stride, references, p->most_lags);
    un_mixer_init(&p->mixer, arena, &p->stft, isa);
    p->caches = un_arena_take(arena, references, sizeof *p->caches);
    for (size_t r = 0; r < references; r++) {
        un_frame_cache measuring;
        un_frame_cache_init(p->caches ? &p->caches[r] : &measuring, arena,
                            p->most_lags + UN_PROBE_LAGS, stride);
    }
    p->x = un_arena_take(arena, taps + UN_PROBE_LAGS * references, sizeof *p->x);
    p->estimates = un_take_spectra(arena, frames, stride);
    p->variances = un_arena_take(arena, frames, row_bytes);
    p->known = un_arena_take(arena, frames, row_bytes);
    p->path_power = un_arena_take(arena, taps, row_bytes);
    p->d = un_take_spectra(arena, 1, stride);
    p->residuals = un_arena_take(arena, 3, row_bytes);
    p->row = un_arena_take_padded(arena, GUARD, stride, GUARD, sizeof(float));
}

static bool frame_teaches(const un_recording *recording, size_t frame) {
    if (frame + 1 < UN_FRAME_BLOCKS || frame >= recording->blocks) return false;
    for (size_t back = 0; back < UN_FRAME_BLOCKS; back++)
        if (!recording->teaches[frame - back]) return false;
    return true;
}

static void gather_frames(un_passes *p, const un_recording *recording, size_t frame, size_t lags) {
    ptrdiff_t hop = (ptrdiff_t)p->stft.hop, newest = (ptrdiff_t)frame + UN_PASSES_LEAD;
    for (size_t lag = 0; lag < lags; lag++) {
        ptrdiff_t own = newest - (ptrdiff_t)lag;
        for (size_t r = 0; r < p->references; r++)
            p->x[lag * p->references + r] = un_frame_cache_get(
                &p->caches[r], &p->stft, own, recording->references[r] + (own + 1) * hop);
    }
    un_stft_analyse(&p->stft, recording->primary + ((ptrdiff_t)frame + 1 - UN_FRAME_BLOCKS) * hop,
                    p->d, p->d + p->stft.stride);
}

static float *residual_row(const un_passes *p, size_t step) {
    return p->residuals + step % 3 * p->stft.stride;
}

/* Smooths the residual's power over three frames and three bins, around the step before this one.
 * Each pass is wrong in places of its own, so the lowest that any has seen is kept. */
static void note_noise(un_passes *p, const pass *run, size_t step, size_t frame_before) {
    size_t stride = p->stft.stride;
    float *known = p->known + frame_before * stride;
    const float *rows[] = {residual_row(p, step + 1), residual_row(p, step + 2),
                           residual_row(p, step)};
    p->tracker.spectra->note_floor(known, rows, p->row, run->informed, stride);
}

static void snapshot_path(un_passes *p) {
    size_t stride = p->stft.stride;
    for (size_t tap = 0; tap < p->tracker.k.taps; tap++) {
        un_tracker_tap_power(&p->tracker, tap, PATH_RADIUS, p->row);
        p->tracker.vector->add_scaled(p->path_power + tap * stride, 1, p->row, stride);
    }
    for (size_t lag = 0; lag < p->tracker.lags; lag++) p->snapshots[lag]++;
}

static void take_step(un_passes *p, const pass *run, size_t step, size_t frame) {
    size_t stride = p->stft.stride, frames = count_frames(run->recording->blocks);
    un_tracker *tracker = &p->tracker;
    gather_frames(p, run->recording, frame, tracker->lags + (run->informed ? 0 : UN_PROBE_LAGS));
    const float *d = frame_teaches(run->recording, frame) ? p->d : NULL;
    const float *known = run->informed ? p->known + frame * stride : NULL;
    float *estimate = p->estimates + frame * 2 * stride, *variance = p->variances + frame * stride;
    un_tracker_predict(tracker, p->x);
    if (run->estimate) {
        un_mixer_slot *slot = un_mixer_next(&p->mixer);
        un_tracker_learn(tracker, p->x, d, known, slot->estimate, slot->variance);
        ptrdiff_t start = ((ptrdiff_t)frame + 1 - UN_FRAME_BLOCKS) * (ptrdiff_t)p->stft.hop;
        un_mixer_push(&p->mixer, (un_opinion){estimate, variance}, d, known, run->estimate + start);
        return;
    }
    un_tracker_learn(tracker, p->x, d, known, estimate, variance);
    tracker->spectra->power(residual_row(p, step), p->d, estimate, stride);
    if (step > 0) note_noise(p, run, step, run->backward ? frame + 1 : frame - 1);
    if (d && !run->informed) un_tail_step(&p->tail, tracker, p->x);
    if ((step + 1) * SNAPSHOTS / frames > step * SNAPSHOTS / frames) snapshot_path(p);
}

static un_status run_pass(un_passes *p, const pass *run, const un_machine *machine, un_error *err) {
    size_t frames = count_frames(run->recording->blocks);
    for (size_t r = 0; r < p->references; r++) un_frame_cache_clear(&p->caches[r]);
    memset(p->residuals, 0, 3 * p->stft.stride * sizeof(float));
    for (size_t step = 0; step < frames; step++) {
        UN_TRY(un_check_stop(machine, err));
        take_step(p, run, step, run->backward ? frames - 1 - step : step);
    }
    return UN_OK;
}

static void set_plain_prior(un_passes *p, size_t lags, float scale) {
    for (size_t lag = 0; lag < lags; lag++)
        for (size_t r = 0; r < p->references; r++)
            un_tracker_set_prior(&p->tracker, lag * p->references + r,
                                 scale * un_prior_share(lag, UN_PASSES_LEAD, lags));
}

/* Starts afresh in the other direction, expecting a path as strong as the one just seen. */
static void turn_around(un_passes *p) {
    un_tracker *tracker = &p->tracker;
    size_t stride = p->stft.stride;
    set_plain_prior(p, tracker->lags, PRIOR_FLOOR);
    size_t lag_floats = p->references * stride;
    for (size_t lag = 0; lag < tracker->lags; lag++)
        tracker->vector->add_scaled(tracker->k.prior + lag * lag_floats,
                                    1 / (float)p->snapshots[lag], p->path_power + lag * lag_floats,
                                    lag_floats);
    memset(p->path_power, 0, tracker->k.taps * stride * sizeof(float));
    memset(p->snapshots, 0, sizeof p->snapshots);
    un_tracker_start(tracker, tracker->lags, tracker->q, -tracker->drift);
}

un_status un_passes_run(un_passes *p, const un_recording *recording, float *estimate,
                        const un_machine *machine, un_error *err) {
    size_t lags = un_min(UN_FIRST_LAGS, p->most_lags);
    set_plain_prior(p, lags, 1);
    un_tracker_start(&p->tracker, lags, 0, 0);
    UN_TRY(run_pass(p, &(pass){recording, .informed = false}, machine, err));
    turn_around(p);
    UN_TRY(run_pass(p, &(pass){recording, .backward = true, .informed = true}, machine, err));
    turn_around(p);
    UN_TRY(run_pass(p, &(pass){recording, .informed = true, .estimate = estimate}, machine, err));
    un_mixer_flush(&p->mixer);
    p->drift_ppm = 1e6 * p->tracker.delay / (double)(recording->blocks * p->stft.hop);
    return UN_OK;
}
