/* Reading sound files through libsndfile, and raw PCM. */
#include <string.h>

#include "base/common.h"
#include "io/audio/audio.h"

enum { BUFFER_BYTES = 1 << 16, ESTIMATE_ERRS_ONE_IN = 10 };

static size_t read_some(un_audio_source *audio, double *const *rows, size_t at, size_t frames) {
    static const un_pcm doubles = {UN_FLOATING, sizeof(double), UN_HOST_IS_BIG_ENDIAN, 0, 0};
    const un_pcm *pcm = audio->is_plain ? &audio->packed.packing.pcm : &doubles;
    void *buffer = audio->packed.buffer;
    size_t channels = audio->packed.file.source.layout.channels;
    sf_count_t frame_bytes = (sf_count_t)(channels * pcm->bytes);
    sf_count_t count = (sf_count_t)un_min(frames, BUFFER_BYTES / (size_t)frame_bytes);
    count = audio->is_plain ? sf_read_raw(audio->library, buffer, count * frame_bytes) / frame_bytes
                            : sf_readf_double(audio->library, buffer, count);
    if (count <= 0) return 0;
    un_pcm_decode(pcm, buffer, (size_t)count, channels, rows, at);
    return (size_t)count;
}

static un_status open_library(un_audio_source *audio, SF_INFO *info, un_error *err) {
    if (audio->library) sf_close(audio->library);
    *info = (SF_INFO){0};
    audio->library = un_audio_open_view(&audio->view, info);
    audio->library_at = 0;
    UN_TRY(un_audio_check_view(&audio->view, err));
    if (audio->library) return UN_OK;
    return UN_BAD_FILE(&audio->packed.file, err,
                       "it is damaged or unfinished; save it again, or give --raw (%s)",
                       sf_strerror(NULL));
}

/* libsndfile mends a length that runs past the end of the file, and tells only its log. */
static void note_early_end(un_audio_source *audio) {
    static const char *const chunks[] = {"\ndata : ", " SSND : ", "Data Size   : ", "riff : "};
    static const char *const signs[] = {"truncated", "does not match value from 'ds64'"};
    char *log = audio->packed.buffer;
    sf_command(audio->library, SFC_GET_LOG_INFO, log, BUFFER_BYTES);
    bool early = false;
    for (size_t i = 0; i < UN_COUNT(signs); i++) early |= strstr(log, signs[i]) != NULL;
    for (size_t i = 0; i < UN_COUNT(chunks); i++) {
        const char *line = strstr(log, chunks[i]), *remark = line ? strpbrk(line + 1, "(\n") : NULL;
        early |= remark && strncmp(remark, "(should be", strlen("(should be")) == 0;
    }
    if (early) un_note(&audio->packed.file.notes, UN_STOPS_EARLY);
}

static un_status check_end(un_audio_source *audio, un_error *err) {
    un_file_source *file = &audio->packed.file;
    int64_t promised = audio->stated_frames;
    UN_TRY(un_audio_check_view(&audio->view, err));
    if (sf_error(audio->library) && file->position < promised) /* Past that, it may be a tag. */
        return UN_BAD_FILE(file, err, "it is damaged after frame %lld; copy or save it again (%s)",
                           (long long)file->position, sf_strerror(audio->library));
    bool is_estimate = (audio->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG;
    int64_t least = promised - (is_estimate ? promised / ESTIMATE_ERRS_ONE_IN : 0);
    if (promised < SF_COUNT_MAX && file->position < least)
        un_source_note_early_end(file, file->position, promised, "frames");
    else
        note_early_end(audio);
    un_source_note_length(file, file->position);
    return UN_OK;
}

static un_status read_audio(un_source *source, double *const *rows, size_t frames, size_t *got,
                            un_error *err) {
    un_audio_source *audio = (un_audio_source *)source;
    un_file_source *file = &audio->packed.file;
    /* Opening it anew gives the same samples again, which seeking does not in every encoding. */
    if (audio->library_at != file->position) UN_TRY(open_library(audio, &(SF_INFO){0}, err));
    frames = un_source_frames_left(file, frames);
    size_t count = 1;
    for (*got = 0; *got < frames && count && !sf_error(audio->library); *got += count)
        count = read_some(audio, rows, *got, frames - *got);
    audio->library_at = file->position += (int64_t)*got;
    return *got < frames || (*got && file->position == source->layout.frames)
               ? check_end(audio, err)
               : UN_OK;
}

static void release_audio(un_file_source *file) {
    un_audio_source *audio = (un_audio_source *)file;
    if (audio->library) sf_close(audio->library);
}

static const char *format_name(un_pool *pool, int format) {
    SF_FORMAT_INFO about = {.format = format & SF_FORMAT_TYPEMASK, .name = "sound"};
    if (about.format == SF_FORMAT_WAVEX) about.format = SF_FORMAT_WAV;
    sf_command(NULL, SFC_GET_FORMAT_INFO, &about, sizeof about);
    return un_label(pool, (un_span){about.name, about.name + strcspn(about.name, "(")});
}

/* No encoding packs more frames than this into a byte, so a greater length is not to be trusted. */
static bool is_credible(const un_input *input, sf_count_t frames) {
    enum { MOST_FRAMES_PER_BYTE = 64 };
    return frames >= 0 && frames / MOST_FRAMES_PER_BYTE <= input->size;
}

/* FLAC's decoder calls a frame that the end of the file cuts off an error, as it does a damaged
 * one. If it expects one more byte, it stops there quietly, and each error that is left is damage.
 */
static un_status prepare_to_find_damage(un_audio_source *audio, SF_INFO *info, un_error *err) {
    int container = info->format & SF_FORMAT_TYPEMASK;
    if (container == SF_FORMAT_OGG) return un_ogg_check(&audio->packed.file, err);
    if (container != SF_FORMAT_FLAC) return UN_OK;
    audio->view.size++;
    return open_library(audio, info, err);
}

un_status un_audio_open(un_files *files, un_input *input, un_source **source, un_error *err) {
    UN_TRY(un_input_settle(input, files, err));
    un_audio_source *audio = un_source_create(files, input, UN_AUDIO, sizeof *audio);
    if (!audio) return UN_OUT_OF_MEMORY(err);
    un_file_source *file = &audio->packed.file;
    file->release = release_audio;
    SF_INFO info;
    audio->view = (un_audio_view){.input = input, .size = input->size};
    UN_TRY(open_library(audio, &info, err));
    UN_TRY(prepare_to_find_damage(audio, &info, err));
    UN_TRY(un_source_set_channels(file, info.channels, err));
    audio->format = info.format;
    audio->stated_frames = info.frames;
    audio->is_plain = un_audio_is_plain(audio->library, info.format, &audio->packed.packing.pcm);
    un_packed_describe(file, &audio->packed.packing.pcm);
    un_layout *layout = &file->source.layout;
    layout->rate = info.samplerate;
    layout->frames = is_credible(input, info.frames) ? info.frames : -1;
    layout->is_audio = true;
    layout->format = format_name(file->pool, info.format);
    audio->packed.buffer = un_pool_take(file->pool, BUFFER_BYTES, 1);
    if (file->pool->failed) return UN_OUT_OF_MEMORY(err);
    note_early_end(audio);
    file->source.read = read_audio;
    *source = &file->source;
    return UN_OK;
}

un_status un_raw_open(un_files *files, un_input *input, un_source **source, un_error *err) {
    const un_file_options *options = un_files_options(files);
    if (!options->raw)
        return UN_FAIL(err, UN_EINVAL,
                       "%s has no header; describe it, as in --raw s16le --raw-channels 2 "
                       "--rate 48000",
                       input->name);
    un_packed_source *raw = un_source_create(files, input, UN_RAW, sizeof *raw);
    if (!raw) return UN_OUT_OF_MEMORY(err);
    *source = &raw->file.source;
    (*source)->layout.is_audio = true;
    (*source)->layout.format = "raw PCM";
    un_packing packing = {.pcm = un_pcm_named(un_file_choice("raw", options->raw)),
                          .channels = options->raw_channels,
                          .frames = -1};
    return un_packed_start(raw, &packing, err);
}
