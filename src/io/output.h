/* The bytes of an output, buffered. A failed write is remembered, and told by the next flush. */
#ifndef UN_IO_OUTPUT_H
#define UN_IO_OUTPUT_H

#include "io/input.h"

enum { UN_OUTPUT_BUFFER = 1 << 17 };

typedef struct {
    const char *name;
    int descriptor;
    int destination; /* Differs from `descriptor` while a temporary file stands in for a pipe. */
    bool seekable;
    char *buffer;
    size_t used;
    un_status status;
    un_error failure;
} un_output;

/* Start from {0}. An output that has been finished may be opened again, on another path. */
un_status un_output_open(un_output *output, un_files *files, const char *path, un_error *err);
/* For formats that go back to their header. A pipe then gets everything at the finish. */
un_status un_output_make_seekable(un_output *output, un_files *files, un_error *err);

void un_output_put(un_output *output, const void *data, size_t bytes);
void un_output_text(un_output *output, const char *text);
/* Room for up to UN_OUTPUT_BUFFER bytes. Add those that were filled to `used`. */
char *un_output_room(un_output *output, size_t bytes);
/* The input's bytes from `start` up to `end`, or up to its own end. */
un_status un_output_copy(un_output *output, un_input *input, int64_t start, int64_t end,
                         un_error *err);

un_status un_output_flush(un_output *output, un_error *err);
/* Writes over the start of a seekable output. */
un_status un_output_patch(un_output *output, const void *data, size_t bytes, un_error *err);
un_status un_output_finish(un_output *output, un_error *err);

#endif
