/* For pages that show a task among other things. */
#ifndef UN_REPORT_REPORT_H
#define UN_REPORT_REPORT_H

#include "report/page.h"
#include "unnoise/report.h"

/* The pictures of a task that has run, without its verdict and its sounds: all, or the job's own.
 */
void un_report_draw(un_report *report, un_page *page, bool all);

#endif
