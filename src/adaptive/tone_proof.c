#include "adaptive/tone_proof.h"

#include <math.h>

/* Memories, times the step. At the default step, drift lies under 25 Hz and the sums last 2 s. */
static const double DRIFT_STEPS = 0.05, SUM_STEPS = 16;
/* The scale at which the prediction fits best. Under a half it adds power, and a tone gives 1. */
static const double USELESS_FIT = 0.5, FULL_FIT = 0.8;

static double without_drift(double sample, double *drift, double pace) {
    *drift += pace * (sample - *drift);
    return sample - *drift;
}

void un_tone_proof_hide_drift(un_tone_proof *proof, float *samples, size_t count) {
    double pace = proof->step / DRIFT_STEPS, drift = proof->taps_drift;
    for (size_t n = 0; n < count; n++)
        if (isfinite(samples[n])) samples[n] = (float)without_drift(samples[n], &drift, pace);
    proof->taps_drift = drift;
}

void un_tone_proof_weigh(un_tone_proof *proof, const float *signal, double *tones, size_t count) {
    un_tone_proof p = *proof;
    double pace = p.step / DRIFT_STEPS, kept = 1 - p.step / SUM_STEPS;
    for (size_t n = 0; n < count; n++) {
        if (!isfinite(signal[n] + tones[n])) continue;
        double x = without_drift(signal[n], &p.signal_drift, pace);
        double y = without_drift(tones[n], &p.tones_drift, pace);
        p.agreement = kept * p.agreement + x * y;
        p.tones_energy = kept * p.tones_energy + y * y;
        if (p.agreement > FULL_FIT * p.tones_energy) continue;
        double excess = p.agreement - USELESS_FIT * p.tones_energy;
        tones[n] *= excess > 0 ? excess / ((FULL_FIT - USELESS_FIT) * p.tones_energy) : 0;
    }
    *proof = p;
}
