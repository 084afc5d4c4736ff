/* The streaming suppressors of `suppress --stream` and `cancel --suppress`. */
#ifndef UN_JOBS_SUPPRESSORS_H
#define UN_JOBS_SUPPRESSORS_H

#include "jobs/feed.h"
#include "unnoise/suppress.h"

/* One for each target, in the task's memory. A `depth` of NaN asks for the default. */
un_status un_take_suppressors(un_suppressor ***all, const un_feed *feed, double depth,
                              un_error *err);

#endif
