/* Chooses the format that reads or writes a path. */
#include "base/status.h"
#include "io/audio.h"

un_status un_files_open_source(un_files *files, const char *path, un_source **source,
                               un_error *err) {
    UN_TRY(un_audio_open_source(files, path, source, err));
    return un_files_keep(files, *source, NULL, err);
}

un_status un_files_open_sink(un_files *files, const char *path, un_sink **sink, un_error *err) {
    UN_TRY(un_audio_open_sink(files, path, sink, err));
    return un_files_keep(files, NULL, *sink, err);
}
