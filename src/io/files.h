/* The files of one run. Inputs are opened by their content and outputs by their extension.
 *
 * An output is written beside its final name and renamed by un_files_commit, so it appears whole or
 * not at all. It is refused if it is one of the inputs: open every input first. */
#ifndef UN_IO_FILES_H
#define UN_IO_FILES_H

#include "io/options.h"
#include "unnoise/stream.h"

typedef struct un_files un_files;

un_status un_files_create(un_files **files, un_error *err);
/* Closes the sources and sinks, and removes what was not committed. Accepts NULL. */
void un_files_destroy(un_files *files);

/* Before anything is opened: sets an option of un_file_option_table. Pass the job's settings too,
 * since its rate and whether it streams decide how files are read; the rest are ignored. */
un_status un_files_set(un_files *files, const char *name, const char *value, un_error *err);

/* "-" is standard input or output. The source or sink belongs to `files`. */
un_status un_files_open_source(un_files *files, const char *path, un_source **source,
                               un_error *err);
un_status un_files_open_sink(un_files *files, const char *path, un_sink **sink, un_error *err);

/* Small text files. The text that was read belongs to `files`. */
un_status un_files_read_text(un_files *files, const char *path, const char **text, un_error *err);
un_status un_files_write_text(un_files *files, const char *path, const char *text, un_error *err);
/* Fails now if `path` could not be written later, before the work is done. */
un_status un_files_check_output(un_files *files, const char *path, un_error *err);

un_status un_files_commit(un_files *files, un_error *err);
/* Removes what was not committed. Safe in a signal handler. */
void un_files_abandon(un_files *files);

/* For the formats. What is taken from the pool, and every descriptor, belongs to `files`. */
const un_file_options *un_files_options(const un_files *files);
un_pool *un_files_pool(un_files *files);
un_status un_files_open_input(un_files *files, const char *path, int *descriptor, un_error *err);
un_status un_files_open_output(un_files *files, const char *path, int *descriptor, un_error *err);
un_status un_files_open_temporary(un_files *files, int *descriptor, un_error *err);
/* Closes the output that was opened last, for formats that write many files. */
un_status un_files_close_output(un_files *files, un_error *err);
/* Shields a file from being replaced, without opening it. */
un_status un_files_protect(un_files *files, const char *path, un_error *err);
/* The same for the header of a record, and fails if that record is already open. */
un_status un_files_claim_record(un_files *files, const char *path, un_error *err);
/* Hands over a source or a sink, to be closed with `files`; on failure it is closed at once. */
un_status un_files_keep(un_files *files, un_source *source, un_sink *sink, un_error *err);
const un_source *un_files_first_source(const un_files *files); /* Or NULL. */

#endif
