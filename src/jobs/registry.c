/* The list of jobs. */
#include <string.h>

#include "base/common.h"
#include "jobs/task.h"

#include "job_list.h"

const un_job *un_job_at(size_t index) { return index < UN_COUNT(jobs) ? &jobs[index]->job : NULL; }

const un_job *un_job_find(const char *name) {
    const un_job *job;
    for (size_t i = 0; (job = un_job_at(i)); i++)
        if (strcmp(job->name, name) == 0) break;
    return job;
}
