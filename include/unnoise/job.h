/* Whole jobs, as the command runs them: from sources to sinks, with a verdict.
 *
 *     un_task *task;
 *     un_task_create(&task, un_job_find("cancel"), &err);
 *     un_task_add_input(task, primary, &err);
 *     un_task_add_input(task, reference, &err);
 *     un_task_set_sink(task, "output", sink, &err);
 *     un_task_set(task, "threads", "4", &err);
 *     if (un_task_run(task, &err) == UN_OK) puts(un_task_verdict(task));
 *     un_task_destroy(task);
 *
 * A task borrows its sources and sinks: close them after it is destroyed. */
#ifndef UNNOISE_JOB_H
#define UNNOISE_JOB_H

#include "option.h"
#include "stream.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    const char *name;        /* "cancel", "refine train". */
    const char *inputs;      /* As in the usage line: "PRIMARY [REFERENCE...]". */
    const char *summary;     /* One line. */
    const char *description; /* A paragraph or two. */
    uint32_t min_inputs, max_inputs;
} un_job;

UN_API const un_job *un_job_at(size_t index);       /* NULL past the last. */
UN_API const un_job *un_job_find(const char *name); /* NULL if there is none. */
/* The job's own options, then those common to all jobs. NULL past the last. */
UN_API const un_option *un_job_option(const un_job *job, size_t index);

typedef struct un_task un_task;

UN_API un_status un_task_create(un_task **task, const un_job *job, un_error *err);
UN_API void un_task_destroy(un_task *task); /* Accepts NULL. */

/* Sets an option from text, which is copied. A flag takes "true" or "false", a document to read
 * its content, and a document to write any text, which asks for it. A list grows by one item. */
UN_API un_status un_task_set(un_task *task, const char *name, const char *value, un_error *err);
UN_API un_status un_task_set_source(un_task *task, const char *name, un_source *source,
                                    un_error *err);
UN_API un_status un_task_set_sink(un_task *task, const char *name, un_sink *sink, un_error *err);
UN_API un_status un_task_add_input(un_task *task, un_source *source, un_error *err);

/* Called on the thread that runs the task. `share` goes from 0 to 1, and is NaN for a pipe. */
typedef void un_progress_fn(void *context, double share, double seconds_done);
UN_API void un_task_on_progress(un_task *task, un_progress_fn *progress, void *context);

/* Runs the job, once. */
UN_API un_status un_task_run(un_task *task, un_error *err);
/* Makes un_task_run return UN_ESTOPPED soon. Safe from any thread and from a signal handler. */
UN_API void un_task_stop(un_task *task);

/* After a run that succeeded, and valid until the task is destroyed: */
UN_API const char *un_task_verdict(const un_task *task); /* Plain words, a finding a line. */
UN_API const char *un_task_json(const un_task *task);    /* The same facts as a JSON object. */
UN_API const char *un_task_document(const un_task *task, const char *name); /* Or NULL. */

#ifdef __cplusplus
}
#endif
#endif
