/* A page that shows what a task did: one HTML document of under 5 MB that needs no network.
 *
 *     ... give the task its inputs, sinks and options ...
 *     un_report *report;
 *     un_report_create(&report, task, NULL, &err);
 *     un_task_run(task, &err);
 *     un_report_page(report, &html, &err);
 *     un_task_destroy(task);
 *     un_report_destroy(report);
 *
 * A report listens in as the task reads and writes. It changes no result, reads nothing twice, and
 * its memory does not grow with the length of the input. */
#ifndef UNNOISE_REPORT_H
#define UNNOISE_REPORT_H

#include "job.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct un_report un_report;

/* Call it last before un_task_run, and keep the report until the task has run. `channel` is the
 * first input's channel to show, by its number from 1 or its label; NULL stands for the first that
 * the job works on. */
UN_API un_status un_report_create(un_report **report, un_task *task, const char *channel,
                                  un_error *err);
/* After a run that succeeded, while the task and its sources and sinks still exist. The page lasts
 * as long as the report. It is UTF-8 if the names and labels of the sources are. */
UN_API un_status un_report_page(un_report *report, const char **html, un_error *err);
UN_API void un_report_destroy(un_report *report); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
#endif
