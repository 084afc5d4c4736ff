/* The copy of a channel in which lines are sought and fitted. */
#ifndef UN_SPECTRAL_DEHUM_PREPARE_H
#define UN_SPECTRAL_DEHUM_PREPARE_H

#include "spectral/dehum/hum.h"

/* Writes the samples without their slow drift, at unit level, and with NaN for gaps and flat runs.
 * Returns what 1 stands for, or 0 if nothing is left. `work` holds `count` doubles. */
double un_hum_prepare(const un_hum_plan *plan, const double *samples, size_t count, float *copy,
                      double *work);

#endif
