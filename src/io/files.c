#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"

enum { MAX_TEXT_BYTES = 256 << 20 };

/* One thing to close: a descriptor, a source or a sink. */
typedef struct entry {
    struct entry *older;
    un_source *source;
    un_sink *sink;
    int descriptor; /* Or -1. */
    const char *path;
    bool is_input, is_record;
    struct stat identity;
    char *final_path, *name_room; /* NULL unless this is a staged output. */
    char *staged_path;            /* In `name_room`, while the staged file has a name. */
} entry;

struct un_files {
    un_pool pool;
    un_file_options options;
    const un_source *first_source;
    entry *_Atomic newest; /* Read by a signal handler. */
};

un_status un_files_create(un_files **files, un_error *err) {
    *files = un_alloc(1, sizeof **files);
    if (!*files) return UN_OUT_OF_MEMORY(err);
    un_options_defaults(un_file_option_table, &(*files)->options, SIZE_MAX);
    return UN_OK;
}

un_status un_files_set(un_files *files, const char *name, const char *value, un_error *err) {
    return un_file_options_set(&files->options, &files->pool, name, value, err);
}

const un_file_options *un_files_options(const un_files *files) { return &files->options; }
un_pool *un_files_pool(un_files *files) { return &files->pool; }

void un_files_abandon(un_files *files) {
    for (entry *e = files->newest; e; e = e->older)
        if (e->staged_path) unlink(e->staged_path);
}

void un_files_destroy(un_files *files) {
    if (!files) return;
    for (entry *e = files->newest; e; e = e->older) {
        if (e->source) e->source->close(e->source);
        if (e->sink) e->sink->close(e->sink);
    }
    for (entry *e = files->newest; e; e = e->older)
        if (e->descriptor >= 0) close(e->descriptor);
    un_files_abandon(files);
    un_pool_free(&files->pool);
    un_free(files);
}

static entry *add_entry(un_files *files, const char *path) {
    entry *e = un_pool_take(&files->pool, 1, sizeof *e);
    const char *copy = un_pool_copy(&files->pool, path);
    if (!e || !copy) return NULL;
    *e = (entry){.older = files->newest, .descriptor = -1, .path = copy};
    files->newest = e;
    return e;
}

un_status un_files_keep(un_files *files, un_source *source, un_sink *sink, un_error *err) {
    entry *e = add_entry(files, "");
    if (!e) {
        if (source) source->close(source);
        if (sink) sink->close(sink);
        return UN_OUT_OF_MEMORY(err);
    }
    if (!files->first_source) files->first_source = source;
    e->source = source;
    e->sink = sink;
    return UN_OK;
}

const un_source *un_files_first_source(const un_files *files) { return files->first_source; }

static bool is_pipe_name(const char *path) { return strcmp(path, "-") == 0; }

static bool is_same_file(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static const entry *find_input(const un_files *files, const struct stat *identity) {
    for (const entry *e = files->newest; e; e = e->older)
        if (e->is_input && is_same_file(&e->identity, identity)) return e;
    return NULL;
}

un_status un_files_open_input(un_files *files, const char *path, int *descriptor, un_error *err) {
    entry *e = add_entry(files, path);
    if (!e) return UN_OUT_OF_MEMORY(err);
    e->descriptor = is_pipe_name(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (e->descriptor < 0 || fstat(e->descriptor, &e->identity) != 0)
        return un_system_failure("read", path, err);
    if (S_ISDIR(e->identity.st_mode))
        return UN_FAIL(err, UN_EIO, "cannot read %s: it is a folder", path);
    e->is_input = true;
    *descriptor = e->descriptor;
    return UN_OK;
}

un_status un_files_protect(un_files *files, const char *path, un_error *err) {
    entry *e = add_entry(files, path);
    if (!e) return UN_OUT_OF_MEMORY(err);
    e->is_input = stat(path, &e->identity) == 0;
    return UN_OK;
}

un_status un_files_claim_record(un_files *files, const char *path, un_error *err) {
    UN_TRY(un_files_protect(files, path, err));
    entry *claim = files->newest;
    for (const entry *e = claim->older; e && claim->is_input; e = e->older)
        if (e->is_record && is_same_file(&e->identity, &claim->identity))
            return UN_FAIL(err, UN_EINVAL, "two inputs are the same record, %s", path);
    claim->is_record = true;
    return UN_OK;
}

un_status un_files_open_temporary(un_files *files, int *descriptor, un_error *err) {
    entry *e = add_entry(files, "");
    if (!e) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_open_temporary(&e->descriptor, err));
    *descriptor = e->descriptor;
    return UN_OK;
}

/* The absolute name that `path` will have, through any links. */
static un_status resolve(const char *path, char resolved[PATH_MAX], un_error *err) {
    if (realpath(path, resolved)) return UN_OK;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s.", (int)(name - path), path);
    if (errno != ENOENT || !*name || !realpath(folder, resolved))
        return un_system_failure("write", path, err);
    size_t length = strlen(resolved);
    if (snprintf(resolved + length, PATH_MAX - length, "/%s", name) < (int)(PATH_MAX - length))
        return UN_OK;
    errno = ENAMETOOLONG;
    return un_system_failure("write", path, err);
}

/* `resolved` comes back empty for a device or a pipe, which is written directly. */
static un_status vet_output(const un_files *files, const char *path, char resolved[PATH_MAX],
                            struct stat *old, un_error *err) {
    resolved[0] = '\0';
    bool exists = (is_pipe_name(path) ? fstat(STDOUT_FILENO, old) : stat(path, old)) == 0;
    if (!exists) old->st_mode = 0;
    const entry *input = S_ISREG(old->st_mode) ? find_input(files, old) : NULL;
    if (input)
        return UN_FAIL(err, UN_EINVAL, "the output %s would replace the input %s; use another name",
                       path, input->path);
    if (S_ISDIR(old->st_mode)) return UN_FAIL(err, UN_EIO, "cannot write %s: it is a folder", path);
    if (!is_pipe_name(path) && exists && access(path, W_OK) != 0)
        return un_system_failure("write", path, err);
    if (!is_pipe_name(path) && (!exists || S_ISREG(old->st_mode)))
        UN_TRY(resolve(path, resolved, err));
    for (const entry *e = files->newest; e; e = e->older) {
        bool same_pipe = is_pipe_name(path) && is_pipe_name(e->path) && !e->is_input;
        if (same_pipe || (e->final_path && strcmp(e->final_path, resolved) == 0))
            return UN_FAIL(err, UN_EINVAL, "%s is named for two outputs", path);
    }
    return UN_OK;
}

un_status un_files_check_output(un_files *files, const char *path, un_error *err) {
    char resolved[PATH_MAX];
    struct stat old;
    return vet_output(files, path, resolved, &old, err);
}

enum { NAME_BYTES = 64, PERMISSIONS = 0777, NEW_FILE = 0666 };

static int folder_length(const entry *e) {
    return (int)(strrchr(e->final_path, '/') - e->final_path);
}

/* Creates the staged file under a name of its own, or gives that name to the open one. */
static bool take_staged_name(entry *e, mode_t mode) {
    static atomic_uint serial;
    char open_file[NAME_BYTES];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", e->descriptor);
    for (;;) {
        snprintf(e->name_room, (size_t)folder_length(e) + NAME_BYTES, "%.*s/.unnoise-%ld-%u.part",
                 folder_length(e), e->final_path, (long)getpid(), atomic_fetch_add(&serial, 1));
        e->staged_path =
            e->name_room; /* Before the file exists, so that a signal cannot miss it. */
        if (e->descriptor >= 0) {
            if (linkat(AT_FDCWD, open_file, AT_FDCWD, e->staged_path, AT_SYMLINK_FOLLOW) == 0)
                return true;
        } else {
            e->descriptor = open(e->staged_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            if (e->descriptor >= 0) return true;
        }
        e->staged_path = NULL;
        if (errno != EEXIST) return false;
    }
}

/* Where the system allows, the file has no name until it is whole, so that even a kill leaves none.
 */
static un_status stage(un_files *files, entry *e, const char *resolved, mode_t old_mode,
                       un_error *err) {
    e->final_path = un_pool_copy(&files->pool, resolved);
    e->name_room = un_pool_take(&files->pool, strlen(resolved) + NAME_BYTES, 1);
    if (!e->final_path || !e->name_room) return UN_OUT_OF_MEMORY(err);
    mode_t mode = old_mode ? old_mode & PERMISSIONS : NEW_FILE;
#ifdef O_TMPFILE
    memcpy(e->name_room, resolved, (size_t)folder_length(e) + 1);
    if (access("/proc/self/fd", X_OK) == 0)
        e->descriptor = open(e->name_room, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
#endif
    if ((e->descriptor >= 0 || take_staged_name(e, mode)) && old_mode) fchmod(e->descriptor, mode);
    return UN_OK;
}

un_status un_files_open_output(un_files *files, const char *path, int *descriptor, un_error *err) {
    char resolved[PATH_MAX];
    struct stat old;
    UN_TRY(vet_output(files, path, resolved, &old, err));
    entry *e = add_entry(files, path);
    if (!e) return UN_OUT_OF_MEMORY(err);
    if (resolved[0])
        UN_TRY(stage(files, e, resolved, old.st_mode, err));
    else
        e->descriptor = is_pipe_name(path) ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CLOEXEC);
    *descriptor = e->descriptor;
    return e->descriptor < 0 ? un_system_failure("write", path, err) : UN_OK;
}

/* A network disk may report a failed write only now. */
static un_status close_staged(entry *e, un_error *err) {
    int descriptor = e->descriptor;
    if (!e->final_path || descriptor < 0) return UN_OK;
    if (!e->staged_path && !take_staged_name(e, 0)) return un_system_failure("write", e->path, err);
    e->descriptor = -1;
    return close(descriptor) == 0 ? UN_OK : un_system_failure("write", e->path, err);
}

un_status un_files_close_output(un_files *files, un_error *err) {
    return close_staged(files->newest, err);
}

un_status un_files_commit(un_files *files, un_error *err) {
    if (files->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (entry *e = files->newest; e; e = e->older) UN_TRY(close_staged(e, err));
    for (entry *e = files->newest; e; e = e->older) {
        if (e->staged_path && rename(e->staged_path, e->final_path) != 0)
            return un_system_failure("write", e->path, err);
        e->staged_path = NULL;
    }
    return UN_OK;
}

un_status un_files_read_text(un_files *files, const char *path, const char **text, un_error *err) {
    int descriptor;
    UN_TRY(un_files_open_input(files, path, &descriptor, err));
    const struct stat *identity = &files->newest->identity;
    size_t limit = S_ISREG(identity->st_mode) ? (size_t)identity->st_size : MAX_TEXT_BYTES;
    size_t length = 0;
    char *content = limit <= MAX_TEXT_BYTES ? un_pool_take(&files->pool, limit + 2, 1) : NULL;
    if (files->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (ssize_t got = 1; content && got != 0 && length <= limit;) {
        got = read(descriptor, content + length, limit + 1 - length);
        if (got < 0 && errno != EINTR) return un_system_failure("read", path, err);
        if (got > 0) length += (size_t)got;
    }
    if (!content || length > limit)
        return UN_FAIL(err, UN_EDATA, "%s is larger than %d MiB", path, MAX_TEXT_BYTES >> 20);
    if (strlen(content) != length) return UN_FAIL(err, UN_EDATA, "%s is not a text file", path);
    *text = content;
    return UN_OK;
}

un_status un_files_write_text(un_files *files, const char *path, const char *text, un_error *err) {
    int descriptor;
    UN_TRY(un_files_open_output(files, path, &descriptor, err));
    return un_write_all(descriptor, path, text, strlen(text), err);
}
