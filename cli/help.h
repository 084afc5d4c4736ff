/* The help pages, made from the option tables. */
#ifndef UN_CLI_HELP_H
#define UN_CLI_HELP_H

#include <stdio.h>

#include "unnoise/job.h"

/* The library's jobs, then the command's own. NULL past the last. */
const un_job *cli_command_at(size_t index);

void cli_print_overview(FILE *to);
void cli_print_help(FILE *to, const un_job *job);

#endif
