/* Runs one job on files. */
#ifndef UN_CLI_RUN_H
#define UN_CLI_RUN_H

#include "arguments.h"
#include "io/files.h"

/* Checks and applies the settings that name no file. */
un_status cli_apply_settings(un_task *task, un_files *files, const cli_arguments *arguments,
                             un_error *err);
/* The same, after checking the inputs. */
un_status cli_configure(un_task *task, un_files *files, const cli_arguments *arguments,
                        un_error *err);
/* Configures the task, opens the files that the arguments name, runs the task and commits its
 * outputs. */
un_status cli_run(un_task *task, un_files *files, const cli_arguments *arguments, un_error *err);

/* With its parents. A failure shows when a file is written there. */
un_status cli_make_folder(un_pool *pool, const char *folder, un_error *err);

#endif
