/* The help pages, made from the option tables. */
#ifndef UN_CLI_HELP_H
#define UN_CLI_HELP_H

#include <stdio.h>

#include "base/text.h"
#include "unnoise/job.h"

const char *cli_value_name(const un_option *row);
void cli_describe_option(un_text *text, const un_option *row);
void cli_describe_usage(un_text *text, const un_job *job);

void cli_print_overview(FILE *to);
void cli_print_help(FILE *to, const un_job *job);
/* The manual page, in roff. */
un_status cli_print_manual(FILE *to, un_error *err);
/* For a shell: what may follow `words`, the arguments before the cursor, a line each. Nothing
 * stands for the name of a file. `partial` is what has been typed of the next one. */
void cli_print_completions(FILE *to, char **words, int count, const char *partial);

#endif
