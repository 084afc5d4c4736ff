/* Sound files, through libsndfile. */
#ifndef UN_IO_AUDIO_H
#define UN_IO_AUDIO_H

#include "io/files.h"

un_status un_audio_open_source(un_files *files, const char *path, un_source **source,
                               un_error *err);
un_status un_audio_open_sink(un_files *files, const char *path, un_sink **sink, un_error *err);

#endif
