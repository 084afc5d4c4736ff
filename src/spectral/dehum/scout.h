/* Watches a stream for lines that are worth a tracker. */
#ifndef UN_SPECTRAL_DEHUM_SCOUT_H
#define UN_SPECTRAL_DEHUM_SCOUT_H

#include "spectral/dehum/evidence.h"
#include "spectral/dehum/hum.h"

typedef struct {
    const un_hum_plan *plan;
    un_leveller leveller;
    un_line_spectrum spectrum;
    float *levelled, *latest;
    float *scores; /* The mean of the last few spectra. */
    size_t filled, spectra;
} un_scout;

/* The memory must come zeroed. */
void un_scout_init(un_scout *scout, un_arena *arena, const un_hum_plan *plan);
void un_scout_reset(un_scout *scout);
/* Takes leveller.stft.hop samples. Returns true when there is news. */
bool un_scout_hear(un_scout *scout, const float *samples);

/* Both return a fundamental, or 0: near a nominal frequency, or anywhere. */
double un_scout_nominal(const un_scout *scout);
double un_scout_other(const un_scout *scout);
/* Forgets what was heard at a family's harmonics. */
void un_scout_ignore(un_scout *scout, double frequency);

#endif
