/* A talker: pulses from the throat and hiss, through the moving resonances of a mouth. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/random.h"
#include "demo/signals.h"

enum { FORMANTS = 3, RETUNE_SAMPLES = 16 };
static const double PAUSE_LEVEL = 1e-3, BREATH_LEVEL = 0.02, HISS_LEVEL = 0.2;
static const double HIGHEST_SHARE = 0.45; /* Of the rate: nothing is tuned above it. */

static const double vowel_hz[][FORMANTS] = {{730, 1090, 2440}, {530, 1840, 2480}, {270, 2290, 3010},
                                            {570, 840, 2410},  {300, 870, 2240},  {660, 1720, 2410},
                                            {490, 1350, 1690}};
static const double bandwidth_hz[FORMANTS] = {90, 110, 170};

typedef struct {
    double rate, pitch_hz;
    un_random random;
} talker;

typedef struct {
    double feedback[2], past[2];
} resonator;

static void tune(resonator *r, double hz, double bandwidth, double rate) {
    double radius = exp(-UN_PI * bandwidth / rate);
    r->feedback[0] = 2 * radius * cos(2 * UN_PI * fmin(hz / rate, HIGHEST_SHARE));
    r->feedback[1] = -radius * radius;
}

/* Its gain is 1 at 0 Hz. */
static double ring(resonator *r, double in) {
    double out = (1 - r->feedback[0] - r->feedback[1]) * in + r->feedback[0] * r->past[0] +
                 r->feedback[1] * r->past[1];
    r->past[1] = r->past[0];
    return r->past[0] = out;
}

static double between(talker *t, double low, double high) {
    return low + (high - low) * un_random_uniform(&t->random);
}

static const double *any_vowel(talker *t) {
    return vowel_hz[un_random_bits(&t->random) % UN_COUNT(vowel_hz)];
}

/* Equal cosines at each multiple of the pitch that the rate can hold, summed in closed form. */
static double pulse(double phase, double harmonics) {
    double below = sin(phase / 2);
    return fabs(below) < 1e-9 ? 1 : (sin((harmonics + 0.5) * phase) / below - 1) / (2 * harmonics);
}

static void shape(double *out, size_t count, double level) {
    for (size_t n = 0; n < count; n++) out[n] *= sqrt(sin(UN_PI * (double)n / (double)count));
    un_scale_to_rms(out, count, level);
}

static void say_vowel(talker *t, double *out, size_t count) {
    const double *first = any_vowel(t), *last = any_vowel(t), soften = exp(-2000 / t->rate);
    double start_hz = t->pitch_hz * between(t, 0.85, 1.3),
           end_hz = start_hz * between(t, 0.8, 1.15);
    double harmonics = fmax(1, floor(HIGHEST_SHARE * t->rate / fmax(start_hz, end_hz)));
    double phase = 0, throat = 0;
    resonator mouth[FORMANTS] = {0};
    for (size_t n = 0; n < count; n++) {
        double done = (double)n / (double)count;
        for (int f = 0; n % RETUNE_SAMPLES == 0 && f < FORMANTS; f++)
            tune(&mouth[f], first[f] + done * (last[f] - first[f]), bandwidth_hz[f], t->rate);
        phase += 2 * UN_PI * (start_hz + done * (end_hz - start_hz)) / t->rate;
        throat = soften * throat + pulse(phase, harmonics) + BREATH_LEVEL * between(t, -1, 1);
        out[n] = throat;
        for (int f = 0; f < FORMANTS; f++) out[n] = ring(&mouth[f], out[n]);
    }
    shape(out, count, between(t, 0.4, 1));
}

static void say_hiss(talker *t, double *out, size_t count) {
    resonator teeth = {0};
    tune(&teeth, between(t, 2500, 5500), 1500, t->rate);
    for (size_t n = 0; n < count; n++) out[n] = ring(&teeth, between(t, -1, 1));
    shape(out, count, HISS_LEVEL * between(t, 0.5, 1));
}

static size_t duration(talker *t, double shortest, double longest, size_t most) {
    return un_min(most, 1 + (size_t)(between(t, shortest, longest) * t->rate));
}

/* Returns its length. */
static size_t say_word(talker *t, double *out, size_t room) {
    size_t at = 0;
    for (int syllables = (int)between(t, 1, 5); syllables > 0; syllables--) {
        size_t hiss = between(t, 0, 1) < 0.4 ? duration(t, 0.04, 0.1, room - at) : 0;
        say_hiss(t, out + at, hiss);
        at += hiss;
        size_t vowel = duration(t, 0.1, 0.26, room - at);
        say_vowel(t, out + at, vowel);
        at += vowel;
    }
    return at;
}

void un_make_voice(double *out, size_t count, double rate, uint64_t seed) {
    talker t = {rate, seed % 2 ? 195 : 115, un_random_seeded(seed, UN_DRAW_VOICE)};
    memset(out, 0, count * sizeof *out);
    for (size_t at = duration(&t, 0.02, 0.2, count / 8); at < count;) {
        at += say_word(&t, out + at, count - at);
        bool ends_phrase = between(&t, 0, 1) < 0.3;
        at += ends_phrase ? duration(&t, 0.3, 0.6, count) : duration(&t, 0.04, 0.15, count);
    }
    un_scale_to_rms(out, count, 1);
    for (size_t n = 0; n < count; n++) out[n] += PAUSE_LEVEL * sqrt(3) * between(&t, -1, 1);
    un_scale_to_rms(out, count, 1);
}
