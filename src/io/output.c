#include "io/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/common.h"
#include "base/descriptor.h"

un_status un_output_open(un_output *output, un_files *files, const char *path, un_error *err) {
    un_pool *pool = un_files_pool(files);
    output->name = un_pool_copy(pool, strcmp(path, "-") ? path : "standard output");
    if (!output->buffer) output->buffer = un_pool_take(pool, UN_OUTPUT_BUFFER, 1);
    if (!output->name || !output->buffer) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_files_open_output(files, path, &output->descriptor, err));
    int descriptor = output->destination = output->descriptor;
    struct stat about;
    output->seekable = fstat(descriptor, &about) == 0 && S_ISREG(about.st_mode) &&
                       about.st_size == 0 && !(fcntl(descriptor, F_GETFL) & O_APPEND);
    return UN_OK;
}

un_status un_output_make_seekable(un_output *output, un_files *files, un_error *err) {
    if (output->seekable) return UN_OK;
    output->seekable = true;
    return un_files_open_temporary(files, &output->descriptor, err);
}

static void drain(un_output *output) {
    if (output->status == UN_OK)
        output->status = un_write_all(output->descriptor, output->name, output->buffer,
                                      output->used, &output->failure);
    output->used = 0;
}

char *un_output_room(un_output *output, size_t bytes) {
    if (output->used + bytes > UN_OUTPUT_BUFFER) drain(output);
    return output->buffer + output->used;
}

void un_output_put(un_output *output, const void *data, size_t bytes) {
    for (size_t done = 0, count; done < bytes; done += count) {
        count = un_min(bytes - done, UN_OUTPUT_BUFFER);
        memcpy(un_output_room(output, count), (const char *)data + done, count);
        output->used += count;
    }
}

void un_output_text(un_output *output, const char *text) {
    un_output_put(output, text, strlen(text));
}

un_status un_output_copy(un_output *output, un_input *input, int64_t start, int64_t end,
                         un_error *err) {
    for (size_t got = 1; got && start < end; start += (int64_t)got) {
        size_t wanted = end - start < UN_OUTPUT_BUFFER ? (size_t)(end - start) : UN_OUTPUT_BUFFER;
        UN_TRY(un_input_read_some(input, start, un_output_room(output, wanted), wanted, &got, err));
        output->used += got;
    }
    return UN_OK;
}

un_status un_output_flush(un_output *output, un_error *err) {
    drain(output);
    if (output->status != UN_OK && err) *err = output->failure;
    return output->status;
}

un_status un_output_patch(un_output *output, const void *data, size_t bytes, un_error *err) {
    UN_TRY(un_output_flush(output, err));
    if (pwrite(output->descriptor, data, bytes, 0) == (ssize_t)bytes) return UN_OK;
    return un_system_failure("write", output->name, err);
}

un_status un_output_finish(un_output *output, un_error *err) {
    UN_TRY(un_output_flush(output, err));
    if (output->descriptor == output->destination) return UN_OK;
    un_input held = {
        .name = UN_TEMPORARY_NAME, .descriptor = output->descriptor, .size = INT64_MAX};
    output->descriptor = output->destination;
    UN_TRY(un_output_copy(output, &held, 0, INT64_MAX, err));
    return un_output_flush(output, err);
}
