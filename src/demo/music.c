/* A song: four chords round and round, a bass, and a tune that wanders over them. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/random.h"
#include "demo/signals.h"

enum { PARTIALS = 6, STEPS_IN_BAR = 8, DEGREES = 7 };
static const double ATTACK_SECONDS = 0.008, HIGHEST_SHARE = 0.45;
static const double FADE = 6; /* Time constants in a note's length. */

typedef struct {
    double *out;
    size_t count;
    double rate, key_hz;
} stage;

/* `degree` counts the notes of the major scale up from the key. */
static double pitch_hz(const stage *s, int degree) {
    static const int semitones[DEGREES] = {0, 2, 4, 5, 7, 9, 11};
    return ldexp(s->key_hz, degree / DEGREES) * exp2(semitones[degree % DEGREES] / 12.0);
}

/* Each partial is a decaying rotation; the higher ones are weaker and die sooner. */
static void pluck(const stage *s, double at, double seconds, int degree, double level) {
    size_t from = (size_t)(at * s->rate), length = (size_t)(seconds * s->rate);
    double cycles = pitch_hz(s, degree) / s->rate, attack = ATTACK_SECONDS * s->rate;
    for (int k = 1; k <= PARTIALS && k * cycles < HIGHEST_SHARE; k++) {
        double keep = exp(-FADE * sqrt(k) / (double)length), turn = 2 * UN_PI * k * cycles;
        double c = keep * cos(turn), d = keep * sin(turn), re = level / k, im = 0;
        for (size_t n = 0; n < length && from + n < s->count; n++) {
            s->out[from + n] += (double)n < attack ? im * (double)n / attack : im;
            double next = c * re - d * im;
            im = c * im + d * re;
            re = next;
        }
    }
}

void un_make_music(double *out, size_t count, double rate, uint64_t seed) {
    static const int roots[] = {0, 4, 5, 3};
    un_random random = un_random_seeded(seed, UN_DRAW_MUSIC);
    stage s = {out, count, rate, 65.4 * exp2(floor(7 * un_random_uniform(&random)) / 12)};
    double step_seconds = 0.2 + 0.08 * un_random_uniform(&random);
    int tune = 3 * DEGREES;
    memset(out, 0, count * sizeof *out);
    for (size_t step = 0; (double)step * step_seconds * rate < (double)count; step++) {
        double at = (double)step * step_seconds;
        int root = roots[step / STEPS_IN_BAR % UN_COUNT(roots)];
        if (step % 4 == 0) pluck(&s, at, 10 * step_seconds, root, 0.8);
        for (int note = 0; step % 4 == 2 && note < 3; note++)
            pluck(&s, at, 8 * step_seconds, DEGREES + root + 2 * note, 0.35);
        int leap = (int)(un_random_bits(&random) % 5) - 2;
        tune = (int)un_clamp(tune + leap, 2 * DEGREES, 4 * DEGREES - 2);
        if (leap != 0)
            pluck(&s, at, 5 * step_seconds, tune, 0.6 + 0.4 * un_random_uniform(&random));
    }
    un_scale_to_rms(out, count, 1);
}
