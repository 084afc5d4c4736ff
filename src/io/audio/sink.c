/* Writing sound. libsndfile's own conversion to integers wraps or rounds down, so it is given
 * integers, or the very bytes. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "io/audio/audio.h"

enum { BUFFER_SAMPLES = 1 << 14 };

typedef struct {
    un_file_sink file;
    SNDFILE *library; /* NULL for raw PCM and for WAV on a pipe. */
    un_audio_view view;
    un_pcm pcm;
    bool is_plain;
    un_pcm_losses losses;
    int32_t codes[BUFFER_SAMPLES];
    union {
        int32_t integers[BUFFER_SAMPLES];
        double reals[BUFFER_SAMPLES];
    } frames;
} audio_sink;

/* What --encoding asks for, or else the input's. Physical units need floats. */
static un_pcm wanted_samples(const un_file_sink *file) {
    const un_layout *layout = &file->layout;
    uint32_t encoding = un_files_options(file->files)->encoding, bytes = (layout->bits + 7) / 8;
    if (encoding) return un_pcm_named(un_file_choice("encoding", encoding));
    bool is_physical = !layout->is_audio && file->like;
    if (layout->is_float || is_physical || bytes < 1 || bytes > 4)
        return un_pcm_named(layout->is_float && bytes <= 4 ? "f32" : "f64");
    return un_pcm_for_sound(bytes == 1 ? UN_UNSIGNED : UN_SIGNED, bytes);
}

/* The sound file that was read, if the output's samples are to be stored as its are. */
static const un_packed_source *stored_alike(const un_file_sink *file, un_family family) {
    const un_packed_source *like = un_sink_like(file, family);
    if (!like || un_files_options(file->files)->encoding) return NULL;
    const un_layout *old = &like->file.source.layout;
    return old->bits == file->layout.bits && old->is_float == file->layout.is_float ? like : NULL;
}

static int container_of(const char *format) {
    static const struct {
        const char *name;
        int code;
    } containers[] = {{"rf64", SF_FORMAT_RF64},
                      {"w64", SF_FORMAT_W64},
                      {"aiff", SF_FORMAT_AIFF},
                      {"caf", SF_FORMAT_CAF},
                      {"au", SF_FORMAT_AU},
                      {"flac", SF_FORMAT_FLAC},
                      {"ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
                      {"opus", SF_FORMAT_OGG | SF_FORMAT_OPUS},
                      {"mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III}};
    for (size_t i = 0; i < UN_COUNT(containers); i++)
        if (strcmp(containers[i].name, format) == 0) return containers[i].code;
    return SF_FORMAT_WAV;
}

/* The first that the container takes of: the input's encoding, the wanted one, and 24 bits. */
static int choose_encoding(audio_sink *audio, SF_INFO info) {
    static const int integers[] = {SF_FORMAT_PCM_S8, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24,
                                   SF_FORMAT_PCM_32};
    const un_audio_source *like = (const un_audio_source *)stored_alike(&audio->file, UN_AUDIO);
    int container = info.format, old = like ? like->format & SF_FORMAT_SUBMASK : 0;
    bool is_lossless = old == SF_FORMAT_ULAW || old == SF_FORMAT_ALAW ||
                       (old >= SF_FORMAT_ALAC_16 && old <= SF_FORMAT_ALAC_32);
    uint32_t bytes = audio->pcm.bytes;
    int wanted = audio->pcm.kind != UN_FLOATING ? integers[bytes - 1]
                 : bytes == sizeof(float)       ? SF_FORMAT_FLOAT
                                                : SF_FORMAT_DOUBLE;
    const int choices[] = {is_lossless ? old : wanted, wanted, bytes == 1 ? SF_FORMAT_PCM_U8 : 0};
    for (size_t i = 0; i < UN_COUNT(choices); i++) {
        info.format = container | choices[i];
        if (choices[i] && sf_format_check(&info)) return choices[i];
    }
    un_note(&audio->file.notes, "Its samples are rounded to 24 bits, the most that it holds.");
    return SF_FORMAT_PCM_24;
}

static bool may_outgrow_4_gib(const audio_sink *audio) {
    const double most_bytes = 0x1p32 - 0x1p20; /* Leaves room for the header. */
    const un_layout *layout = &audio->file.layout;
    return layout->frames < 0 ||
           (double)layout->frames * layout->channels * audio->pcm.bytes > most_bytes;
}

static un_status open_library(audio_sink *audio, int rate, un_error *err) {
    un_file_sink *file = &audio->file;
    const un_audio_source *like = un_sink_like(file, UN_AUDIO);
    int container = container_of(file->format), channels = (int)file->layout.channels;
    bool may_grow = container == SF_FORMAT_WAV && may_outgrow_4_gib(audio);
    if (container == SF_FORMAT_AIFF && file->layout.frames >= 0 && may_outgrow_4_gib(audio))
        return UN_FAIL(err, UN_EINVAL, "%s would pass the 4 GiB of AIFF; write .wav", file->path);
    if (container == SF_FORMAT_WAV && like &&
        (like->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_WAVEX)
        container = SF_FORMAT_WAVEX;
    SF_INFO info = {
        .samplerate = rate, .channels = channels, .format = may_grow ? SF_FORMAT_RF64 : container};
    bool is_lossy = info.format & SF_FORMAT_SUBMASK;
    if (!is_lossy) info.format |= choose_encoding(audio, info);
    UN_TRY(un_output_make_seekable(&file->output, file->files, err));
    int format = info.format;
    audio->view = (un_audio_view){.output = &file->output};
    audio->library = un_audio_open_view(&audio->view, &info);
    UN_TRY(un_audio_check_view(&audio->view, err));
    if (!audio->library)
        return UN_FAIL(err, UN_EIO, "cannot write %s with %d channel%s at %d Hz; try .wav (%s)",
                       file->sink.name, channels, un_plural(channels), rate, sf_strerror(NULL));
    sf_command(audio->library, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE); /* It holds the time. */
    if (may_grow) sf_command(audio->library, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    if (like && like->library)
        un_audio_copy_metadata(like->library, audio->library,
                               un_sink_mirrors_like(file) ? channels : 0);
    audio->is_plain = un_audio_is_plain(audio->library, format, &audio->pcm);
    if (is_lossy) audio->pcm = un_pcm_named("s24");
    /* FLAC's header is otherwise written only with the first sample, if there is one. RF64's
     * would grow on closing, after its size was taken. */
    if (container == SF_FORMAT_FLAC || may_grow)
        sf_command(audio->library, SFC_UPDATE_HEADER_NOW, NULL, 0);
    return UN_OK;
}

static un_status begin_audio(un_file_sink *file, un_error *err) {
    audio_sink *audio = (audio_sink *)file;
    const un_layout *layout = &file->layout;
    int rate = (int)un_clamp(rint(layout->rate), 1, INT32_MAX);
    if (fabs(rate - layout->rate) > 1e-9 * rate)
        un_note(&file->notes, "Sound files have whole rates, so it states %d Hz for %.10g Hz.",
                rate, layout->rate);
    audio->pcm = wanted_samples(file);
    if (file->output.seekable || container_of(file->format) != SF_FORMAT_WAV)
        return open_library(audio, rate, err);
    un_wav_put_header(&file->output, &audio->pcm, layout->channels, (uint32_t)rate, layout->frames);
    return UN_OK;
}

static un_status begin_raw(un_file_sink *file, un_error *err) {
    static const char kinds[] = {[UN_SIGNED] = 's', [UN_UNSIGNED] = 'u', [UN_FLOATING] = 'f'};
    (void)err;
    const un_packed_source *like = stored_alike(file, UN_RAW);
    un_pcm *pcm = &((audio_sink *)file)->pcm;
    *pcm = like ? like->packing.pcm : wanted_samples(file);
    un_note(&file->notes, "It holds %u channel%s of %c%u%s.", file->layout.channels,
            un_plural(file->layout.channels), kinds[pcm->kind], 8 * pcm->bytes,
            pcm->bytes == 1   ? ""
            : pcm->big_endian ? "be"
                              : "le");
    return UN_OK;
}

static bool write_integers(audio_sink *audio, const double *const *rows, size_t at, size_t count) {
    size_t channels = audio->file.layout.channels;
    uint32_t bits = 8 * audio->pcm.bytes;
    for (size_t c = 0; c < channels; c++) {
        un_pcm_quantise(rows[c] + at, count, audio->pcm.step, 0, bits, audio->codes,
                        &audio->losses);
        for (size_t n = 0; n < count; n++) {
            int32_t code = (int32_t)((uint32_t)audio->codes[n] << (32 - bits));
            /* Its mu-law and A-law encoders negate the value, which overflows for the lowest. */
            audio->frames.integers[n * channels + c] = code + (code == INT32_MIN && bits < 32);
        }
    }
    return sf_writef_int(audio->library, audio->frames.integers, (sf_count_t)count) ==
           (sf_count_t)count;
}

static bool write_block(audio_sink *audio, const double *const *rows, size_t at, size_t count) {
    static const un_pcm doubles = {UN_FLOATING, sizeof(double), UN_HOST_IS_BIG_ENDIAN, 0, 0};
    if (!audio->is_plain && audio->pcm.kind != UN_FLOATING)
        return write_integers(audio, rows, at, count);
    const un_pcm *pcm = audio->is_plain ? &audio->pcm : &doubles;
    size_t channels = audio->file.layout.channels;
    sf_count_t frames = (sf_count_t)count, bytes = (sf_count_t)(count * channels * pcm->bytes);
    un_pcm_encode(pcm, rows, at, count, channels, &audio->frames, &audio->losses);
    return audio->is_plain
               ? sf_write_raw(audio->library, &audio->frames, bytes) == bytes
               : sf_writef_double(audio->library, audio->frames.reals, frames) == frames;
}

static un_status write_audio(un_file_sink *file, const double *const *rows, size_t frames,
                             un_error *err) {
    audio_sink *audio = (audio_sink *)file;
    if (!audio->library) un_packed_write(file, &audio->pcm, rows, frames, &audio->losses);
    for (size_t done = 0, count; audio->library && done < frames; done += count) {
        count = un_min(frames - done, BUFFER_SAMPLES / file->layout.channels);
        bool written = write_block(audio, rows, done, count);
        UN_TRY(un_audio_check_view(&audio->view, err));
        if (!written)
            return UN_FAIL(err, UN_EIO, "cannot write %s: %s", file->sink.name,
                           sf_strerror(audio->library));
    }
    if (audio->losses.clamped && file->like && !file->like->source.layout.is_audio)
        return UN_FAIL(err, UN_EINVAL,
                       "%s holds only -1 to 1, and the values of %s go beyond; write .wav without "
                       "--encoding, or .npy",
                       file->sink.name, file->like->source.name);
    return UN_OK;
}

static un_status finish_audio(un_file_sink *file, un_error *err) {
    audio_sink *audio = (audio_sink *)file;
    int failure = audio->library ? sf_close(audio->library) : 0;
    audio->library = NULL;
    un_pcm_note_losses(&file->notes, &audio->losses);
    UN_TRY(un_audio_check_view(&audio->view, err));
    if (!failure) return UN_OK;
    return UN_FAIL(err, UN_EIO, "cannot write %s: %s", file->sink.name, sf_error_number(failure));
}

static void release_audio(un_file_sink *file) {
    if (((audio_sink *)file)->library) sf_close(((audio_sink *)file)->library);
}

const un_writer un_audio_writer = {.family = UN_AUDIO,
                                   .size = sizeof(audio_sink),
                                   .keeps_rate = true,
                                   .begin = begin_audio,
                                   .write = write_audio,
                                   .finish = finish_audio,
                                   .release = release_audio};

const un_writer un_raw_writer = {.family = UN_RAW,
                                 .size = sizeof(audio_sink),
                                 .begin = begin_raw,
                                 .write = write_audio,
                                 .finish = finish_audio};
