/* The bytes of an input. A pipe is copied to a temporary file unless it is live. */
#ifndef UN_IO_INPUT_H
#define UN_IO_INPUT_H

#include "io/files.h"

typedef struct {
    const char *name; /* For messages. */
    int descriptor;
    int64_t size; /* -1 while it is a live pipe. */
    /* A live pipe can be read again only as far back as its ring reaches. */
    char *ring;
    int64_t received;
    bool forgets; /* Set it once nothing will be read twice. */
} un_input;

un_status un_input_open(un_input *input, un_files *files, const char *path, un_error *err);
/* Waits for the end of a live pipe, and makes a file of it. */
un_status un_input_settle(un_input *input, un_files *files, un_error *err);
static inline bool un_input_is_live(const un_input *input) { return input->size < 0; }

/* *got is less than `bytes` only at the end. */
un_status un_input_read(un_input *input, int64_t offset, void *data, size_t bytes, size_t *got,
                        un_error *err);
/* Takes what a live pipe has ready. *got is 0 only at the end. */
un_status un_input_read_some(un_input *input, int64_t offset, void *data, size_t bytes, size_t *got,
                             un_error *err);
/* For bytes that the file's size has promised. */
un_status un_input_read_exactly(un_input *input, int64_t offset, void *data, size_t bytes,
                                un_error *err);

#endif
