/* Keeps the line enhancer from removing what is no tone.
 *
 * Without a tone its filter still predicts something: the signal's drift, and the jitter of its own
 * weights. So drift is hidden from the taps, and the prediction is used only as far as it has
 * lately fitted the signal. */
#ifndef UN_ADAPTIVE_TONE_PROOF_H
#define UN_ADAPTIVE_TONE_PROOF_H

#include <stddef.h>

/* It starts with all but `step` at zero. */
typedef struct {
    double step; /* The filter's, which sets the pace. */
    double taps_drift, signal_drift, tones_drift;
    double agreement, tones_energy;
} un_tone_proof;

/* A high-pass for the filter's input. The filter makes up for its shift of phase. */
void un_tone_proof_hide_drift(un_tone_proof *proof, float *samples, size_t count);
/* Scales `tones`, the prediction of `signal`, by 0 to 1. */
void un_tone_proof_weigh(un_tone_proof *proof, const float *signal, double *tones, size_t count);

#endif
