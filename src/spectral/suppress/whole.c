/* Three sweeps: backward for the noise; forward for the noise again and the speech; backward for
 * the speech again, and the result. Each estimate is the mean of its two directions. The last two
 * take turns on short strips, so that what they share stays in the cache. */
#include "spectral/suppress/whole.h"

#include <string.h>

#include "base/common.h"
#include "numeric/level.h"

enum {
    LEAD = UN_SUPPRESS_OVERLAP - 1, /* Hops of zeros before the samples. */
    SETTLING_FRAMES = 32,           /* The smoother's memory. */
    SCOUTING_FRAMES = 400,          /* What the ceiling hears before it starts forward. */
    STRIP_FRAMES = 96,
    RING_FRAMES = STRIP_FRAMES + SETTLING_FRAMES,
    NOISE_INTERVAL = 4 /* The noise changes slowly, so one frame in so many is kept. */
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
    whole->re = un_arena_take(arena, frames * stft->stride, sizeof(float));
    whole->im = un_arena_take(arena, frames * stft->stride, sizeof(float));
    whole->later_noise =
        un_arena_take(arena, un_divide_up(frames, NOISE_INTERVAL) * stft->stride, sizeof(float));
    float **rings[] = {&whole->noise, &whole->cepstrum, &whole->forward};
    for (size_t i = 0; i < UN_COUNT(rings); i++)
        *rings[i] = un_arena_take(arena, un_min(frames, RING_FRAMES) * stft->stride, sizeof(float));
    un_speech_smoother_init(&whole->backward, arena, stft->stride);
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

static float *in_ring(const un_whole_suppressor *w, float *ring, size_t t) {
    return ring + t % RING_FRAMES * w->steps.stft.stride;
}

static float *later_noise(const un_whole_suppressor *w, size_t t) {
    return w->later_noise + t / NOISE_INTERVAL * w->steps.stft.stride;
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
        if (hops_heard(w, t)) {
            un_stft_analyse(stft, w->samples + t * stft->hop, w->re + t * stride,
                            w->im + t * stride);
            learn(w, t, t < scouting_end);
        }
        if (t % NOISE_INTERVAL == 0)
            memcpy(later_noise(w, t), w->steps.noise, stride * sizeof(float));
    }
}

static void step_forward(un_whole_suppressor *w, size_t t, bool with_speech) {
    un_suppress_steps *steps = &w->steps;
    size_t stride = steps->stft.stride;
    w->has_noise[t] = false;
    if (!hops_heard(w, t)) return;
    learn(w, t, true);
    w->has_noise[t] = with_speech && steps->ceiling.has_noise;
    if (!w->has_noise[t]) return;
    float *noise = in_ring(w, w->noise, t), *cepstrum = steps->scratch[1];
    steps->kernels->cap_mean(noise, later_noise(w, t), steps->noise, steps->ceiling.power, stride);
    un_suppress_cepstrum(steps, noise, cepstrum);
    w->pitch[t] = (uint32_t)un_suppress_pitch(steps, cepstrum);
    un_suppress_smooth(steps, &steps->speech, cepstrum, w->pitch[t]);
    memcpy(in_ring(w, w->cepstrum, t), cepstrum, stride * sizeof(float));
    memcpy(in_ring(w, w->forward, t), steps->speech.cepstrum, stride * sizeof(float));
}

/* The smoother starts at `settling_end`, from where the forward one had come. */
static void sweep_for_result(un_whole_suppressor *w, frame_range strip, size_t settling_end) {
    un_suppress_steps *steps = &w->steps;
    size_t stride = steps->stft.stride;
    w->backward.has_begun = false;
    for (size_t t = settling_end; t-- > strip.first;) {
        if (!w->has_noise[t]) continue;
        float *forward = in_ring(w, w->forward, t);
        un_suppress_smooth(steps, &w->backward,
                           w->backward.has_begun ? in_ring(w, w->cepstrum, t) : forward,
                           w->pitch[t]);
        if (t >= strip.end) continue;
        un_suppress_add_noise(steps, forward, w->backward.cepstrum, in_ring(w, w->noise, t),
                              w->re + t * stride, w->im + t * stride,
                              w->samples + t * steps->stft.hop);
    }
}

/* Leaves in `samples` the noise of the frames that are wanted. */
static void find_noise(un_whole_suppressor *w, frame_range wanted, size_t frames) {
    size_t hop = w->steps.stft.hop, t = 0;
    memset(w->samples + wanted.first * hop, 0, LEAD * hop * sizeof(float));
    for (size_t first = wanted.first; first < wanted.end; first += STRIP_FRAMES) {
        frame_range strip = {first, un_min(wanted.end, first + STRIP_FRAMES)};
        for (; t < un_min(frames, strip.end + SETTLING_FRAMES); t++)
            step_forward(w, t, t + SETTLING_FRAMES >= wanted.first);
        memset(w->samples + (first + LEAD) * hop, 0, (strip.end - first) * hop * sizeof(float));
        sweep_for_result(w, strip, t);
    }
    for (size_t h = wanted.first; h < wanted.end; h++)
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
    size_t frames = un_stft_frames(stft, count);
    un_suppress_steps_reset(&whole->steps);
    load(whole, samples, count, level, frames);
    sweep_back(whole, frames);
    find_noise(whole, (frame_range){from / stft->hop, un_stft_frames(stft, to)}, frames);
    whole->steps.convert->subtract(cleaned + from, samples + from, level.deviation,
                                   whole->samples + LEAD * stft->hop + from, to - from);
}
