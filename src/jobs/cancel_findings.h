/* What the default canceller found, summed over segments and channels, and told as a verdict. */
#ifndef UN_JOBS_CANCEL_FINDINGS_H
#define UN_JOBS_CANCEL_FINDINGS_H

#include "jobs/outlet.h"
#include "numeric/delay.h"
#include "unnoise/canceller.h"

typedef struct {
    uint32_t references;
    double time, short_time, long_time;
    double drop_sum;  /* Weighted by time. */
    double drift_sum; /* Weighted by the long filter's time. */
    size_t length;
    un_delay delays[UN_CANCELLER_MAX_REFERENCES]; /* The first that a filter has borne out. */
} un_cancel_findings;

/* `time` is how much this part counts. */
void un_cancel_note(un_cancel_findings *findings, const un_canceller_findings *part,
                    const un_delay *delays, double time);
void un_cancel_tell(const un_cancel_findings *findings, const un_outlet *outlet, bool stream);

#endif
