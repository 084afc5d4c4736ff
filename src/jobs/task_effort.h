/* Lets the separation methods use a task's threads, and report to its progress function. */
#ifndef UN_JOBS_TASK_EFFORT_H
#define UN_JOBS_TASK_EFFORT_H

#include <math.h>

#include "jobs/task.h"
#include "separation/effort.h"

static inline void un_report_to_task(void *task, double share) {
    un_task_progress(task, share, NAN, NULL);
}

static inline un_effort un_task_effort(un_task *task) {
    return (un_effort){task->machine, un_report_to_task, task};
}

#endif
