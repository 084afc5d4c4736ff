/* Three sweeps: backward for the noise; forward for the noise again and the speech; backward for
 * the speech again, and the result. Each estimate is the mean of its two directions. */
#include "spectral/suppress/whole.h"

#include <string.h>

#include "base/common.h"
#include "numeric/level.h"

enum {
    LEAD = UN_SUPPRESS_OVERLAP - 1, /* Hops of zeros before the samples. */
    SETTLING_FRAMES = 32,           /* The smoother's memory. */
    SCOUTING_FRAMES = 400           /* What the ceiling hears before it starts forward. */
};

typedef struct {
    size_t first, end;
} frame_range;

void un_whole_suppressor_init(un_whole_suppressor *whole, un_arena *arena, size_t most, double rate,
                              double depth, un_isa isa) {
    un_suppress_steps_init(&whole->steps, arena, rate, depth, isa);
    const un_stft *stft = &whole->steps.stft;
    size_t frames = un_stft_frames(stft, most);
    whole->isa = isa;
    whole->samples = un_arena_take(arena, (frames + LEAD) * stft->hop, sizeof(float));
    whole->is_heard = un_arena_take(arena, frames + LEAD, sizeof(bool));
    float **tables[] = {&whole->re, &whole->im, &whole->noise, &whole->cepstrum, &whole->forward};
    for (size_t i = 0; i < UN_COUNT(tables); i++)
        *tables[i] = un_arena_take(arena, (frames + 1) * stft->stride, sizeof(float));
    whole->pitch = un_arena_take(arena, frames, sizeof *whole->pitch);
    whole->has_noise = un_arena_take(arena, frames, sizeof(bool));
}

static void load(un_whole_suppressor *w, const double *samples, size_t count, un_level level,
                 size_t frames) {
    size_t hop = w->steps.stft.hop, whole_hops = count / hop, rest = count % hop;
    double scale = 1 / level.deviation;
    float *to = w->samples + LEAD * hop;
    memset(w->is_heard, 0, frames + LEAD);
    memset(w->samples, 0, LEAD * hop * sizeof *to);
    for (size_t h = 0; h < whole_hops; h++)
        w->is_heard[LEAD + h] =
            un_suppress_load_hop(&w->steps, samples + h * hop, level.mean, scale, to + h * hop);
    memset(to + count - rest, 0, (frames - whole_hops) * hop * sizeof *to);
    if (rest && w->is_heard[LEAD + whole_hops - 1]) {
        w->steps.convert->to_float(to + count - rest, samples + count - rest, level.mean, scale,
                                   rest);
        w->is_heard[LEAD + whole_hops] = true;
    }
}

static size_t hops_heard(const un_whole_suppressor *w, size_t t) {
    size_t count = 0;
    for (size_t h = 0; h < UN_SUPPRESS_OVERLAP; h++) count += w->is_heard[t + h];
    return count;
}

static void learn(un_whole_suppressor *w, size_t t, bool with_ceiling) {
    un_suppress_steps *steps = &w->steps;
    size_t stride = steps->stft.stride;
    steps->kernels->power(steps->power, w->re + t * stride, w->im + t * stride, stride);
    if (hops_heard(w, t) < UN_SUPPRESS_OVERLAP) return;
    un_suppress_track(steps);
    if (with_ceiling) un_noise_ceiling_hear(&steps->ceiling, steps->power);
}

static void sweep_back(un_whole_suppressor *w, size_t frames) {
    un_stft *stft = &w->steps.stft;
    size_t stride = stft->stride, scouting_end = 0;
    for (size_t heard = 0; scouting_end < frames && heard < SCOUTING_FRAMES; scouting_end++)
        heard += w->is_heard[scouting_end];
    for (size_t t = frames; t-- > 0;) {
        if (!hops_heard(w, t)) continue;
        un_stft_analyse(stft, w->samples + t * stft->hop, w->re + t * stride, w->im + t * stride);
        learn(w, t, t < scouting_end);
        memcpy(w->noise + t * stride, w->steps.noise, stride * sizeof(float));
    }
}

static void sweep_forward(un_whole_suppressor *w, frame_range range) {
    un_suppress_steps *steps = &w->steps;
    size_t stride = steps->stft.stride;
    for (size_t t = 0; t < range.end; t++) {
        w->has_noise[t] = false;
        if (!hops_heard(w, t)) continue;
        learn(w, t, true);
        w->has_noise[t] = steps->ceiling.has_noise;
        if (t < range.first || !w->has_noise[t]) continue;
        float *noise = w->noise + t * stride;
        steps->kernels->cap_mean(noise, noise, steps->noise, steps->ceiling.power, stride);
        float *cepstrum = w->cepstrum + t * stride; /* It spills into the next row, yet unused. */
        un_suppress_cepstrum(steps, noise, cepstrum);
        w->pitch[t] = (uint32_t)un_suppress_pitch(steps, cepstrum);
        un_suppress_smooth(steps, cepstrum, w->pitch[t]);
        memcpy(w->forward + t * stride, steps->smoothed, stride * sizeof(float));
    }
}

static void sweep_for_result(un_whole_suppressor *w, frame_range range) {
    un_suppress_steps *steps = &w->steps;
    size_t stride = steps->stft.stride, hop = steps->stft.hop;
    memset(w->samples + range.first * hop, 0,
           (range.end - range.first + LEAD) * hop * sizeof(float));
    steps->is_smoothing = false;
    for (size_t t = range.end; t-- > range.first;) {
        if (!w->has_noise[t]) continue;
        size_t row = t * stride;
        un_suppress_smooth(steps, w->cepstrum + row, w->pitch[t]);
        un_suppress_add_noise(steps, w->forward + row, w->noise + row, w->re + row, w->im + row,
                              w->samples + t * hop);
    }
    for (size_t h = range.first; h < range.end; h++)
        if (!w->is_heard[h]) memset(w->samples + h * hop, 0, hop * sizeof(float));
}

void un_whole_suppress(un_whole_suppressor *whole, const double *samples, size_t count, size_t from,
                       size_t to, double *cleaned) {
    const un_stft *stft = &whole->steps.stft;
    un_level level = un_measure_level(samples, count, whole->isa);
    if (!(level.deviation > 0)) {
        memcpy(cleaned + from, samples + from, (to - from) * sizeof *cleaned);
        return;
    }
    size_t frames = un_stft_frames(stft, count), first = from / stft->hop;
    frame_range range = {first - un_min(first, SETTLING_FRAMES),
                         un_min(frames, un_stft_frames(stft, to) + SETTLING_FRAMES)};
    un_suppress_steps_reset(&whole->steps);
    load(whole, samples, count, level, frames);
    sweep_back(whole, frames);
    sweep_forward(whole, range);
    sweep_for_result(whole, range);
    whole->steps.convert->subtract(cleaned + from, samples + from, level.deviation,
                                   whole->samples + LEAD * stft->hop + from, to - from);
}
