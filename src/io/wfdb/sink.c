/* Writing a record. It has one segment, unless the input's gains change from one to the next. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/layout.h"
#include "io/number.h"
#include "io/wfdb/part.h"

static un_status open_wfdb(un_file_sink *file, un_error *err) {
    un_wfdb_sink *wfdb = (un_wfdb_sink *)file;
    wfdb->name = un_wfdb_name(file->path);
    bool is_plain = un_span_length(wfdb->name) > 0;
    for (const char *c = wfdb->name.start; c < wfdb->name.end; c++)
        is_plain &= un_is_letter(*c) || un_is_digit(*c) || *c == '_' || *c == '-';
    if (!is_plain)
        return UN_FAIL(err, UN_EINVAL,
                       "%s: a WFDB record's name may hold only letters, digits, _ and -",
                       file->path);
    char path[PATH_MAX];
    un_wfdb_beside(path, file->path, wfdb->name, ".dat");
    UN_TRY(un_files_check_output(file->files, path, err));
    un_wfdb_beside(path, file->path, wfdb->name, ".hea");
    return un_output_open(&file->output, file->files, path, err);
}

static un_status begin_wfdb(un_file_sink *file, un_error *err) {
    un_wfdb_sink *wfdb = (un_wfdb_sink *)file;
    size_t frame_samples = un_frame_samples(&file->layout);
    if (frame_samples > UN_WFDB_LARGEST_FRAME)
        return UN_FAIL(err, UN_EDATA, "%s: the rates are too unlike for WFDB; write .edf",
                       file->path);
    wfdb->like = un_sink_like(file, UN_WFDB);
    UN_TRY(un_hold_begin(&wfdb->hold, NULL, err));
    wfdb->codes = un_pool_take(file->pool, wfdb->hold.block * frame_samples + 2, sizeof(int32_t));
    return wfdb->codes ? UN_OK : UN_OUT_OF_MEMORY(err);
}

static void put_span(un_output *output, un_span text) {
    un_output_put(output, text.start, un_span_length(text));
}

static void put_number(un_output *output, const char *before, double number) {
    char text[UN_NUMBER_BYTES];
    un_output_text(output, before);
    un_output_put(output, text, un_print_number(text, number, '.'));
}

static void put_start(un_output *output, const un_start *start) {
    char text[2 * UN_NUMBER_BYTES];
    int whole = (int)start->seconds, micro = (int)(1e6 * (start->seconds - whole));
    snprintf(text, sizeof text, " %02d:%02d:%02d.%06d", whole / 3600 % 24, whole / 60 % 60,
             whole % 60, micro);
    un_output_put(output, text, micro ? strlen(text) : strcspn(text, "."));
    snprintf(text, sizeof text, " %02d/%02d/%04d", start->day, start->month, start->year);
    if (start->year) un_output_text(output, text);
}

/* What follows the name. `old` is the header that this one stands for, or NULL. */
static void put_record_line(const un_wfdb_sink *wfdb, un_output *output, size_t signals,
                            int64_t frames, const un_wfdb_header *old) {
    const un_file_sink *file = &wfdb->hold.file;
    put_number(output, " ", (double)signals);
    put_number(output, " ", file->layout.rate);
    if (old) put_span(output, old->counter);
    put_number(output, " ", (double)frames);
    if (old && un_span_length(old->started)) {
        un_output_text(output, " ");
        put_span(output, old->started);
    } else if (!old && file->like && file->like->start.known) {
        put_start(output, &file->like->start);
    }
    un_output_text(output, "\n");
}

/* A unit is one word of ASCII. Without one, a reader would take millivolts. */
static void put_unit(un_output *output, const char *unit) {
    un_output_text(output, unit ? "/" : "/NU");
    for (un_span rest = un_span_of(unit ? unit : ""); rest.start < rest.end;) {
        char c = un_take_ascii(&rest);
        un_output_put(output, un_is_letter(c) || un_is_digit(c) || strchr("^-?%/", c) ? &c : "_",
                      1);
    }
}

static void put_signal_lines(const un_wfdb_sink *wfdb, un_output *output, const char *suffix) {
    const un_wfdb_format *format = wfdb->format;
    for (const un_wfdb_written *s = wfdb->signal; s < wfdb->signal + wfdb->signals; s++) {
        const un_channel *channel = &wfdb->hold.file.layout.channel[s->channel];
        if (format) put_span(output, wfdb->name);
        un_output_text(output, format ? suffix : "~");
        put_number(output, " ", format ? format->code : 0);
        if (channel->per_frame > 1) put_number(output, "x", channel->per_frame);
        put_number(output, " ", s->scale.gain);
        put_number(output, "(", (double)s->scale.baseline);
        un_output_text(output, ")");
        put_unit(output, channel->unit);
        put_number(output, " ", s->old || !format ? (double)s->scale.resolution : format->bits);
        put_number(output, " ", (double)s->scale.adc_zero);
        put_number(output, " ", s->initial);
        put_number(output, " ", (int16_t)s->checksum);
        un_output_text(output, " 0 ");
        if (channel->label)
            un_output_text(output, channel->label);
        else
            put_number(output, "channel ", s->channel + 1);
        un_output_text(output, "\n");
    }
}

static void put_comments(un_output *output, const un_wfdb_header *old) {
    if (!old) return;
    for (un_span line = {old->text, old->text}; un_wfdb_next_line(&line);) {
        if (*line.start != '#') continue;
        put_span(output, line);
        un_output_text(output, "\n");
    }
}

/* Takes in hand the channels that `segment` of the input holds, or all if it is NULL. */
static void pick_signals(un_wfdb_sink *wfdb, const un_wfdb_header *segment) {
    const un_layout *layout = &wfdb->hold.file.layout;
    wfdb->signals = 0;
    for (uint32_t c = 0; c < layout->channels; c++) {
        int32_t origin = layout->channel[c].origin;
        const un_wfdb_signal *old = NULL;
        if (!segment && wfdb->like && origin >= 0) old = wfdb->like->signal_of[origin];
        for (size_t s = 0; segment && s < segment->signals; s++)
            if (segment->signal[s].channel == origin) old = &segment->signal[s];
        if (segment && !old) continue;
        un_wfdb_written *signal = &wfdb->signal[wfdb->signals++];
        *signal = (un_wfdb_written){.channel = c, .old = old};
        if (old) signal->scale = old->scale;
    }
}

/* Writes segment `index` and its line in the record's header. One of no frames is the layout. */
static un_status write_segment(un_wfdb_sink *wfdb, size_t index, int64_t first, int64_t frames,
                               const un_wfdb_header *old, un_error *err) {
    un_output *whole = &wfdb->hold.file.output;
    char tag[UN_NUMBER_BYTES], data[2 * UN_NUMBER_BYTES], header[2 * UN_NUMBER_BYTES];
    snprintf(tag, sizeof tag, frames ? "_%04zu" : "_layout", index);
    snprintf(data, sizeof data, "%s.dat", tag);
    snprintf(header, sizeof header, "%s.hea", tag);
    pick_signals(wfdb, frames ? old : NULL);
    if (wfdb->signals) put_span(whole, wfdb->name);
    un_output_text(whole, wfdb->signals ? tag : "~");
    put_number(whole, " ", (double)frames);
    un_output_text(whole, "\n");
    if (wfdb->signals == 0) return UN_OK;

    wfdb->format = NULL;
    if (frames) UN_TRY(un_wfdb_write_samples(wfdb, data, first, frames, err));
    UN_TRY(un_wfdb_open_other(wfdb, header, err));
    put_span(&wfdb->other, wfdb->name);
    un_output_text(&wfdb->other, tag);
    put_record_line(wfdb, &wfdb->other, wfdb->signals, frames, old);
    put_signal_lines(wfdb, &wfdb->other, data);
    if (frames) put_comments(&wfdb->other, old);
    return un_wfdb_close_other(wfdb, err);
}

static un_status write_segments(un_wfdb_sink *wfdb, int64_t split, un_error *err) {
    un_file_sink *file = &wfdb->hold.file;
    const un_wfdb_source *like = wfdb->like;
    size_t count = 1;
    for (size_t i = 0; i < like->segments; i++) count += like->segment[i].frames > 0;
    put_number(&file->output, "/", (double)count);
    put_record_line(wfdb, &file->output, file->layout.channels, file->position, &like->header);
    UN_TRY(write_segment(wfdb, 0, 0, 0, &like->header, err));
    int64_t first = 0;
    for (size_t i = 0, index = 1; i < like->segments; i++) {
        int64_t frames = like->segment[i].frames * split;
        if (frames) UN_TRY(write_segment(wfdb, index++, first, frames, &like->segment[i], err));
        first += frames;
    }
    return UN_OK;
}

static un_status write_whole(un_wfdb_sink *wfdb, un_error *err) {
    un_file_sink *file = &wfdb->hold.file;
    pick_signals(wfdb, NULL);
    for (size_t s = 0; wfdb->like && wfdb->like->scales_vary && s < wfdb->signals; s++)
        wfdb->signal[s].old = NULL;
    UN_TRY(un_wfdb_write_samples(wfdb, ".dat", 0, file->position, err));
    put_record_line(wfdb, &file->output, wfdb->signals, file->position,
                    wfdb->like ? &wfdb->like->header : NULL);
    put_signal_lines(wfdb, &file->output, ".dat");
    return UN_OK;
}

static un_status copy_annotations(un_wfdb_sink *wfdb, un_error *err) {
    for (size_t i = 0; i < wfdb->like->annotations; i++) {
        const char *path = wfdb->like->annotation[i];
        un_input input;
        UN_TRY(un_wfdb_open_other(wfdb, un_extension(path) - 1, err));
        UN_TRY(un_wfdb_open_file(&input, path, path, err));
        un_status status = un_output_copy(&wfdb->other, &input, 0, input.size, err);
        close(input.descriptor);
        UN_TRY(status);
        UN_TRY(un_wfdb_close_other(wfdb, err));
    }
    wfdb->hold.file.keeps_extras = true;
    return UN_OK;
}

static un_status finish_wfdb(un_file_sink *file, un_error *err) {
    un_wfdb_sink *wfdb = (un_wfdb_sink *)file;
    const un_wfdb_source *like = wfdb->like;
    int64_t old_frames = like ? like->file.source.layout.frames : 0;
    int64_t split =
        old_frames && file->position % old_frames == 0 ? file->position / old_frames : 0;
    bool keeps_segments = split && like->scales_vary;
    for (uint32_t c = 0; c < file->layout.channels; c++)
        keeps_segments &= file->layout.channel[c].origin >= 0;
    put_span(&file->output, wfdb->name);
    UN_TRY(keeps_segments ? write_segments(wfdb, split, err) : write_whole(wfdb, err));
    if (like) put_comments(&file->output, &like->header);
    bool copies = split == 1; /* Annotations count in frames. */
    un_wfdb_note_older_annotations(file, copies ? like : NULL);
    return copies ? copy_annotations(wfdb, err) : UN_OK;
}

const un_writer un_wfdb_writer = {.family = UN_WFDB,
                                  .size = sizeof(un_wfdb_sink),
                                  .any_rates = true,
                                  .keeps_rate = true,
                                  .open = open_wfdb,
                                  .begin = begin_wfdb,
                                  .write = un_hold_write,
                                  .finish = finish_wfdb,
                                  .release = un_hold_release};
