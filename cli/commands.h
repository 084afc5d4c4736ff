/* The commands, and finding one by its words. */
#ifndef UN_CLI_COMMANDS_H
#define UN_CLI_COMMANDS_H

#include "unnoise/job.h"

/* The library's jobs, then the command's own. NULL past the last. */
const un_job *cli_command_at(size_t index);
/* The command that `words` begin with, or NULL. Its name has *used words: one or two. */
const un_job *cli_find_command(char **words, int count, int *used);

/* Fails, and names the commands that begin with `word` if there are any. */
un_status cli_no_such_command(const char *word, un_error *err);

#endif
