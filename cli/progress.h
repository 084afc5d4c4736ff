/* One line of progress on a terminal, shown only once the work has taken a while. */
#ifndef UN_CLI_PROGRESS_H
#define UN_CLI_PROGRESS_H

#include "unnoise/job.h"

typedef struct {
    double next_draw;
    bool enabled, drawn;
} cli_progress;

cli_progress cli_progress_start(bool quiet);
un_progress_fn cli_progress_show; /* The context is a cli_progress. */
void cli_progress_clear(cli_progress *progress);

#endif
