/* Centring and whitening: a recording's principal components, at unit variance. */
#ifndef UN_SEPARATION_WHITEN_H
#define UN_SEPARATION_WHITEN_H

#include "separation/effort.h"

typedef struct {
    const double *const *rows;
    size_t channels, frames;
} un_recording;

typedef struct {
    un_recording complete; /* The frames that have no gap. */
    size_t rank;
    double *mean, *deviation;
    /* What each channel is multiplied by before it is compared with others: the same for all,
     * except that one in far smaller units is raised to their level. 0 if it is not used. */
    double *gain;
    double *power;  /* Of each component in the channels times their gains, strongest first. */
    double *white;  /* rank by channels: components = white (channels - mean). */
    double *colour; /* rank by channels: row k is what component k adds to each channel. */
} un_whitening;

/* Rows of floats, with zeros after them up to a whole grain. */
typedef struct {
    float *samples;
    size_t count, frames, stride;
} un_components;

/* A channel that is flat, or missing more often than not, is not used. Results live in `pool`. */
un_status un_whiten(un_whitening *whitening, const un_recording *recording, un_pool *pool,
                    const un_machine *machine, un_error *err);
/* All `rank` components of the complete frames. */
un_status un_whitened(un_components *components, const un_whitening *whitening, un_pool *pool,
                      const un_machine *machine, un_error *err);

double un_excess_kurtosis(const un_components *components, size_t k);
/* How many components are more than the sensors' noise or rounding. */
size_t un_count_sources(const un_whitening *whitening, const un_components *components);

#endif
