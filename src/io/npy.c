#include "io/npy.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "io/number.h"
#include "io/packed.h"

enum { MAGIC_BYTES = 6, LENGTH_AT = 8, LONGEST_HEADER = 1 << 16, WRITTEN_HEADER = 128 };

typedef struct {
    un_packed_source packed;
    bool one_axis, channels_first;
} npy_source;

/* The header is a Python dictionary. Returns what follows a key's colon, or "". */
static const char *value_of(const char *header, const char *key) {
    const char *at = strstr(header, key);
    at = at ? strchr(at, ':') : NULL;
    return at ? at + 1 + strspn(at + 1, " ") : "";
}

static un_status parse_type(const un_file_source *file, const char *value, un_pcm *pcm,
                            un_error *err) {
    const char *name = value + strspn(value, "'\""), *code = name + strspn(name, "<>|=");
    un_span type = {code, code + strcspn(code, "'\"")};
    if (un_is_one_of(type, "b1|i1|i2|i4|i8|u1|u2|u4|u8|f2|f4|f8|") && strchr("biuf", *code)) {
        *pcm = (un_pcm){.kind = *code == 'f'   ? UN_FLOATING
                                : *code == 'i' ? UN_SIGNED
                                               : UN_UNSIGNED,
                        .bytes = (uint32_t)(code[1] - '0'),
                        .big_endian = *name == '>',
                        .step = 1};
        return UN_OK;
    }
    const char *kind = *value == '['  ? "structured"
                       : *code == 'O' ? "object (pickled)"
                       : *code == 'c' ? "complex"
                                      : "unknown or not a number";
    return UN_BAD_FILE(file, err, "its type (descr) is %s; save an array of real numbers", kind);
}

/* Axes of length 1 beyond the first two are passed over. */
static un_status parse_shape(const un_file_source *file, const char *value, int64_t shape[2],
                             int *axes, un_error *err) {
    const char *end = *value == '(' ? strchr(value, ')') : NULL;
    shape[0] = shape[1] = 1;
    *axes = 0;
    for (const char *at = value + 1; end && (at += strspn(at, ", L")) < end;) {
        un_span digits = {at, at + strcspn(at, ", L)")};
        int64_t length;
        if (!un_span_integer(digits, 0, INT64_MAX, &length)) end = NULL;
        if (!end) break;
        at = digits.end;
        if (*axes == 2 && length == 1) continue;
        if (*axes == 2 && shape[0] == 1) shape[0] = shape[1], shape[1] = 1;
        if (*axes == 2 && shape[1] == 1) --*axes;
        if (*axes == 2)
            return UN_BAD_FILE(file, err, "%s",
                               "its shape has more than two axes; save frames by channels");
        shape[(*axes)++] = length;
    }
    return end ? UN_OK : UN_BAD_FILE(file, err, "%s", "its shape is damaged; save it again");
}

static un_status read_header(un_file_source *file, char **header, int64_t *end, un_error *err) {
    uint8_t head[LENGTH_AT + 4] = {0};
    size_t got;
    UN_TRY(un_input_read(file->input, 0, head, sizeof head, &got, err));
    int version = head[MAGIC_BYTES], length_bytes = version == 1 ? 2 : 4;
    if (version < 1 || version > 3)
        return UN_BAD_FILE(file, err, "its version is %d, not 1 to 3; save it again", version);
    int64_t length = 0;
    for (int i = length_bytes; i--;) length = length << 8 | head[LENGTH_AT + i];
    *end = LENGTH_AT + length_bytes + length;
    if (length > LONGEST_HEADER || *end > file->input->size)
        return UN_BAD_FILE(file, err, "its header length, %" PRId64 ", is wrong; save it again",
                           length);
    *header = un_pool_take(file->pool, (size_t)length + 1, 1);
    if (!*header) return UN_OUT_OF_MEMORY(err);
    return un_input_read_exactly(file->input, *end - length, *header, (size_t)length, err);
}

/* EEG tools save channels first. Nobody records hundreds of channels for a few frames. */
static bool seems_channels_first(const int64_t shape[2]) {
    enum { MANY_CHANNELS = 128, LOPSIDED = 4 };
    return shape[0] > 0 && shape[1] > shape[0] &&
           (shape[1] > UN_MAX_CHANNELS ||
            (shape[1] > MANY_CHANNELS && shape[1] > LOPSIDED * shape[0]));
}

un_status un_npy_open(un_files *files, un_input *input, un_source **source, un_error *err) {
    UN_TRY(un_input_settle(input, files, err));
    npy_source *npy = un_source_create(files, input, UN_NPY, sizeof *npy);
    if (!npy) return UN_OUT_OF_MEMORY(err);
    un_file_source *file = &npy->packed.file;
    char *header;
    un_packing packing = {0};
    int64_t shape[2];
    int axes;
    UN_TRY(read_header(file, &header, &packing.offset, err));
    UN_TRY(parse_type(file, value_of(header, "descr"), &packing.pcm, err));
    UN_TRY(parse_shape(file, value_of(header, "shape"), shape, &axes, err));
    char order = *value_of(header, "fortran_order");
    if (order != 'T' && order != 'F')
        return UN_BAD_FILE(file, err, "%s", "its fortran_order is damaged; save it again");

    uint32_t given = un_files_options(files)->axes;
    npy->one_axis = axes < 2;
    npy->channels_first =
        !npy->one_axis && (given ? given == UN_CHANNELS_FIRST : seems_channels_first(shape));
    packing.frames = shape[npy->channels_first];
    packing.channels = shape[!npy->channels_first];
    packing.planar = packing.channels > 1 && (order == 'T') != npy->channels_first;
    if (!given && !npy->one_axis && shape[1] > 1)
        un_note(&file->notes, "It is taken as %" PRId64 " channel%s of %" PRId64 " frame%s%s.",
                packing.channels, un_plural(packing.channels), packing.frames,
                un_plural(packing.frames), shape[1] > shape[0] ? "; --axes says otherwise" : "");
    file->source.layout.format = "NumPy";
    *source = &file->source;
    return un_packed_start(&npy->packed, &packing, err);
}

typedef struct {
    un_file_sink file;
    un_pcm pcm;
    un_pcm_losses losses;
} npy_sink;

/* An array that came with its channels first goes back so, which Fortran order does for free. */
static void make_header(const npy_sink *npy, int64_t frames, char header[WRITTEN_HEADER]) {
    enum { TEXT_AT = LENGTH_AT + 2, TEXT_BYTES = WRITTEN_HEADER - TEXT_AT };
    const npy_source *like = un_sink_like(&npy->file, UN_NPY);
    int64_t channels = npy->file.layout.channels;
    bool turned =
        like ? like->channels_first : un_files_options(npy->file.files)->axes == UN_CHANNELS_FIRST;
    char second[UN_NUMBER_BYTES] = "";
    if (!like || !like->one_axis || channels > 1)
        snprintf(second, sizeof second, " %" PRId64, turned ? frames : channels);
    memcpy(header, UN_NPY_MAGIC "\1\0\0\0",
           TEXT_AT); /* NOLINT(bugprone-not-null-terminated-result) */
    header[LENGTH_AT] = TEXT_BYTES;
    int length = snprintf(header + TEXT_AT, TEXT_BYTES,
                          "{'descr': '<%c%u', 'fortran_order': %s, 'shape': (%" PRId64 ",%s), }",
                          npy->pcm.kind == UN_FLOATING ? 'f' : 'i', npy->pcm.bytes,
                          turned ? "True" : "False", turned ? channels : frames, second);
    memset(header + TEXT_AT + length, ' ', (size_t)(TEXT_BYTES - length));
    header[WRITTEN_HEADER - 1] = '\n';
}

static un_status begin_npy(un_file_sink *file, un_error *err) {
    npy_sink *npy = (npy_sink *)file;
    uint32_t encoding = un_files_options(file->files)->encoding;
    bool single = un_sink_like(file, UN_NPY) && file->layout.is_float && file->layout.bits <= 32;
    npy->pcm = un_pcm_named(encoding ? un_file_choice("encoding", encoding)
                            : single ? "f32"
                                     : "f64");
    if (!file->layout.is_audio) npy->pcm.step = 1;
    if (npy->pcm.bytes == 3)
        return UN_FAIL(err, UN_EINVAL, "NumPy has no 24-bit type; use --encoding s32");
    bool length_is_sure = file->layout.frames >= 0 && file->like && file->like->family != UN_AUDIO;
    if (!length_is_sure) UN_TRY(un_output_make_seekable(&file->output, file->files, err));
    char header[WRITTEN_HEADER];
    make_header(npy, file->layout.frames, header);
    un_output_put(&file->output, header, sizeof header);
    return UN_OK;
}

static un_status write_npy(un_file_sink *file, const double *const *rows, size_t frames,
                           un_error *err) {
    (void)err;
    npy_sink *npy = (npy_sink *)file;
    un_packed_write(file, &npy->pcm, rows, frames, &npy->losses);
    return UN_OK;
}

static un_status finish_npy(un_file_sink *file, un_error *err) {
    npy_sink *npy = (npy_sink *)file;
    un_pcm_note_losses(&file->notes, &npy->losses);
    if (file->position == file->layout.frames) return UN_OK;
    char header[WRITTEN_HEADER];
    make_header(npy, file->position, header);
    return un_output_patch(&file->output, header, sizeof header, err);
}

const un_writer un_npy_writer = {.family = UN_NPY,
                                 .size = sizeof(npy_sink),
                                 .begin = begin_npy,
                                 .write = write_npy,
                                 .finish = finish_npy};
