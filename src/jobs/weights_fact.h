/* The final weights of a single filter, for the report to draw. */
#ifndef UN_JOBS_WEIGHTS_FACT_H
#define UN_JOBS_WEIGHTS_FACT_H

#include "base/common.h"
#include "jobs/verdict.h"

static inline void un_weights_fact(un_verdict *verdict, const double *weights, size_t taps) {
    enum { MOST_TAPS = 4096 };
    cJSON *lists = un_fact(verdict, "weights", cJSON_CreateArray());
    un_fact_in(verdict, lists, NULL,
               cJSON_CreateDoubleArray(weights, (int)un_min(taps, MOST_TAPS)));
}

#endif
