#include "io/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/descriptor.h"

enum { RING_BYTES = 16 << 20, COPY_BYTES = 1 << 16 };

un_status un_input_open(un_input *input, un_files *files, const char *path, un_error *err) {
    un_pool *pool = un_files_pool(files);
    *input = (un_input){.name = un_pool_copy(pool, strcmp(path, "-") ? path : "standard input"),
                        .size = -1};
    if (!input->name) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_files_open_input(files, path, &input->descriptor, err));
    struct stat about;
    if (fstat(input->descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
        lseek(input->descriptor, 0, SEEK_CUR) == 0) {
        input->size = about.st_size;
        return UN_OK;
    }
    input->ring = un_pool_take(pool, RING_BYTES, 1);
    if (!input->ring) return UN_OUT_OF_MEMORY(err);
    return un_files_options(files)->stream ? UN_OK : un_input_settle(input, files, err);
}

un_status un_input_settle(un_input *input, un_files *files, un_error *err) {
    if (!un_input_is_live(input)) return UN_OK;
    int copy;
    char *buffer = un_pool_take(un_files_pool(files), COPY_BYTES, 1);
    if (!buffer) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_files_open_temporary(files, &copy, err));
    input->forgets = true;
    int64_t size = 0;
    for (size_t got = 1; got; size += (int64_t)got) {
        UN_TRY(un_input_read_some(input, size, buffer, COPY_BYTES, &got, err));
        UN_TRY(un_write_all(copy, UN_TEMPORARY_NAME, buffer, got, err));
    }
    input->descriptor = copy;
    input->size = size;
    return lseek(copy, 0, SEEK_SET) == 0 ? UN_OK : un_system_failure("read", input->name, err);
}

static un_status receive(un_input *input, void *data, size_t bytes, size_t *got, un_error *err) {
    ssize_t count;
    while ((count = read(input->descriptor, data, bytes)) < 0)
        if (errno != EINTR) return un_system_failure("read", input->name, err);
    *got = (size_t)count;
    input->received += count;
    return UN_OK;
}

un_status un_input_read_some(un_input *input, int64_t offset, void *data, size_t bytes, size_t *got,
                             un_error *err) {
    *got = 0;
    if (!un_input_is_live(input)) {
        if (offset >= input->size) return UN_OK;
        bytes = un_min(bytes, (size_t)(input->size - offset));
        return un_read_at(input->descriptor, input->name, offset, data, bytes, got, err);
    }
    if (offset == input->received && input->forgets) return receive(input, data, bytes, got, err);
    while (offset >= input->received) {
        size_t at = (size_t)(input->received % RING_BYTES);
        UN_TRY(receive(input, input->ring + at, un_min(COPY_BYTES, RING_BYTES - at), got, err));
        if (*got == 0) return UN_OK;
    }
    if (input->received - offset > RING_BYTES)
        return UN_FAIL(err, UN_EDATA,
                       "%s: more than %d MiB would have to be held back; leave out --stream",
                       input->name, RING_BYTES >> 20);
    size_t at = (size_t)(offset % RING_BYTES);
    *got = un_min(un_min(bytes, (size_t)(input->received - offset)), RING_BYTES - at);
    memcpy(data, input->ring + at, *got);
    return UN_OK;
}

un_status un_input_read(un_input *input, int64_t offset, void *data, size_t bytes, size_t *got,
                        un_error *err) {
    *got = 0;
    for (size_t count = 1; count && *got < bytes; *got += count)
        UN_TRY(un_input_read_some(input, offset + (int64_t)*got, (char *)data + *got, bytes - *got,
                                  &count, err));
    return UN_OK;
}

un_status un_input_read_exactly(un_input *input, int64_t offset, void *data, size_t bytes,
                                un_error *err) {
    size_t got;
    UN_TRY(un_input_read(input, offset, data, bytes, &got, err));
    if (got == bytes) return UN_OK;
    return UN_FAIL(err, UN_EIO, "%s became shorter while it was read", input->name);
}
