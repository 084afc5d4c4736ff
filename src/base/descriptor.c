#include "base/descriptor.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

un_status un_open_temporary(int *descriptor, un_error *err) {
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/unnoise-XXXXXX", folder && *folder ? folder : "/tmp");
    *descriptor = mkostemp(path, O_CLOEXEC);
    if (*descriptor < 0) return un_system_failure("make", UN_TEMPORARY_NAME, err);
    unlink(path);
    return UN_OK;
}

un_status un_write_all(int descriptor, const char *name, const void *data, size_t bytes,
                       un_error *err) {
    for (const char *rest = data; bytes;) {
        ssize_t written = write(descriptor, rest, bytes);
        if (written < 0 && errno != EINTR) return un_system_failure("write", name, err);
        if (written > 0) rest += written, bytes -= (size_t)written;
    }
    return UN_OK;
}

un_status un_read_at(int descriptor, const char *name, int64_t offset, void *data, size_t bytes,
                     size_t *got, un_error *err) {
    *got = 0;
    for (ssize_t count = 1; count != 0 && *got < bytes;) {
        count = pread(descriptor, (char *)data + *got, bytes - *got, offset + (int64_t)*got);
        if (count < 0 && errno != EINTR) return un_system_failure("read", name, err);
        if (count > 0) *got += (size_t)count;
    }
    return UN_OK;
}
