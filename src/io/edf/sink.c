/* Writing EDF and BDF. After EDF input the records stay as they were, and annotations and untouched
 * signals are copied from it. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/layout.h"
#include "io/edf/plan.h"

/* How many of the output's frames make one of the input's, or 0 if their times do not agree. */
static size_t find_split(const un_layout *layout, const un_edf_source *like) {
    const un_layout *old = &like->file.source.layout;
    if (old->channels == 0) return 1;
    double split = old->rate > 0 ? rint(layout->rate / old->rate) : 0;
    bool agree = fabs(split * old->rate - layout->rate) <= 1e-12 * layout->rate &&
                 split * (double)old->frames == (double)layout->frames && old->frames > 0;
    return agree ? (size_t)split : 0;
}

static void plan_channel(un_edf_sink *edf, uint32_t c, bool *is_copied) {
    const un_channel *channel = &edf->hold.file.layout.channel[c];
    const un_edf_source *like = edf->like;
    un_edf_planned *signal = &edf->signal[edf->signals++];
    signal->channel = (int32_t)c;
    if (!like || channel->origin < 0) return;
    signal->old = &like->signal[like->signal_of[channel->origin]];
    is_copied[c] = signal->is_copied =
        channel->untouched && signal->old->is_sound && like->bytes == edf->bytes &&
        signal->old->samples == like->record_frames * edf->split * channel->per_frame;
}

static un_status begin_edf(un_file_sink *file, un_error *err) {
    un_edf_sink *edf = (un_edf_sink *)file;
    const un_edf_source *like = edf->like = un_sink_like(file, UN_EDF);
    edf->bytes = like && !*file->format ? like->bytes : strcmp(file->format, "bdf") == 0 ? 3 : 2;
    edf->split = like ? find_split(&file->layout, like) : 0;
    file->keeps_extras = edf->split > 0;
    size_t old_signals = like && edf->split ? like->header.signals : 0;
    edf->signal =
        un_pool_take(file->pool, file->layout.channels + old_signals, sizeof *edf->signal);
    if (!edf->signal) return UN_OUT_OF_MEMORY(err);

    bool is_copied[UN_MAX_CHANNELS] = {0};
    uint32_t c = 0;
    for (size_t s = 0; s < old_signals; s++) {
        if (like->signal[s].is_annotation)
            edf->signal[edf->signals++] =
                (un_edf_planned){.channel = -1, .old = &like->signal[s], .is_copied = true};
        else if (c < file->layout.channels)
            plan_channel(edf, c++, is_copied);
    }
    while (c < file->layout.channels) plan_channel(edf, c++, is_copied);
    return un_hold_begin(&edf->hold, is_copied, err);
}

static un_status lay_out_records(un_edf_sink *edf, un_error *err) {
    un_file_sink *file = &edf->hold.file;
    if (edf->split) {
        edf->records = edf->like->records;
        edf->record_frames = edf->like->record_frames * edf->split;
        if (file->position == file->layout.frames) return UN_OK;
        return UN_FAIL(err, UN_EDATA, "%s did not get the samples of whole records",
                       file->sink.name);
    }
    if (file->position == 0)
        return UN_FAIL(err, UN_EDATA, "%s cannot be empty; write .wav or .npy", file->sink.name);
    edf->record_frames = un_edf_fit_record(file->position, file->layout.rate,
                                           un_frame_samples(&file->layout) * edf->bytes);
    int64_t length = (int64_t)edf->record_frames;
    edf->records = (file->position + length - 1) / length;
    if (edf->records * length > file->position)
        un_note(&file->notes,
                "It has only whole records, so its last sample is repeated for %" PRId64 " frames.",
                edf->records * length - file->position);
    return UN_OK;
}

typedef struct {
    uint8_t *old, *new; /* A record of the input, and one of the output. */
    un_pcm_losses losses;
} record_buffers;

static void reduce_to_codes(const un_edf_planned *signal, double *row, size_t count) {
    double span = ldexp(1, 8 * (int)signal->pcm.bytes);
    for (size_t n = 0; n < count; n++) {
        double code = rint((row[n] - signal->code_zero) / signal->code_step);
        row[n] = code - span * floor(code / span + 0.5);
    }
}

static void encode_frames(un_edf_sink *edf, size_t at, size_t frames, record_buffers *buffers) {
    for (const un_edf_planned *signal = edf->signal; signal < edf->signal + edf->signals;
         signal++) {
        if (signal->is_copied) continue;
        size_t each = edf->hold.per_frame[signal->channel];
        if (signal->code_step != 0)
            reduce_to_codes(signal, edf->hold.rows[signal->channel], frames * each);
        const double *row = edf->hold.rows[signal->channel];
        un_pcm_encode(&signal->pcm, &row, 0, frames * each, 1,
                      buffers->new + signal->offset + at *each * edf->bytes, &buffers->losses);
    }
}

static void repeat_last_samples(const un_edf_sink *edf, size_t frames, uint8_t *record) {
    for (const un_edf_planned *signal = edf->signal; signal < edf->signal + edf->signals;
         signal++) {
        uint8_t *run = record + signal->offset;
        size_t filled = frames * edf->hold.per_frame[signal->channel] * edf->bytes;
        for (size_t i = filled; i < signal->samples * edf->bytes; i++) run[i] = run[i - edf->bytes];
    }
}

static un_status write_record(un_edf_sink *edf, int64_t record, int64_t first_frame,
                              record_buffers *buffers, un_error *err) {
    un_holding_sink *hold = &edf->hold;
    size_t frames = un_min(edf->record_frames, (size_t)(hold->file.position - first_frame));
    for (size_t done = 0, count; done < frames; done += count) {
        count = un_min(frames - done, hold->block);
        UN_TRY(un_spool_read(&hold->spool, first_frame + (int64_t)done, count, hold->rows, err));
        encode_frames(edf, done, count, buffers);
    }
    if (frames < edf->record_frames) repeat_last_samples(edf, frames, buffers->new);
    if (buffers->old) {
        const un_edf_source *like = edf->like;
        UN_TRY(un_input_read_exactly(like->file.input,
                                     like->data_start + record * (int64_t)like->record_bytes,
                                     buffers->old, like->record_bytes, err));
        for (const un_edf_planned *s = edf->signal; s < edf->signal + edf->signals; s++)
            if (s->is_copied)
                memcpy(buffers->new + s->offset, buffers->old + s->old->offset,
                       s->old->samples * like->bytes);
    }
    un_output_put(&hold->file.output, buffers->new, edf->record_bytes);
    return UN_OK;
}

static un_status finish_edf(un_file_sink *file, un_error *err) {
    un_edf_sink *edf = (un_edf_sink *)file;
    UN_TRY(lay_out_records(edf, err));
    UN_TRY(un_hold_measure(&edf->hold, 0, file->position, err));
    UN_TRY(un_edf_write_header(edf, err));
    record_buffers buffers = {.new = un_pool_take(file->pool, edf->record_bytes, 1)};
    if (edf->split) buffers.old = un_pool_take(file->pool, edf->like->record_bytes, 1);
    if (file->pool->failed) return UN_OUT_OF_MEMORY(err);

    const un_edf_stretch whole[] = {{0, 0}, {edf->records, 0}};
    const un_edf_stretch *stretch = edf->split ? edf->like->stretch : whole;
    for (size_t left = edf->split ? edf->like->stretches : 1; left--; stretch++) {
        int64_t frame = stretch->first_frame * (int64_t)edf->split;
        for (int64_t record = stretch->first_record; record < stretch[1].first_record; record++) {
            UN_TRY(write_record(edf, record, frame, &buffers, err));
            frame += (int64_t)edf->record_frames;
        }
    }
    un_pcm_note_losses(&file->notes, &buffers.losses);
    return UN_OK;
}

const un_writer un_edf_writer = {.family = UN_EDF,
                                 .size = sizeof(un_edf_sink),
                                 .any_rates = true,
                                 .keeps_rate = true,
                                 .begin = begin_edf,
                                 .write = un_hold_write,
                                 .finish = finish_edf,
                                 .release = un_hold_release};
