/* What cancel can do after any method: --suppress, then --lowpass. */
#ifndef UN_JOBS_CANCEL_STAGES_H
#define UN_JOBS_CANCEL_STAGES_H

#include "jobs/outlet.h"
#include "unnoise/suppress.h"

typedef struct {
    un_suppressor **suppressors; /* For each target, or NULL. */
    double cutoff;               /* In Hz, or NaN. */
} un_cancel_stages;

un_status un_cancel_add_stages(un_cancel_stages *stages, un_outlet *outlet, bool suppress,
                               double cutoff, un_error *err);
void un_cancel_say_stages(const un_cancel_stages *stages, const un_outlet *outlet);

#endif
