/* Ctrl-C and its kin stop the command at once, and leave no partial file. */
#ifndef UN_CLI_SIGNALS_H
#define UN_CLI_SIGNALS_H

#include "io/files.h"

void cli_catch_signals(void);

/* Until they are released, a signal removes what these files have not committed. Each thread that
 * has files takes a slot of its own, below UN_MAX_THREADS. Accepts NULL. */
void cli_guard_files(uint32_t slot, un_files *files);
/* Destroys them. */
void cli_release_files(uint32_t slot);

#endif
