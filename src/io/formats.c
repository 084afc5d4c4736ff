/* Chooses the format that reads or writes a path. */
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/common.h"
#include "io/audio/audio.h"
#include "io/edf/edf.h"
#include "io/npy.h"
#include "io/table/table.h"
#include "io/wfdb/wfdb.h"

typedef un_status opener(un_files *files, un_input *input, un_source **source, un_error *err);

#define MAGIC(bytes) (bytes), sizeof(bytes) - 1

static const struct {
    const char *magic;
    size_t length;
    opener *open;
    const char *refusal;
} signatures[] = {
    {MAGIC("RIFF"), un_audio_open, NULL},
    {MAGIC("RIFX"), un_audio_open, NULL},
    {MAGIC("RF64"), un_audio_open, NULL},
    {MAGIC("riff."), un_audio_open, NULL},
    {MAGIC("fLaC"), un_audio_open, NULL},
    {MAGIC("OggS\0"), un_audio_open, NULL},
    {MAGIC("caff\0\1"), un_audio_open, NULL},
    {MAGIC(".snd"), un_audio_open, NULL},
    {MAGIC("NIST_1A"), un_audio_open, NULL},
    {MAGIC(UN_NPY_MAGIC), un_npy_open, NULL},
    {MAGIC(UN_BDF_MAGIC), un_edf_open, NULL},
    {MAGIC("PK\3\4"), NULL,
     "a ZIP archive, a workbook or .npz; unpack it, or save it as CSV or .npy"},
    {MAGIC("\xD0\xCF\x11\xE0"), NULL, "a workbook; save it as CSV"},
    {MAGIC("\x1F\x8B"), NULL, "compressed with gzip; unpack it, or pipe it in through zcat"},
    {MAGIC("MATLAB 5.0 MAT"), NULL,
     "a MATLAB file; save it as CSV or WAV, or name its WFDB header"},
    {MAGIC("MATLAB 7.3 MAT"), NULL, "a MATLAB file; save it as CSV or WAV"},
    {MAGIC("\x89HDF"), NULL, "an HDF5 file; save the samples as .npy or CSV"},
};

static const struct {
    const char *format, *extensions;
    const un_writer *writer;
} outputs[] = {
    {"wav", "wav|wave|bwf|", &un_audio_writer}, {"rf64", "rf64|", &un_audio_writer},
    {"w64", "w64|", &un_audio_writer},          {"aiff", "aiff|aif|aifc|", &un_audio_writer},
    {"caf", "caf|", &un_audio_writer},          {"au", "au|snd|", &un_audio_writer},
    {"flac", "flac|", &un_audio_writer},        {"ogg", "ogg|oga|", &un_audio_writer},
    {"opus", "opus|", &un_audio_writer},        {"mp3", "mp3|", &un_audio_writer},
    {"raw", "raw|pcm|", &un_raw_writer},        {"npy", "npy|", &un_npy_writer},
    {"edf", "edf|rec|", &un_edf_writer},        {"bdf", "bdf|", &un_edf_writer},
    {"wfdb", "hea|dat|", &un_wfdb_writer},      {"csv", "csv|", &un_table_writer},
    {"tsv", "tsv|tab|", &un_table_writer},      {"txt", "txt|", &un_table_writer},
};

/* The row of `outputs` for a path's extension, or -1. */
static int row_for_extension(const char *path) {
    for (size_t i = 0; i < UN_COUNT(outputs); i++)
        if (un_is_one_of(un_span_of(un_extension(path)), outputs[i].extensions)) return (int)i;
    return -1;
}

/* With --raw, whatever is not named as another format is raw. */
static bool is_raw(const un_files *files, const char *path) {
    int row = row_for_extension(path);
    if (row < 0 || strcasecmp(un_extension(path), "dat") == 0) return un_files_options(files)->raw;
    return outputs[row].writer == &un_raw_writer && un_files_options(files)->raw;
}

static bool is_mpeg(const uint8_t *head) {
    bool has_tag = memcmp(head, "ID3", 3) == 0 && head[3] < '\t';
    return has_tag || (head[0] == 0xFF && head[1] >= 0xE2 && head[1] <= 0xFD && head[2] < 0xF0);
}

static un_status open_by_content(un_files *files, un_input *input, un_source **source,
                                 un_error *err) {
    uint8_t head[16] = {0};
    size_t got;
    UN_TRY(un_input_read(input, 0, head, sizeof head, &got, err));
    if (got == 0) return UN_FAIL(err, UN_EDATA, "%s is empty", input->name);
    UN_TRY(un_audio_open_stream(files, input, source, err));
    if (*source) return UN_OK;
    for (size_t i = 0; i < UN_COUNT(signatures); i++) {
        if (memcmp(head, signatures[i].magic, signatures[i].length) != 0) continue;
        if (signatures[i].open) return signatures[i].open(files, input, source, err);
        return UN_FAIL(err, UN_EDATA, "%s is %s", input->name, signatures[i].refusal);
    }
    bool is_aiff = memcmp(head, "FORM", 4) == 0 && memcmp(head + 8, "AIF", 3) == 0;
    if (is_aiff || is_mpeg(head)) return un_audio_open(files, input, source, err);
    int row = row_for_extension(input->name);
    if (row >= 0 && outputs[row].writer == &un_audio_writer)
        return un_audio_open(files, input, source, err);
    bool is_edf;
    UN_TRY(un_edf_recognise(input, &is_edf, err));
    if (is_edf || (row >= 0 && outputs[row].writer == &un_edf_writer))
        return un_edf_open(files, input, source, err);
    if (row >= 0 && outputs[row].writer == &un_raw_writer)
        return un_raw_open(files, input, source, err);
    return un_table_open(files, input, source, err);
}

static un_status open_source(un_files *files, const char *path, un_source **source, un_error *err) {
    *source = NULL;
    if (!is_raw(files, path)) UN_TRY(un_wfdb_open(files, path, source, err));
    if (*source) return UN_OK;
    un_input *input = un_pool_take(un_files_pool(files), 1, sizeof *input);
    if (!input) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_input_open(input, files, path, err));
    if (is_raw(files, path)) return un_raw_open(files, input, source, err);
    return open_by_content(files, input, source, err);
}

un_status un_files_open_source(un_files *files, const char *path, un_source **source,
                               un_error *err) {
    UN_TRY(open_source(files, path, source, err));
    un_source_note_length((un_file_source *)*source, (*source)->layout.frames);
    return UN_OK;
}

static bool is_pipe_or_device(const char *path) {
    struct stat about;
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0 ||
           (stat(path, &about) == 0 && !S_ISREG(about.st_mode));
}

static const un_writer *writer_of(un_family family) {
    size_t i = 0;
    while (i + 1 < UN_COUNT(outputs) && outputs[i].writer->family != family) i++;
    return outputs[i].writer;
}

un_status un_files_open_sink(un_files *files, const char *path, un_sink **sink, un_error *err) {
    const un_source *first = un_files_first_source(files);
    un_family family = first ? first->layout.file->family : UN_AUDIO;
    const char *extension = un_extension(path);
    const char *given = un_file_choice("format", un_files_options(files)->format);
    bool named_alike = first && strcasecmp(extension, un_extension(first->name)) == 0;

    int row = row_for_extension(path);
    for (size_t i = 0; row < 0 && i < UN_COUNT(outputs); i++)
        if (strcmp(outputs[i].format, given) == 0) row = (int)i;
    /* ".dat" and ".raw" are also what loggers call their tables. */
    bool is_vague = row < 0 || un_is_one_of(un_span_of(extension), "dat|raw|rec|");
    bool follows_input = is_vague && named_alike && !un_files_options(files)->format;
    if (row >= 0 && !follows_input)
        return un_sink_create(files, path, outputs[row].format, outputs[row].writer, sink, err);
    if (is_pipe_or_device(path) && family == UN_WFDB) /* A record is more than one file. */
        return un_sink_create(files, path, "csv", writer_of(UN_TABLE), sink, err);
    if (follows_input || is_pipe_or_device(path) || (family == UN_WFDB && !*extension))
        return un_sink_create(files, path, "", writer_of(family), sink, err);
    return UN_FAIL(err, UN_EINVAL,
                   "the name %s tells no format; end it in .wav, .flac, .edf, .bdf, .hea, .npy or "
                   ".csv, or give --format",
                   path);
}
