/* The streaming suppressor. It works out the noise, and subtracts that from the delayed input. */
#include <string.h>

#include "base/common.h"
#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"
#include "numeric/running_level.h"
#include "spectral/stream_f32.h"
#include "spectral/suppress/steps.h"
#include "unnoise/suppress.h"

enum { CENTRE_HOPS = 256, ALL_HEARD = (1 << UN_SUPPRESS_OVERLAP) - 1 };

struct un_suppressor {
    un_object object;
    un_suppress_steps steps;
    un_running_level level;
    size_t position; /* In `delayed`. */
    unsigned heard;  /* A bit for each hop of the frame, the newest lowest. */
    bool has_acted;
    double *delayed; /* A ring of one frame. */
    float *frame, *re, *im, *noise;
    float *removed; /* A frame of overlapped sums. Its first hop is complete. */
};

static const un_option table[] = {
    UN_ISA_OPTION(un_suppressor_options),
    UN_RATE_OPTION(un_suppressor_options, 1, UN_SUPPRESS_HIGHEST_RATE),
    UN_DEPTH_OPTION(un_suppressor_options),
    {0},
};

static void *lay_out(un_arena *arena, const void *values) {
    const un_suppressor_options *options = values;
    un_suppressor measuring, *made = un_arena_take(arena, 1, sizeof *made);
    un_suppressor *s = made ? made : &measuring;
    un_suppress_steps_init(&s->steps, arena, options->rate, options->depth, options->isa);
    const un_stft *stft = &s->steps.stft;
    s->level = un_running_level_start(CENTRE_HOPS, options->isa);
    s->delayed = un_arena_take(arena, stft->size, sizeof(double));
    s->frame = un_arena_take(arena, stft->size, sizeof(float));
    s->removed = un_arena_take(arena, stft->size, sizeof(float));
    s->re = un_arena_take(arena, stft->stride, sizeof(float));
    s->im = un_arena_take(arena, stft->stride, sizeof(float));
    s->noise = un_arena_take(arena, stft->stride, sizeof(float));
    return made;
}

static const un_object_class kind = {table, sizeof(un_suppressor_options),
                                     offsetof(un_suppressor_options, isa), lay_out, NULL};
UN_DEFINE_OBJECT(un_suppressor, &kind)

static void forget(un_suppressor *s) {
    un_suppress_steps_reset(&s->steps);
    s->heard = 0;
    memset(s->frame, 0, s->steps.stft.size * sizeof *s->frame);
    memset(s->removed, 0, s->steps.stft.size * sizeof *s->removed);
}

void un_suppressor_reset(un_suppressor *suppressor) {
    forget(suppressor);
    suppressor->level = un_running_level_start(CENTRE_HOPS, suppressor->level.isa);
    suppressor->position = 0, suppressor->has_acted = false;
    memset(suppressor->delayed, 0, suppressor->steps.stft.size * sizeof *suppressor->delayed);
}

static void take_frame(un_suppressor *s) {
    un_suppress_steps *steps = &s->steps;
    un_stft_analyse(&steps->stft, s->frame, s->re, s->im);
    steps->kernels->power(steps->power, s->re, s->im, steps->stft.stride);
    if (s->heard == ALL_HEARD) {
        un_suppress_track(steps);
        un_noise_ceiling_hear(&steps->ceiling, steps->power);
    }
    if (!steps->ceiling.has_noise) {
        steps->speech.has_begun = false;
        return;
    }
    steps->kernels->cap_mean(s->noise, steps->noise, steps->noise, steps->ceiling.power,
                             steps->stft.stride);
    float *cepstrum = steps->scratch[1];
    un_suppress_cepstrum(steps, s->noise, cepstrum);
    un_suppress_smooth(steps, &steps->speech, cepstrum, un_suppress_pitch(steps, cepstrum));
    un_suppress_add_noise(steps, steps->speech.cepstrum, steps->speech.cepstrum, s->noise, s->re,
                          s->im, s->removed);
    s->has_acted = true;
}

static void take_hop(un_suppressor *s, const double *samples) {
    size_t hop = s->steps.stft.hop, kept = s->steps.stft.size - hop;
    if (un_running_level_add(&s->level, samples, hop)) forget(s);
    memmove(s->frame, s->frame + hop, kept * sizeof *s->frame);
    memmove(s->removed, s->removed + hop, kept * sizeof *s->removed);
    memset(s->removed + kept, 0, hop * sizeof *s->removed);
    bool is_heard = un_suppress_load_hop(&s->steps, samples, s->level.centre, 1 / s->level.unit,
                                         s->frame + kept);
    s->heard = (s->heard << 1 | is_heard) & ALL_HEARD;
    if (s->heard) take_frame(s);
    if (!(s->heard >> (UN_SUPPRESS_OVERLAP - 1))) memset(s->removed, 0, hop * sizeof *s->removed);
}

static void run(void *object, const double *samples, double *cleaned, size_t count) {
    un_suppressor *s = object;
    size_t hop = s->steps.stft.hop;
    for (size_t done = 0, piece; done < count; done += piece) {
        size_t in_hop = s->position % hop;
        double *delayed = s->delayed + s->position;
        piece = un_min(count - done, hop - in_hop);
        s->steps.convert->exchange(cleaned + done, delayed, samples + done, s->level.unit,
                                   s->removed + in_hop, piece);
        s->position = (s->position + piece) % s->steps.stft.size;
        if (in_hop + piece == hop) take_hop(s, delayed - in_hop);
    }
}

void un_suppressor_process_f64(un_suppressor *suppressor, const double *samples, double *cleaned,
                               size_t count) {
    uint64_t mode = un_flush_subnormals();
    run(suppressor, samples, cleaned, count);
    un_restore_subnormals(mode);
}

void un_suppressor_process(un_suppressor *suppressor, const float *samples, float *cleaned,
                           size_t count) {
    un_stream_f32(run, suppressor, samples, cleaned, count, suppressor->level.isa);
}

size_t un_suppressor_latency(const un_suppressor *suppressor) {
    return suppressor->steps.stft.size;
}

bool un_suppressor_has_acted(const un_suppressor *suppressor) { return suppressor->has_acted; }

void un_suppressor_set_depth(un_suppressor *suppressor, double depth) {
    un_suppress_set_depth(&suppressor->steps, depth);
}
