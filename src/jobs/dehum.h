/* The parts of the dehum job. */
#ifndef UN_JOBS_DEHUM_H
#define UN_JOBS_DEHUM_H

#include "jobs/outlet.h"
#include "jobs/timeline.h"
#include "spectral/dehum/hum.h"

typedef struct {
    un_outlet outlet;
    un_hum_plan plan;
    un_hum_findings findings;
    double tracked;    /* The first frequency found, or 0. */
    un_timeline track; /* Of the family near it. */
} un_dehum_run;

void un_dehum_verdict(const un_dehum_run *run);

#endif
