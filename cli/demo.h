/* unnoise demo: runs an experiment, and writes its sounds and its report into a folder. */
#ifndef UN_CLI_DEMO_H
#define UN_CLI_DEMO_H

#include "arguments.h"
#include "io/files.h"

/* Not among the library's jobs, since it writes files. */
extern const un_job *const cli_demo_job;

/* As cli_run, for a task of that job. */
un_status cli_run_demo(un_task *task, un_files *files, const cli_arguments *arguments,
                       un_error *err);

#endif
