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
    /* Called now and then on the caller's thread, as the work goes from one share of the whole job
     * to another. May be NULL. */
    void (*progress)(void *context, double share);
    void *progress_context;
    double share_before, share_after;
} un_series;

static inline void un_series_progress(const un_series *s, double done) {
    if (s->progress)
        s->progress(s->progress_context,
                    s->share_before + done * (s->share_after - s->share_before));
}

#endif
