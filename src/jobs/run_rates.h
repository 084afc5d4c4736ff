/* Runs a job so that it sees one rate only. */
#ifndef UN_JOBS_RUN_RATES_H
#define UN_JOBS_RUN_RATES_H

#include "jobs/task.h"

/* References of another rate are resampled. If the first input has channels of several rates, the
 * job runs once for each, fastest first, and its outputs are merged. */
un_status un_run_at_each_rate(un_task *task, un_error *err);

#endif
