/* Sudden changes in the level of hum, which a smooth fit would smear. */
#ifndef UN_SPECTRAL_DEHUM_STEPS_H
#define UN_SPECTRAL_DEHUM_STEPS_H

#include "spectral/dehum/fit.h"

/* The row near which the fitted family's level jumps most, or 0 if it does not. */
size_t un_hum_find_step(un_hum_fit *fit);

/* A row just inside the first gap that is too long for a fit to be carried across, or 0. */
size_t un_hum_find_long_gap(const un_hum_fit *fit);

/* Where the samples stop matching the hum `before` and start matching the hum `after`. */
size_t un_hum_place_step(const float *samples, const float *before, const float *after,
                         size_t count, size_t block);

#endif
