/* What a projective method works on. */
#ifndef UN_PROJECTIVE_SERIES_H
#define UN_PROJECTIVE_SERIES_H

#include "base/threads.h"

typedef struct {
    const double *const *samples; /* A row for each channel. */
    double *const *cleaned;
    size_t channels, frames;
    size_t from, to; /* The frames that count. The rest are there to find neighbours in. */
    un_machine machine;
    /* Called now and then on the caller's thread, with a share from 0 to 1. May be NULL. */
    void (*progress)(void *context, double share);
    void *progress_context;
} un_series;

static inline void un_series_progress(const un_series *series, double share) {
    if (series->progress) series->progress(series->progress_context, share);
}

#endif
