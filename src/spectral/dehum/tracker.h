/* Follows one family of lines through a stream, and predicts each hop of it before it comes.
 *
 * Kalman filters hold the phase and frequency, and each harmonic's envelope. As in the fit of a
 * whole file, they learn most while the wanted signal is quiet near a line. */
#ifndef UN_SPECTRAL_DEHUM_TRACKER_H
#define UN_SPECTRAL_DEHUM_TRACKER_H

#include "spectral/dehum/high_pass.h"
#include "spectral/dehum/hum.h"
#include "spectral/dehum/sidebands.h"

typedef struct {
    float re, im, variance;     /* The envelope. */
    float heard, error, radial; /* Recent powers: of all, of what the envelope left, and of the
                                   error in level alone. */
    float floor;                /* What `error` is in quiet moments. */
    float gain;                 /* The running mean of log(heard / error). */
} un_harmonic_track;

typedef struct {
    un_phasors used[2]; /* The envelopes that were subtracted, at both ends of this hop. */
    un_phasors z[2];
    un_harmonic_track harmonics[UN_BANK];
} un_tracked_bank;

typedef enum {
    UN_HUM_TRACKER_IDLE,
    UN_HUM_TRACKER_TRYING,
    UN_HUM_TRACKER_FOUND
} un_hum_tracker_state;

typedef struct {
    const un_hum_plan *plan;
    un_hum_tracker_state state;
    un_hum_fate fate; /* Once found. */
    size_t hop, position, rows;
    size_t bank_count;
    un_harmonic_kind kinds[UN_HUM_HARMONICS];
    un_tracked_bank banks[UN_HUM_BANKS];

    double used_phase[2];
    double phase, turns_per_hop, covariance[3], drift; /* At the knot that is heard next. */
    double past_turns;      /* The whole turns that were taken off the phase. */
    un_sidebands sidebands; /* Heard while it is on trial. */
    double level_error, level_weight;
    float lowest_level, highest_level;
    bool was_whole;
    double rest_power; /* Of the output without this family. Once found, the caller updates it. */

    un_high_pass filter;
    float *rise, *hum, *rest; /* A hop of each. The caller fills `rest`, with NaN for gaps. */
} un_hum_tracker;

void un_hum_tracker_start(un_hum_tracker *tracker, double frequency);
/* Learns from the hop in `rest`, and writes the next to `hum`. May change the state. */
void un_hum_tracker_step(un_hum_tracker *tracker);

double un_hum_tracker_frequency(const un_hum_tracker *tracker);
/* Whether it follows as mains hum what is a harmonic of the line that `slower` follows. */
bool un_hum_tracker_is_overtone(const un_hum_tracker *tracker, const un_hum_tracker *slower);
/* Its powers are in the units of `rest`. */
un_hum_family un_hum_tracker_describe(const un_hum_tracker *tracker);

#endif
