/* Reading the samples. */
#include "base/common.h"
#include "io/edf/edf.h"

enum { CACHE_BYTES = 1 << 17 };

static un_status load_record(un_edf_source *edf, int64_t record, uint8_t **bytes, un_error *err) {
    if (record < edf->cache_first || record >= edf->cache_first + edf->cached) {
        size_t count = un_min((size_t)edf->cache_room, (size_t)(edf->records - record));
        edf->cached = 0;
        UN_TRY(un_input_read_exactly(edf->file.input,
                                     edf->data_start + record * (int64_t)edf->record_bytes,
                                     edf->cache, count * edf->record_bytes, err));
        edf->cache_first = record;
        edf->cached = (int64_t)count;
    }
    *bytes = edf->cache + (size_t)(record - edf->cache_first) * edf->record_bytes;
    return UN_OK;
}

/* Reads to the end of one record or one gap, at most. */
static un_status read_piece(un_edf_source *edf, double *const *rows, size_t at, size_t *frames,
                            un_error *err) {
    un_file_source *file = &edf->file;
    if (file->position < edf->stretch[edf->current].first_frame) edf->current = 0;
    while (file->position >= edf->stretch[edf->current + 1].first_frame) edf->current++;
    const un_edf_stretch *stretch = &edf->stretch[edf->current];
    int64_t into = file->position - stretch->first_frame, length = (int64_t)edf->record_frames;
    int64_t record = stretch->first_record + into / length;
    if (record >= stretch[1].first_record) {
        *frames = un_min(*frames, (size_t)(stretch[1].first_frame - file->position));
        for (uint32_t c = 0; c < file->source.layout.channels; c++)
            un_fill_gap(rows[c], at, *frames, file->channel[c].per_frame);
        return UN_OK;
    }
    uint8_t *bytes;
    UN_TRY(load_record(edf, record, &bytes, err));
    size_t first = (size_t)(into % length);
    *frames = un_min(*frames, edf->record_frames - first);
    for (uint32_t c = 0; c < file->source.layout.channels; c++) {
        const un_channel *channel = &file->channel[c];
        size_t each = channel->per_frame;
        un_pcm pcm = {UN_SIGNED, edf->bytes, false, channel->step, channel->zero};
        un_pcm_decode(&pcm,
                      bytes + edf->signal[edf->signal_of[c]].offset + first * each * edf->bytes,
                      *frames * each, 1, rows + c, at * each);
    }
    return UN_OK;
}

static un_status read_edf(un_source *source, double *const *rows, size_t frames, size_t *got,
                          un_error *err) {
    un_edf_source *edf = (un_edf_source *)source;
    if (edf->file.position == 0) edf->cached = 0; /* Decoding may have spoilt it. */
    frames = un_source_frames_left(&edf->file, frames);
    for (*got = 0; *got < frames;) {
        size_t count = frames - *got;
        UN_TRY(read_piece(edf, rows, *got, &count, err));
        *got += count;
        edf->file.position += (int64_t)count;
    }
    return UN_OK;
}

un_status un_edf_open(un_files *files, un_input *input, un_source **source, un_error *err) {
    UN_TRY(un_input_settle(input, files, err));
    un_edf_source *edf = un_source_create(files, input, UN_EDF, sizeof *edf);
    if (!edf) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_edf_read_header(edf, err));
    UN_TRY(un_edf_read_times(edf, err));
    edf->cache_room = (int64_t)un_divide_up(CACHE_BYTES, edf->record_bytes);
    edf->cache = un_pool_take(edf->file.pool, (size_t)edf->cache_room, edf->record_bytes);
    if (!edf->cache) return UN_OUT_OF_MEMORY(err);
    edf->file.source.read = read_edf;
    *source = &edf->file.source;
    return UN_OK;
}
