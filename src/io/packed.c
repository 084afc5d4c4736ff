#include "io/packed.h"

#include "base/common.h"

enum { BUFFER_BYTES = 1 << 16 };

static un_status read_frames(un_packed_source *packed, double *const *rows, size_t at,
                             size_t frames, size_t *got, un_error *err) {
    const un_packing *p = &packed->packing;
    size_t frame_bytes = (size_t)p->channels * p->pcm.bytes, bytes;
    int64_t offset = p->offset + packed->file.position * (int64_t)frame_bytes;
    UN_TRY(un_input_read(packed->file.input, offset, packed->buffer, frames * frame_bytes, &bytes,
                         err));
    *got = bytes / frame_bytes;
    un_pcm_decode(&p->pcm, packed->buffer, *got, (size_t)p->channels, rows, at);
    return UN_OK;
}

static un_status read_planes(un_packed_source *packed, double *const *rows, size_t at,
                             size_t frames, un_error *err) {
    const un_packing *p = &packed->packing;
    for (int64_t c = 0; c < p->channels; c++) {
        int64_t offset = p->offset + (c * p->frames + packed->file.position) * p->pcm.bytes;
        UN_TRY(un_input_read_exactly(packed->file.input, offset, packed->buffer,
                                     frames * p->pcm.bytes, err));
        un_pcm_decode(&p->pcm, packed->buffer, frames, 1, rows + c, at);
    }
    return UN_OK;
}

static un_status read_packed(un_source *source, double *const *rows, size_t frames, size_t *got,
                             un_error *err) {
    un_packed_source *packed = (un_packed_source *)source;
    const un_packing *p = &packed->packing;
    size_t most = BUFFER_BYTES / p->pcm.bytes / (p->planar ? 1 : (size_t)p->channels);
    frames = un_source_frames_left(&packed->file, frames);
    for (*got = 0; *got < frames;) {
        size_t wanted = un_min(frames - *got, most), count = wanted;
        UN_TRY(p->planar ? read_planes(packed, rows, *got, wanted, err)
                         : read_frames(packed, rows, *got, wanted, &count, err));
        *got += count;
        packed->file.position += (int64_t)count;
        if (count == wanted) continue;
        if (p->frames >= 0)
            un_source_note_early_end(&packed->file, packed->file.position, p->frames, "frames");
        source->layout.frames = packed->file.position;
        un_source_note_length(&packed->file, packed->file.position);
        break;
    }
    return UN_OK;
}

void un_packed_describe(un_file_source *file, const un_pcm *pcm) {
    un_layout *layout = &file->source.layout;
    layout->bits = 8 * pcm->bytes;
    layout->is_float = pcm->kind == UN_FLOATING;
    for (uint32_t c = 0; !layout->is_float && c < layout->channels; c++)
        file->channel[c].step = pcm->step;
}

static un_status find_length(un_packed_source *packed, un_error *err) {
    un_file_source *file = &packed->file;
    const un_packing *p = &packed->packing;
    int64_t bytes = file->input->size > p->offset ? file->input->size - p->offset : 0;
    int64_t frame_bytes = p->channels * p->pcm.bytes, present = bytes / frame_bytes;
    if (p->frames < 0 && bytes % frame_bytes)
        un_note(&file->notes, "It ends within a frame, which is left out.");
    if (p->frames > present && p->planar)
        return UN_BAD_FILE(file, err, "%s",
                           "it is cut short, so that whole channels are missing; "
                           "copy or save it again");
    if (p->frames > present) un_source_note_early_end(file, present, p->frames, "frames");
    if (p->frames < 0 || p->frames > present) file->source.layout.frames = present;
    return UN_OK;
}

un_status un_packed_start(un_packed_source *packed, const un_packing *packing, un_error *err) {
    un_file_source *file = &packed->file;
    if (packing->channels < 1) return UN_BAD_FILE(file, err, "%s", "its header states no channels");
    UN_TRY(un_source_set_channels(file, packing->channels, err));
    un_packed_describe(file, &packing->pcm);
    packed->packing = *packing;
    packed->buffer = un_pool_take(file->pool, BUFFER_BYTES, 1);
    if (!packed->buffer) return UN_OUT_OF_MEMORY(err);
    file->source.read = read_packed;
    file->source.layout.frames = packing->frames;
    file->input->forgets = true;
    return un_input_is_live(file->input) ? UN_OK : find_length(packed, err);
}

void un_packed_write(un_file_sink *file, const un_pcm *pcm, const double *const *rows,
                     size_t frames, un_pcm_losses *losses) {
    size_t channels = file->layout.channels, frame_bytes = channels * pcm->bytes;
    for (size_t done = 0, count; done < frames; done += count) {
        count = un_min(frames - done, BUFFER_BYTES / frame_bytes);
        char *room = un_output_room(&file->output, count * frame_bytes);
        un_pcm_encode(pcm, rows, done, count, channels, room, losses);
        file->output.used += count * frame_bytes;
    }
}
