/* Causal methods that an outlet applies to whatever is written to it, with their latency taken out.
 */
#ifndef UN_JOBS_OUTLET_STAGE_H
#define UN_JOBS_OUTLET_STAGE_H

#include "jobs/run_stream.h"

/* Adds a stage after those that are there, before anything is written. The method's targets are
 * the cleaned channels so far, with their gaps; it gets no references. */
un_status un_outlet_add_stage(un_outlet *outlet, const un_stream_method *method, un_error *err);

/* For outlet.c. Both take their arguments as un_outlet_write does: the first goes through `stage`
 * and those after it, if any, and ends in the second. */
un_status un_stages_write(un_outlet *outlet, un_stage *stage, double *const *rows,
                          double *const *cleaned, size_t offset, size_t frames, un_error *err);
un_status un_outlet_deliver(un_outlet *outlet, double *const *rows, double *const *cleaned,
                            size_t offset, size_t frames, un_error *err);
un_status un_stages_flush(un_outlet *outlet, un_error *err);
un_status un_outlet_overflowed(const un_outlet *outlet, uint32_t target, un_error *err);

#endif
