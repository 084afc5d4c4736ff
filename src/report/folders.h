/* A page gets passed on, and the folders of its files may name a user or a patient. */
#ifndef UN_REPORT_FOLDERS_H
#define UN_REPORT_FOLDERS_H

#include "report/page.h"
#include "unnoise/job.h"

typedef struct {
    const char **paths; /* Each ends with its slash. */
    size_t count;
} un_folders;

/* Those of the task's sources and sinks. Test the pool afterwards. */
un_folders un_folders_of(const un_task *task, un_pool *pool);
/* A copy of `text`, as long-lived as the page, in which no word starts with one of them. */
const char *un_without_folders(const un_folders *folders, un_page *page, const char *text);

#endif
