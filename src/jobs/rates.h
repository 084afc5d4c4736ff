/* Inputs whose channels differ in rate. */
#ifndef UN_JOBS_RATES_H
#define UN_JOBS_RATES_H

#include "jobs/task.h"

/* Of the first input, or 0 if unknown. --rate gives that of its fastest channel. */
double un_frame_rate(const un_task *task);
/* The rate of `other`. If time stamps cannot tell it from that of `primary`, or from a whole
 * multiple or fraction of it, it is exactly that. */
double un_rate_beside(const un_layout *other, const un_layout *primary);
/* Reports the progress of a pass over frames of this layout. */
un_status un_report_frames(un_task *task, const un_layout *layout, int64_t frames, un_error *err);

#endif
