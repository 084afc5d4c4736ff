/* What task.c needs of a task's options. */
#ifndef UN_JOBS_SETTINGS_H
#define UN_JOBS_SETTINGS_H

#include "jobs/task.h"

void un_settings_defaults(un_task *task);
un_status un_settings_check_required(const un_task *task, un_error *err);

#endif
