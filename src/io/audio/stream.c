/* WAV, AU and CAF headers as they go through pipes, where the writer cannot know the length.
 * libsndfile writes no WAV to a pipe, and stops reading at a length that is only a placeholder.
 * It refuses CAF that is unfinished or cut short. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "io/audio/audio.h"

enum { WAVE_PCM = 1, WAVE_FLOAT = 3, WAVE_EXTENSIBLE = 0xFFFE };
enum { CHUNK_HEAD = 8, RIFF_HEAD = 12, PLAIN_FORMAT = 16, EXTENSIBLE_FORMAT = 40 };
enum { LONGEST_HEADER = 4 << 20 };

typedef struct {
    un_packing packing; /* Its offset is 0 until all is known. */
    uint32_t rate;
    int64_t bytes; /* Of the samples, or -1. */
} stream_header;

static uint32_t big(const uint8_t *at) { return __builtin_bswap32(un_little_endian(at, 4)); }

static uint64_t big_64(const uint8_t *at) { return (uint64_t)big(at) << 32 | big(at + 4); }

/* FFmpeg writes 2^32 - 1, arecord 2^31, SoX a little less, and others 0. */
static int64_t stated_length(uint32_t bytes) {
    bool placeholder =
        bytes == 0 || bytes == UINT32_MAX || (bytes >= 0x7FFF0000 && bytes <= 0x80000000);
    return placeholder ? -1 : (int64_t)bytes;
}

static void take_wav_format(const uint8_t *body, stream_header *header) {
    uint32_t tag = un_little_endian(body, 2), channels = un_little_endian(body + 2, 2);
    uint32_t bytes = (un_little_endian(body + 14, 2) + 7) / 8;
    if (tag == WAVE_EXTENSIBLE) tag = un_little_endian(body + 24, 2);
    bool known = tag == WAVE_PCM ? bytes >= 1 && bytes <= 4
                                 : tag == WAVE_FLOAT && (bytes == 4 || bytes == 8);
    if (!known || un_little_endian(body + 12, 2) != channels * bytes) return;
    un_pcm_kind kind = tag == WAVE_FLOAT ? UN_FLOATING : bytes == 1 ? UN_UNSIGNED : UN_SIGNED;
    header->packing.pcm = un_pcm_for_sound(kind, bytes);
    header->packing.channels = channels;
    header->rate = un_little_endian(body + 4, 4);
}

/* Whether a chunk starts at `at`: a name of four characters, and a size that fits before `end`. */
static un_status find_chunk(un_input *input, int64_t at, int64_t end, bool *found, un_error *err) {
    uint8_t head[CHUNK_HEAD] = {0};
    size_t got;
    UN_TRY(un_input_read(input, at, head, sizeof head, &got, err));
    *found = at + CHUNK_HEAD + un_little_endian(head + 4, 4) <= end;
    for (size_t i = 0; i < 4; i++) *found &= head[i] >= ' ' && head[i] <= '~';
    return UN_OK;
}

static un_status read_wav_header(un_input *input, uint32_t riff_bytes, stream_header *header,
                                 un_error *err) {
    int64_t long_length = -1;
    for (int64_t at = RIFF_HEAD; at < LONGEST_HEADER;) {
        uint8_t head[CHUNK_HEAD], body[EXTENSIBLE_FORMAT] = {0};
        size_t got;
        UN_TRY(un_input_read(input, at, head, sizeof head, &got, err));
        if (got < sizeof head) break;
        uint32_t size = un_little_endian(head + 4, 4);
        at += CHUNK_HEAD;
        if (memcmp(head, "data", 4) == 0) {
            int64_t end = CHUNK_HEAD + stated_length(riff_bytes);
            bool is_empty = false;
            if (size == 0 && end > at) UN_TRY(find_chunk(input, at, end, &is_empty, err));
            header->bytes = is_empty ? 0 : long_length > 0 ? long_length : stated_length(size);
            header->packing.offset = at;
            break;
        }
        UN_TRY(un_input_read(input, at, body, size < sizeof body ? size : sizeof body, &got, err));
        if (memcmp(head, "fmt ", 4) == 0) take_wav_format(body, header);
        if (memcmp(head, "ds64", 4) == 0)
            long_length = (int64_t)((uint64_t)un_little_endian(body + 12, 4) << 32 |
                                    un_little_endian(body + 8, 4));
        at += (int64_t)size + size % 2;
    }
    return UN_OK;
}

static un_status read_au_header(un_input *input, stream_header *header, un_error *err) {
    static const char *const encodings[] = {"s8", "s16be", "s24be", "s32be", "f32be", "f64be"};
    enum { FIRST_ENCODING = 2, ENCODINGS = sizeof encodings / sizeof *encodings };
    uint8_t head[24] = {0};
    size_t got;
    UN_TRY(un_input_read(input, 0, head, sizeof head, &got, err));
    uint32_t offset = big(head + 4), encoding = big(head + 12) - FIRST_ENCODING;
    if (encoding >= ENCODINGS || offset < sizeof head || offset > LONGEST_HEADER) return UN_OK;
    header->packing = (un_packing){un_pcm_named(encodings[encoding]), offset, big(head + 20), 0, 0};
    header->bytes = stated_length(big(head + 8));
    header->rate = big(head + 16);
    return un_input_read(input, offset - 1, head, 1, &got, err); /* A pipe moves past the header. */
}

static void take_caf_description(const uint8_t *body, stream_header *header) {
    enum { IS_FLOAT = 1, IS_LITTLE_ENDIAN = 2 };
    double rate;
    memcpy(&rate, &(uint64_t){big_64(body)}, sizeof rate);
    uint32_t flags = big(body + 12), channels = big(body + 24), bytes = big(body + 28) / 8;
    bool known = flags & IS_FLOAT ? bytes == 4 || bytes == 8 : bytes >= 1 && bytes <= 4;
    if (memcmp(body + 8, "lpcm", 4) != 0 || !known || !(rate >= 1 && rate <= INT32_MAX)) return;
    if (big(body + 16) != (uint64_t)channels * bytes) return;
    header->packing.pcm = un_pcm_for_sound(flags & IS_FLOAT ? UN_FLOATING : UN_SIGNED, bytes);
    header->packing.pcm.big_endian = !(flags & IS_LITTLE_ENDIAN);
    header->packing.channels = channels;
    header->rate = (uint32_t)lrint(rate);
}

static un_status read_caf_header(un_input *input, stream_header *header, un_error *err) {
    enum { FILE_HEAD = 8, HEAD = 12, DESCRIPTION = 32, EDIT_COUNT = 4 };
    for (int64_t at = FILE_HEAD; at < LONGEST_HEADER;) {
        uint8_t head[HEAD], body[DESCRIPTION] = {0};
        size_t got;
        UN_TRY(un_input_read(input, at, head, sizeof head, &got, err));
        if (got < sizeof head) break;
        int64_t size = (int64_t)big_64(head + 4);
        at += HEAD;
        if (memcmp(head, "data", 4) == 0) {
            header->bytes = size < EDIT_COUNT ? -1 : size - EDIT_COUNT;
            header->packing.offset = at + EDIT_COUNT;
            return un_input_read(input, at, body, EDIT_COUNT, &got,
                                 err); /* A pipe moves past it. */
        }
        if (size < 0 || size > LONGEST_HEADER) break;
        UN_TRY(un_input_read(input, at, body, un_min((size_t)size, sizeof body), &got, err));
        if (memcmp(head, "desc", 4) == 0) take_caf_description(body, header);
        at += size;
    }
    return UN_OK;
}

un_status un_audio_open_stream(un_files *files, un_input *input, un_source **source,
                               un_error *err) {
    uint8_t head[RIFF_HEAD] = {0};
    size_t got;
    stream_header header = {0};
    UN_TRY(un_input_read(input, 0, head, sizeof head, &got, err));
    bool is_au = memcmp(head, ".snd", 4) == 0, is_caf = memcmp(head, "caff", 4) == 0;
    if (is_caf) UN_TRY(read_caf_header(input, &header, err));
    if (is_au) UN_TRY(read_au_header(input, &header, err));
    if (memcmp(head + 8, "WAVE", 4) == 0 && (!memcmp(head, "RIFF", 4) || !memcmp(head, "RF64", 4)))
        UN_TRY(read_wav_header(input, un_little_endian(head + 4, 4), &header, err));
    un_packing *packing = &header.packing;
    if (!packing->offset || !packing->channels || !header.rate) return UN_OK;
    bool is_cut_caf = is_caf && header.bytes > input->size - packing->offset;
    if (header.bytes >= 0 && !un_input_is_live(input) && !is_cut_caf) return UN_OK;

    un_audio_source *audio = un_source_create(files, input, UN_AUDIO, sizeof *audio);
    if (!audio) return UN_OUT_OF_MEMORY(err);
    *source = &audio->packed.file.source;
    (*source)->layout.rate = header.rate;
    (*source)->layout.is_audio = true;
    (*source)->layout.format = is_au ? "AU" : is_caf ? "CAF" : "WAV";
    packing->frames = header.bytes < 0 ? -1 : header.bytes / packing->channels / packing->pcm.bytes;
    return un_packed_start(&audio->packed, packing, err);
}

static void put_little(un_output *output, uint32_t value, size_t bytes) {
    const uint8_t stored[] = {(uint8_t)value, (uint8_t)(value >> 8), (uint8_t)(value >> 16),
                              (uint8_t)(value >> 24)};
    un_output_put(output, stored, bytes);
}

void un_wav_put_header(un_output *output, const un_pcm *pcm, uint32_t channels, uint32_t rate,
                       int64_t frames) {
    bool is_float = pcm->kind == UN_FLOATING;
    uint32_t frame_bytes = channels * pcm->bytes, format_bytes = PLAIN_FORMAT + 2 * is_float;
    uint32_t before_data = RIFF_HEAD + CHUNK_HEAD + format_bytes;
    bool known = frames >= 0 && frames < (UINT32_MAX - before_data) / frame_bytes;
    uint32_t data_bytes = known ? (uint32_t)frames * frame_bytes : UINT32_MAX;
    un_output_text(output, "RIFF");
    put_little(output, known ? before_data + data_bytes : UINT32_MAX, 4);
    un_output_text(output, "WAVEfmt ");
    put_little(output, format_bytes, 4);
    put_little(output, is_float ? WAVE_FLOAT : WAVE_PCM, 2);
    put_little(output, channels, 2);
    put_little(output, rate, 4);
    put_little(output, rate * frame_bytes, 4);
    put_little(output, frame_bytes, 2);
    put_little(output, 8 * pcm->bytes, 2);
    if (is_float) put_little(output, 0, 2); /* The size of an extension that is not there. */
    un_output_text(output, "data");
    put_little(output, data_bytes, 4);
}
