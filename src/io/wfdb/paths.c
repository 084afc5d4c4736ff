/* Finding the files of a record. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "io/wfdb/wfdb.h"

un_span un_wfdb_name(const char *path) {
    const char *slash = strrchr(path, '/'), *extension = un_extension(path);
    return (un_span){slash ? slash + 1 : path, *extension ? extension - 1 : strchr(path, '\0')};
}

void un_wfdb_beside(char beside[PATH_MAX], const char *path, un_span name, const char *suffix) {
    if (snprintf(beside, PATH_MAX, "%.*s%.*s%s", (int)(un_wfdb_name(path).start - path), path,
                 (int)un_span_length(name), name.start, suffix) >= PATH_MAX)
        beside[0] = '\0';
}

un_status un_wfdb_open_file(un_input *input, const char *path, const char *header_path,
                            un_error *err) {
    struct stat about;
    *input = (un_input){.name = path, .descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
    if (input->descriptor >= 0 && fstat(input->descriptor, &about) == 0 && S_ISREG(about.st_mode)) {
        input->size = about.st_size;
        return UN_OK;
    }
    const char *reason = input->descriptor < 0 ? strerror(errno) : "it is not a file";
    if (input->descriptor >= 0) close(input->descriptor);
    input->descriptor = -1;
    if (path == header_path) return UN_FAIL(err, UN_EIO, "cannot read %s: %s", path, reason);
    return UN_FAIL(err, UN_EIO, "%s needs %s, which cannot be read (%s); put it beside the header",
                   header_path, path, reason);
}

/* Annotation files have any suffix. They are known by a chain of 16-bit words, some with bytes
 * attached, that ends in a zero word exactly at the end of the file. */
static bool holds_annotations(const char *path) {
    enum { SKIP = 59, AUX = 63, CODE_SHIFT = 10, LENGTH_MASK = (1 << CODE_SHIFT) - 1 };
    un_input input;
    if (un_wfdb_open_file(&input, path, path, NULL) != UN_OK) return false;
    uint8_t block[1 << 14];
    int64_t at = 0, start = 0;
    bool ended = false;
    for (size_t got = 0; !ended && at + 2 <= input.size && input.size % 2 == 0;) {
        if (at + 2 > start + (int64_t)got &&
            (un_input_read(&input, start = at, block, sizeof block, &got, NULL) || got < 2))
            break;
        int word = block[at - start] | block[at - start + 1] << 8, code = word >> CODE_SHIFT;
        at += 2 + (code == SKIP ? 4 : code == AUX ? ((word & LENGTH_MASK) + 1) / 2 * 2 : 0);
        ended = word == 0;
    }
    close(input.descriptor);
    return ended && at == input.size;
}

static bool is_signal_file(const un_wfdb_header *header, const char *name) {
    for (size_t s = 0; header->signal && s < header->signals; s++)
        if (strcmp(header->signal[s].file, name) == 0) return true;
    return false;
}

static DIR *open_folder(const un_wfdb_header *header) {
    char path[PATH_MAX];
    un_wfdb_beside(path, header->path, un_span_of("."), "");
    return opendir(path);
}

static bool next_annotations(DIR *folder, const un_wfdb_header *header, char path[PATH_MAX]) {
    un_span record = un_wfdb_name(header->path);
    size_t length = un_span_length(record);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (strncmp(name, record.start, length) != 0 || name + length + 1 != un_extension(name) ||
            un_is_one_of(un_span_of(un_extension(name)), "hea|dat|wav|raw|npy|edf|bdf|") ||
            is_signal_file(header, name))
            continue;
        un_wfdb_beside(path, header->path, un_span_of(name), "");
        if (holds_annotations(path)) return true;
    }
    return false;
}

static un_status list_annotations(un_wfdb_source *wfdb, un_files *files, DIR *folder,
                                  un_error *err) {
    char path[PATH_MAX];
    while (wfdb->annotations < UN_WFDB_MOST_ANNOTATORS &&
           next_annotations(folder, &wfdb->header, path)) {
        UN_TRY(un_files_protect(files, path, err));
        wfdb->annotation[wfdb->annotations++] = un_pool_copy(wfdb->file.pool, path);
        wfdb->file.extras = "annotations";
    }
    return wfdb->file.pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

un_status un_wfdb_find_annotations(un_wfdb_source *wfdb, un_files *files, un_error *err) {
    DIR *folder = open_folder(&wfdb->header);
    if (!folder) return UN_OK;
    un_status status = list_annotations(wfdb, files, folder, err);
    closedir(folder);
    return status;
}

static bool has_annotator(const un_wfdb_source *wfdb, const char *suffix) {
    for (size_t i = 0; wfdb && i < wfdb->annotations; i++)
        if (strcmp(un_extension(wfdb->annotation[i]), suffix) == 0) return true;
    return false;
}

void un_wfdb_note_older_annotations(un_file_sink *file, const un_wfdb_source *copied) {
    const un_wfdb_header header = {.path = file->path};
    DIR *folder = open_folder(&header);
    if (!folder) return;
    for (char path[PATH_MAX]; next_annotations(folder, &header, path);)
        if (!has_annotator(copied, un_extension(path)))
            un_note(&file->notes, "The older %s was left in place, and may belong to other data.",
                    un_wfdb_name(path).start);
    closedir(folder);
}
