/* libsndfile's own conversion to integers wraps or rounds down, so integers are made here. */
#include "io/audio.h"

#include <math.h>
#include <sndfile.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"

enum { BUFFER_SAMPLES = 1 << 14 };

typedef struct {
    un_source source;
    SNDFILE *file;
    double buffer[BUFFER_SAMPLES];
    un_channel channel[UN_MAX_CHANNELS];
} audio_source;

static un_status read_audio(un_source *source, double *const *rows, size_t frames, size_t *got,
                            un_error *err) {
    audio_source *audio = (audio_source *)source;
    size_t channels = source->layout.channels, count = 1;
    for (*got = 0; *got < frames && count; *got += count) {
        size_t wanted = un_min(frames - *got, BUFFER_SAMPLES / channels);
        count = (size_t)sf_readf_double(audio->file, audio->buffer, (sf_count_t)wanted);
        if (sf_error(audio->file))
            return UN_FAIL(err, UN_EDATA, "%s: %s", source->name, sf_strerror(audio->file));
        for (size_t c = 0; c < channels; c++)
            for (size_t n = 0; n < count; n++) rows[c][*got + n] = audio->buffer[n * channels + c];
    }
    return UN_OK;
}

static un_status rewind_audio(un_source *source, un_error *err) {
    if (sf_seek(((audio_source *)source)->file, 0, SEEK_SET) == 0) return UN_OK;
    return UN_FAIL(err, UN_EIO, "cannot go back to the start of %s", source->name);
}

static void close_source(un_source *source) {
    sf_close(((audio_source *)source)->file);
    un_free(source);
}

un_status un_audio_open_source(un_files *files, const char *path, un_source **source,
                               un_error *err) {
    int descriptor;
    UN_TRY(un_files_open_input(files, path, &descriptor, err));
    SF_INFO info = {0};
    SNDFILE *file = sf_open_fd(descriptor, SFM_READ, &info, SF_FALSE);
    if (!file) return UN_FAIL(err, UN_EDATA, "%s: %s", path, sf_strerror(NULL));
    audio_source *audio = un_alloc(1, sizeof *audio);
    if (!audio) {
        sf_close(file);
        return UN_OUT_OF_MEMORY(err);
    }
    int encoding = info.format & SF_FORMAT_SUBMASK;
    bool is_float = encoding == SF_FORMAT_FLOAT || encoding == SF_FORMAT_DOUBLE;
    uint32_t bits = encoding == SF_FORMAT_DOUBLE               ? 64
                    : is_float || encoding == SF_FORMAT_PCM_32 ? 32
                    : encoding == SF_FORMAT_PCM_24             ? 24
                                                               : 16;
    for (int c = 0; c < info.channels; c++) audio->channel[c].per_frame = 1;
    audio->file = file;
    audio->source = (un_source){.name = path,
                                .layout = {.rate = info.samplerate,
                                           .frames = info.seekable ? info.frames : -1,
                                           .channels = (uint32_t)info.channels,
                                           .channel = audio->channel,
                                           .bits = bits,
                                           .is_float = is_float,
                                           .is_audio = true},
                                .read = read_audio,
                                .rewind = info.seekable ? rewind_audio : NULL,
                                .close = close_source};
    *source = &audio->source;
    return UN_OK;
}

typedef struct {
    un_sink sink;
    SNDFILE *file;
    int descriptor;
    un_layout layout;
    long long clamped;
    char notice[96];
    double reals[BUFFER_SAMPLES];
    int integers[BUFFER_SAMPLES];
} audio_sink;

static un_status begin_audio(un_sink *sink, const un_layout *layout, un_source *like,
                             un_error *err) {
    (void)like;
    audio_sink *audio = (audio_sink *)sink;
    int encoding = layout->is_float     ? (layout->bits > 32 ? SF_FORMAT_DOUBLE : SF_FORMAT_FLOAT)
                   : layout->bits == 32 ? SF_FORMAT_PCM_32
                   : layout->bits == 24 ? SF_FORMAT_PCM_24
                                        : SF_FORMAT_PCM_16;
    SF_INFO info = {.samplerate = (int)lround(layout->rate),
                    .channels = (int)layout->channels,
                    .format = SF_FORMAT_WAV | encoding};
    audio->layout = *layout;
    audio->file = sf_open_fd(audio->descriptor, SFM_WRITE, &info, SF_FALSE);
    if (!audio->file) return UN_FAIL(err, UN_EIO, "%s: %s", sink->name, sf_strerror(NULL));
    sf_command(audio->file, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); /* It holds the time. */
    return UN_OK;
}

static un_status write_audio(un_sink *sink, const double *const *rows, size_t frames,
                             un_error *err) {
    audio_sink *audio = (audio_sink *)sink;
    size_t channels = audio->layout.channels;
    double full = ldexp(1, (int)audio->layout.bits - 1);
    for (size_t done = 0, count; done < frames; done += count) {
        count = un_min(frames - done, BUFFER_SAMPLES / channels);
        for (size_t c = 0; c < channels; c++)
            for (size_t n = 0; n < count; n++) audio->reals[n * channels + c] = rows[c][done + n];
        for (size_t i = 0; !audio->layout.is_float && i < count * channels; i++) {
            double step = rint(audio->reals[i] * full), kept = un_clamp(step, -full, full - 1);
            audio->clamped += kept != step;
            audio->integers[i] = (int)(kept * (0x1p31 / full));
        }
        sf_count_t written = audio->layout.is_float
                                 ? sf_writef_double(audio->file, audio->reals, (sf_count_t)count)
                                 : sf_writef_int(audio->file, audio->integers, (sf_count_t)count);
        if (written != (sf_count_t)count)
            return UN_FAIL(err, UN_EIO, "%s: %s", sink->name, sf_strerror(audio->file));
    }
    return UN_OK;
}

static un_status finish_audio(un_sink *sink, un_error *err) {
    audio_sink *audio = (audio_sink *)sink;
    int failure = sf_close(audio->file);
    audio->file = NULL;
    if (audio->clamped)
        snprintf(audio->notice, sizeof audio->notice, "%lld samples were clamped to full scale.",
                 audio->clamped);
    return failure ? UN_FAIL(err, UN_EIO, "%s: %s", sink->name, sf_error_number(failure)) : UN_OK;
}

static void close_sink(un_sink *sink) {
    if (((audio_sink *)sink)->file) sf_close(((audio_sink *)sink)->file);
    un_free(sink);
}

un_status un_audio_open_sink(un_files *files, const char *path, un_sink **sink, un_error *err) {
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".wav") != 0)
        return UN_FAIL(err, UN_EINVAL, "%s: name the output .wav", path);
    int descriptor;
    UN_TRY(un_files_open_output(files, path, &descriptor, err));
    audio_sink *audio = un_alloc(1, sizeof *audio);
    if (!audio) return UN_OUT_OF_MEMORY(err);
    audio->descriptor = descriptor;
    audio->sink = (un_sink){.name = path,
                            .is_audio = true,
                            .begin = begin_audio,
                            .write = write_audio,
                            .finish = finish_audio,
                            .close = close_sink,
                            .notice = audio->notice};
    *sink = &audio->sink;
    return UN_OK;
}
