/* A report: report.c watches a task, and compose.c makes the page from what was seen. */
#ifndef UN_REPORT_REPORT_H
#define UN_REPORT_REPORT_H

#include "report/folders.h"
#include "report/pictures.h"
#include "unnoise/report.h"

typedef enum {
    UN_CLEANS,  /* One channel, before and after. */
    UN_UNMIXES, /* All channels in, all channels out. */
    UN_COMPARES /* A channel of the first input, and its match in the second. */
} un_job_shape;

typedef struct {
    const char *job;
    const char *given; /* An option that the row is for, or NULL. */
    un_job_shape shape;
    const char *before, *after, *difference;
    un_picture_fn *picture;
    const char *before_sink; /* Holds the "before", when the first input does not. */
} un_job_kind;

struct un_report {
    un_task *task;
    const un_job_kind *kind;
    un_watch input, reference, before, after, unwatched;
    bool shown[UN_MAX_CHANNELS], is_reference[UN_MAX_CHANNELS];
    un_folders folders;
    un_pool pool;
    un_page page;
};

/* For pages that show a task among other things. The pictures of a task that has run, without its
 * verdict and its sounds: all, or the job's own. */
void un_report_draw(un_report *report, un_page *page, bool all);

#endif
