#include "adaptive/enhancer.h"

#include <math.h>
#include <string.h>

#include "adaptive/tone_proof.h"
#include "base/common.h"
#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"
#include "base/status.h"
#include "unnoise/filter.h"

enum { PIECE = 256, MOST_DELAY = 1 << 20, MOST_TAPS = 8192, SILENT_RUN = 8 };
/* Speech can be predicted over shorter delays, and a quicker filter follows it too. */
static const double DELAY_SECONDS = 0.05, TAPS_SECONDS = 0.064, STEP_HZ = 8;
/* Fewer taps than this rate gives cannot tell a tone from a wave of an ECG. */
static const double LOWEST_RATE = 1000;
static const double CENTRE_STEPS = 80; /* The offset's memory, times the step. */
static const double MOST_LEAP = 4;     /* Over the RMS of the taps. */

struct un_enhancer {
    un_object object;
    un_enhancer_options options;
    un_filter *filter;
    double centre, samples_seen;
    double tap_power;
    bool needs_proof; /* A step of the user's asks for the textbook method. */
    un_tone_proof proof;
    float *delayed; /* A ring of `delay` samples. */
    size_t position;
    size_t zeros; /* How many of the latest samples were 0. */
};

static const char *const parts[] = {"broadband", "tones", NULL};

const un_option un_enhancer_table[] = {
    UN_ISA_OPTION(un_enhancer_options),
    UN_RATE_OPTION(un_enhancer_options, 1e-9, 1e12),
    {.name = "keep",
     .type = UN_OPT_CHOICE,
     .offset = offsetof(un_enhancer_options, keep),
     .choices = parts,
     .help = "what is written: the signal without its tones, or the tones alone"},
    {.name = "delay",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_enhancer_options, delay),
     .min = 1,
     .max = MOST_DELAY,
     .value_name = "SAMPLES",
     .help = "how far ahead the filter must predict; by default 50 ms, and at least 50",
     .advice = "It must be longer than the broadband part stays predictable."},
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_enhancer_options, taps),
     .min = 1,
     .max = 65536,
     .value_name = "N",
     .help = "the length of the filter; by default 64 ms, and at least 64",
     .advice = "More taps suit a steady tone, and fewer one that wanders."},
    {.name = "step",
     .type = UN_OPT_REAL,
     .offset = offsetof(un_enhancer_options, step),
     .def = NAN,
     .min = 1e-9,
     .max = 1.99,
     .value_name = "S",
     .help = "how fast the filter adapts; by default 8 over the rate, and at most 0.008",
     .advice = "Raise it if the tones change quickly; lower it if the rest is distorted."},
    {0},
};

static un_enhancer_options with_defaults(un_enhancer_options o) {
    double rate = fmax(o.rate, LOWEST_RATE);
    if (!o.delay) o.delay = (uint32_t)fmin(round(DELAY_SECONDS * rate), MOST_DELAY);
    if (!o.taps) o.taps = (uint32_t)fmin(round(TAPS_SECONDS * rate), MOST_TAPS);
    if (isnan(o.step)) o.step = fmax(STEP_HZ / rate, STEP_HZ * TAPS_SECONDS / MOST_TAPS);
    return o;
}

static void *lay_out(un_arena *arena, const void *values) {
    const un_enhancer_options *given = values;
    un_enhancer_options options = with_defaults(*given);
    un_filter_options nlms;
    un_filter_defaults(&nlms, sizeof nlms);
    nlms.isa = options.isa, nlms.taps = options.taps, nlms.step = options.step;
    size_t bytes = un_filter_bytes(&nlms);
    un_enhancer *enhancer = un_arena_take(arena, 1, sizeof *enhancer);
    float *delayed = un_arena_take(arena, options.delay, sizeof *delayed);
    void *memory = un_arena_take(arena, bytes, 1);
    if (!enhancer) return NULL;
    enhancer->options = options, enhancer->delayed = delayed;
    enhancer->needs_proof = given->keep == UN_KEEP_BROADBAND && isnan(given->step);
    enhancer->proof.step = options.step;
    un_filter_init(&enhancer->filter, memory, bytes, &nlms, NULL); /* Our ranges lie within its. */
    return enhancer;
}

static const un_object_class kind = {un_enhancer_table, sizeof(un_enhancer_options),
                                     offsetof(un_enhancer_options, isa), lay_out, NULL};
UN_DEFINE_OBJECT(un_enhancer, &kind)

void un_enhancer_reset(un_enhancer *enhancer) {
    un_filter_reset(enhancer->filter);
    enhancer->centre = enhancer->samples_seen = enhancer->tap_power = 0;
    enhancer->position = enhancer->zeros = 0;
    enhancer->proof = (un_tone_proof){.step = enhancer->options.step};
    memset(enhancer->delayed, 0, enhancer->options.delay * sizeof *enhancer->delayed);
}

/* An offset would be the strongest tone of all, and leave the filter no step for the others.
 * Digital silence is a gap to the filter. */
static void centre_and_delay(un_enhancer *e, const double *samples, float *now, float *earlier,
                             size_t count) {
    double memory = CENTRE_STEPS / e->options.step, centre = e->centre, seen = e->samples_seen;
    size_t position = e->position, zeros = e->zeros;
    for (size_t n = 0; n < count; n++) {
        zeros = samples[n] == 0 ? zeros + 1 : 0;
        double sample = zeros < SILENT_RUN ? samples[n] : NAN;
        if (isfinite(sample)) {
            seen += seen < memory;
            centre += (sample - centre) * (1 / seen);
        }
        earlier[n] = e->delayed[position];
        e->delayed[position] = now[n] = (float)(sample - centre);
        if (++position == e->options.delay) position = 0;
    }
    e->centre = centre, e->samples_seen = seen, e->position = position, e->zeros = zeros;
}

/* An onset reaches the filter's target before its taps. Fitted to the quiet that they still hold,
 * it would throw the weights far off. */
static void limit_onsets(un_enhancer *e, const float *now, const float *earlier, float *target,
                         size_t count) {
    double pace = 1.0 / e->options.taps, power = e->tap_power;
    for (size_t n = 0; n < count; n++) {
        if (isfinite(earlier[n])) power += pace * (un_square(earlier[n]) - power);
        float most = (float)(MOST_LEAP * sqrt(power));
        target[n] = fabsf(now[n]) > most ? copysignf(most, now[n]) : now[n];
    }
    e->tap_power = power;
}

static un_status enhance(un_enhancer *enhancer, const double *samples, double *kept, size_t count,
                         un_error *err) {
    float now[PIECE], earlier[PIECE], target[PIECE], rest[PIECE];
    double tones[PIECE];
    const float *reference = earlier;
    for (size_t done = 0; done < count; done += PIECE) {
        size_t piece = un_min(PIECE, count - done);
        centre_and_delay(enhancer, samples + done, now, earlier, piece);
        limit_onsets(enhancer, now, earlier, target, piece);
        if (enhancer->needs_proof) un_tone_proof_hide_drift(&enhancer->proof, earlier, piece);
        UN_TRY(un_filter_process_f32(enhancer->filter, target, &reference, rest, piece, err));
        for (size_t n = 0; n < piece; n++)
            tones[n] = samples[done + n] == 0 && isnan(now[n]) ? 0 : (double)target[n] - rest[n];
        if (enhancer->needs_proof) un_tone_proof_weigh(&enhancer->proof, now, tones, piece);
        for (size_t n = 0; n < piece; n++)
            kept[done + n] =
                enhancer->options.keep == UN_KEEP_TONES ? tones[n] : samples[done + n] - tones[n];
    }
    return UN_OK;
}

un_status un_enhancer_process_f64(un_enhancer *enhancer, const double *samples, double *kept,
                                  size_t count, un_error *err) {
    uint64_t mode = un_flush_subnormals();
    un_status status = enhance(enhancer, samples, kept, count, err);
    un_restore_subnormals(mode);
    return status;
}

const un_enhancer_options *un_enhancer_settings(const un_enhancer *enhancer) {
    return &enhancer->options;
}

void un_enhancer_get_weights(un_enhancer *enhancer, double *weights) {
    un_filter_get_weights(enhancer->filter, weights);
}
