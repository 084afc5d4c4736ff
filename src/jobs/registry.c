/* The list of jobs, in the order that the help shows them. */
#include <string.h>

#include "base/common.h"
#include "jobs/task.h"

extern const un_job_definition un_cancel_job, un_dehum_job, un_enhance_job, un_suppress_job,
    un_project_job, un_separate_job, un_refine_train_job, un_refine_apply_job, un_anc_job,
    un_identify_job, un_score_job, un_info_job, un_convert_job;

static const un_job_definition *const jobs[] = {
    &un_cancel_job,  &un_dehum_job,    &un_enhance_job,      &un_suppress_job,
    &un_project_job, &un_separate_job, &un_refine_train_job, &un_refine_apply_job,
    &un_anc_job,     &un_identify_job, &un_score_job,        &un_info_job,
    &un_convert_job,
};

const un_job *un_job_at(size_t index) { return index < UN_COUNT(jobs) ? &jobs[index]->job : NULL; }

const un_job *un_job_find(const char *name) {
    const un_job *job;
    for (size_t i = 0; (job = un_job_at(i)); i++)
        if (strcmp(job->name, name) == 0) break;
    return job;
}
