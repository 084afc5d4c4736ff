/* A source seen at one rate. Channels of other rates are resampled, or stand empty. */
#ifndef UN_JOBS_VIEW_H
#define UN_JOBS_VIEW_H

#include "base/memory.h"
#include "unnoise/stream.h"

/* `frame_rate` is that of the real source's frames, and `rate` the view's. A channel of another
 * rate is resampled if wanted[c]. If not, it keeps its place, so that channels keep their numbers,
 * but is auxiliary and holds zeros. The view must be closed before the pool is freed. */
un_status un_view_open(un_source **view, un_pool *pool, un_source *real, double frame_rate,
                       double rate, const bool *wanted, un_error *err);

bool un_same_rate(double a, double b);

#endif
