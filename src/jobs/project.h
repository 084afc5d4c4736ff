/* The parts of the project job. */
#ifndef UN_JOBS_PROJECT_H
#define UN_JOBS_PROJECT_H

#include <math.h>

#include "jobs/run_segments.h"
#include "projective/published.h"

typedef struct {
    un_sink *output, *noise;
    un_project_options method;
    /* For the library calls. Each result has an entry for each target, and lasts as the task. */
    bool published;
    un_corrections *corrections;
    un_project_findings *findings;
} un_project_settings;

extern const un_job_definition un_project_job;
extern const un_option un_project_method_options[];

/* Each runs its method to the end of the input, finishes the outlet and gives the verdict. */
un_status un_project_automatic(un_outlet *outlet, un_project_settings *settings, un_error *err);
un_status un_project_published(un_outlet *outlet, un_project_settings *settings, un_error *err);

/* One part of a segment, as a series with its share of the threads. */
un_series un_project_series(un_feed *feed, const un_segment_method *method,
                            const un_segment *segment, uint32_t part);
/* Finishes the outlet, and says the verdict's first line. */
un_status un_project_finish(un_outlet *outlet, const char *method, un_error *err);
/* The object that holds a target's facts, once the outlet has finished. */
cJSON *un_project_channel_facts(const un_outlet *outlet, uint32_t target);

static inline double un_rms_correction(const un_corrections *c, size_t iteration) {
    return c->samples ? c->unit * sqrt(c->squares[iteration] / (double)c->samples) : 0;
}

#endif
