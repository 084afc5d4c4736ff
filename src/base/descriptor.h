/* Whole reads and writes on file descriptors. `name` is for the message. */
#ifndef UN_BASE_DESCRIPTOR_H
#define UN_BASE_DESCRIPTOR_H

#include <errno.h>
#include <string.h>

#include "base/status.h"

#define UN_TEMPORARY_NAME "a temporary file (TMPDIR names their folder)"

static inline un_status un_system_failure(const char *action, const char *name, un_error *err) {
    return UN_FAIL(err, UN_EIO, "cannot %s %s: %s", action, name, strerror(errno));
}

/* A file without a name, which goes when it is closed. */
un_status un_open_temporary(int *descriptor, un_error *err);
un_status un_write_all(int descriptor, const char *name, const void *data, size_t bytes,
                       un_error *err);
/* *got is less than `bytes` only at the end of the file. */
un_status un_read_at(int descriptor, const char *name, int64_t offset, void *data, size_t bytes,
                     size_t *got, un_error *err);

#endif
