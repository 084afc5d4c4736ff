/* Sound: files through libsndfile, raw PCM, and the streams that libsndfile cannot pipe. */
#ifndef UN_IO_AUDIO_H
#define UN_IO_AUDIO_H

#include <sndfile.h>

#include "io/packed.h"

/* A file as libsndfile is shown it. Its encoders pass over a failed write, so failures are kept. */
typedef struct {
    un_input *input;
    const un_output *output; /* In place of the input. */
    int64_t size, at;
    un_status status; /* Of the first read or write that failed. */
    un_error failure;
} un_audio_view;

typedef struct {
    un_packed_source packed; /* Its packing is used only where `library` is NULL. */
    SNDFILE *library;
    int format;            /* libsndfile's code for the container and the encoding, or 0. */
    bool is_plain;         /* The stored samples are decoded here, which is faster. */
    int64_t library_at;    /* The frame that it would read next. */
    int64_t stated_frames; /* Credible or not; SF_COUNT_MAX if the file does not say. */
    un_audio_view view;
} un_audio_source;

un_status un_audio_open(un_files *files, un_input *input, un_source **source, un_error *err);
/* WAV, AU and CAF from a live pipe, or with no true length in the header. For any other input it
 * leaves *source as it is. */
un_status un_audio_open_stream(un_files *files, un_input *input, un_source **source, un_error *err);
un_status un_raw_open(un_files *files, un_input *input, un_source **source, un_error *err);

#define UN_STOPS_EARLY "It stops early, and was read as far as it goes."
/* Fails if a whole page is damaged, and notes if the last is missing. */
un_status un_ogg_check(un_file_source *file, un_error *err);

static inline uint32_t un_little_endian(const uint8_t *at, int bytes) {
    uint32_t value = 0;
    while (bytes--) value = value << 8 | at[bytes];
    return value;
}

/* Opens the view from its start, as sf_open does. */
SNDFILE *un_audio_open_view(un_audio_view *view, SF_INFO *info);
un_status un_audio_check_view(const un_audio_view *view, un_error *err);
/* Whether a file of libsndfile's `format` holds nothing but samples of type *pcm. */
bool un_audio_is_plain(SNDFILE *library, int format, un_pcm *pcm);
/* Tags, broadcast details, cue points and loops, as far as the output's format has them. */
void un_audio_copy_metadata(SNDFILE *from, SNDFILE *to, int channels_if_same);

/* A length of -1 is unknown. */
void un_wav_put_header(un_output *output, const un_pcm *pcm, uint32_t channels, uint32_t rate,
                       int64_t frames);

extern const un_writer un_audio_writer, un_raw_writer;

#endif
