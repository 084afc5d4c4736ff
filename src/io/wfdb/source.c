/* Reading the samples of a record, one segment at a time. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/common.h"
#include "io/wfdb/wfdb.h"

enum { BLOCK_SAMPLES = 1 << 14 };
enum { BUFFER_SAMPLES = UN_WFDB_LARGEST_FRAME + 2 * UN_WFDB_LARGEST_GROUP };

typedef struct {
    int64_t summed; /* For differences: the frames that `level` has taken in. */
    uint32_t level, checksum;
} signal_state;

typedef struct un_wfdb_cursor {
    size_t index;  /* Of the open segment. */
    int64_t start; /* Its first frame. */
    size_t opened; /* Signals whose `input` is set up. A file's first signal holds it. */
    un_input input[UN_MAX_CHANNELS];
    signal_state state[UN_MAX_CHANNELS];
    uint8_t bytes[BUFFER_SAMPLES * sizeof(int32_t)];
    int32_t codes[BUFFER_SAMPLES];
} cursor;

/* The signals of one file. */
typedef struct {
    const un_wfdb_header *segment;
    const un_wfdb_format *format; /* NULL if nothing is stored. */
    size_t first, end;
    int64_t frame_samples;
} group;

static void close_segment(un_file_source *file) {
    cursor *at = ((un_wfdb_source *)file)->cursor;
    for (; at->opened; at->opened--)
        if (at->input[at->opened - 1].descriptor >= 0) close(at->input[at->opened - 1].descriptor);
}

static un_status open_segment(un_wfdb_source *wfdb, un_error *err) {
    cursor *at = wfdb->cursor;
    const un_wfdb_header *segment = &wfdb->segment[at->index];
    close_segment(&wfdb->file);
    for (size_t s = 0; s < segment->signals; s++) {
        const un_wfdb_signal *signal = &segment->signal[s];
        at->state[s] = (signal_state){.level = (uint32_t)signal->initial};
        at->input[at->opened++].descriptor = -1;
        if (!signal->format || (s > 0 && strcmp(signal->file, signal[-1].file) == 0)) continue;
        char path[PATH_MAX];
        un_wfdb_beside(path, segment->path, un_span_of(signal->file), "");
        UN_TRY(un_wfdb_open_file(&at->input[s], path, segment->path, err));
        at->input[s].name = signal->file;
    }
    return UN_OK;
}

static un_status unpack_frames(cursor *at, const group *g, int64_t first, size_t frames,
                               const int32_t **codes, un_error *err) {
    const un_wfdb_signal *signal = &g->segment->signal[g->first];
    const un_wfdb_format *format = g->format;
    int64_t sample = first * g->frame_samples;
    size_t skipped = (size_t)(sample % format->samples), got;
    size_t groups = un_divide_up(skipped + frames * (size_t)g->frame_samples, format->samples);
    UN_TRY(un_input_read(&at->input[g->first],
                         signal->offset + sample / format->samples * format->bytes, at->bytes,
                         groups * format->bytes, &got, err));
    memset(at->bytes + got, 0, groups * format->bytes - got);
    un_wfdb_unpack(format, at->bytes, groups, at->codes);
    *codes = at->codes + skipped;
    return UN_OK;
}

/* `row` may be NULL, for differences that only have to be added up. */
static void add_differences(const un_wfdb_signal *signal, signal_state *state, const int32_t *codes,
                            size_t frames, size_t stride, double *row) {
    size_t each = (size_t)signal->per_frame;
    for (size_t n = 0; n < frames * each; n++) {
        state->level += (uint32_t)codes[n / each * stride + n % each];
        state->checksum += state->level;
        if (row)
            row[n] = (double)((int32_t)state->level - signal->scale.baseline) / signal->scale.gain;
    }
    state->summed += (int64_t)frames;
}

static void to_physical(const un_wfdb_signal *signal, signal_state *state,
                        const int32_t *restrict codes, size_t frames, size_t stride,
                        double *restrict row) {
    double baseline = (double)signal->scale.baseline, gain = signal->scale.gain;
    size_t each = (size_t)signal->per_frame;
    int32_t missing = un_wfdb_missing(signal->format), any_missing = 0;
    uint32_t sum = 0;
    for (size_t k = 0; k < each; k++) {
        for (size_t n = 0; n < frames; n++) {
            int32_t code = codes[n * stride + k];
            row[n * each + k] = (code - baseline) / gain;
            sum += (uint32_t)code;
            any_missing |= code == missing;
        }
    }
    for (size_t n = 0; any_missing && n < frames * each; n++)
        if (codes[n / each * stride + n % each] == missing) row[n] = NAN;
    state->checksum += sum;
}

static size_t block_frames(const group *g) {
    return un_divide_up(BLOCK_SAMPLES, (size_t)g->frame_samples);
}

/* A skewed signal of differences needs the sum of those that the skew passes over. */
static un_status catch_up(cursor *at, const group *g, size_t s, size_t place, int64_t frame,
                          un_error *err) {
    for (signal_state *state = &at->state[s]; state->summed < frame;) {
        const int32_t *codes;
        size_t count = un_min(block_frames(g), (size_t)(frame - state->summed));
        UN_TRY(unpack_frames(at, g, state->summed, count, &codes, err));
        add_differences(&g->segment->signal[s], state, codes + place, count,
                        (size_t)g->frame_samples, NULL);
    }
    return UN_OK;
}

/* Frames from `first` on, counted in the segment, go to the rows from frame `to` on. */
static un_status read_block(cursor *at, const group *g, int64_t first, size_t frames,
                            double *const *rows, size_t to, un_error *err) {
    const int32_t *codes = NULL;
    int64_t unpacked_skew = -1;
    for (size_t s = g->first, place = 0; s < g->end;
         place += (size_t)g->segment->signal[s++].per_frame) {
        const un_wfdb_signal *signal = &g->segment->signal[s];
        if (signal->channel < 0) continue;
        int64_t left = g->segment->stored - first - signal->skew;
        size_t each = (size_t)signal->per_frame, stride = (size_t)g->frame_samples;
        size_t count = g->format && left > 0 ? un_min(frames, (size_t)left) : 0;
        double *row = rows[signal->channel] + to * each;
        un_fill_gap(row, count, frames - count, each);
        if (count == 0) continue;
        bool differences = g->format->code == UN_WFDB_DIFFERENCES;
        if (differences && at->state[s].summed < first + signal->skew) {
            UN_TRY(catch_up(at, g, s, place, first + signal->skew, err));
            unpacked_skew = -1;
        }
        if (!codes || unpacked_skew != signal->skew)
            UN_TRY(unpack_frames(at, g, first + signal->skew, count, &codes, err));
        unpacked_skew = signal->skew;
        (differences ? add_differences : to_physical)(signal, &at->state[s], codes + place, count,
                                                      stride, row);
    }
    return UN_OK;
}

static un_status read_in_segment(un_wfdb_source *wfdb, size_t frames, double *const *rows,
                                 size_t to, un_error *err) {
    cursor *at = wfdb->cursor;
    int64_t first = wfdb->file.position - at->start;
    group g = {.segment = &wfdb->segment[at->index]};
    bool present[UN_MAX_CHANNELS] = {0};
    for (size_t s = 0; s < g.segment->signals; s++)
        if (g.segment->signal[s].channel >= 0) present[g.segment->signal[s].channel] = true;
    for (uint32_t c = 0; c < wfdb->file.source.layout.channels; c++)
        if (!present[c]) un_fill_gap(rows[c], to, frames, wfdb->file.channel[c].per_frame);
    for (; g.first < g.segment->signals; g.first = g.end) {
        g.format = g.segment->signal[g.first].format;
        g.end = un_wfdb_group(g.segment, g.first, &g.frame_samples);
        for (size_t done = 0, count; done < frames; done += count) {
            count = un_min(frames - done, block_frames(&g));
            UN_TRY(read_block(at, &g, first + (int64_t)done, count, rows, to + done, err));
        }
    }
    return UN_OK;
}

/* Writers that compute no checksum state 0. */
static void verify_checksums(un_wfdb_source *wfdb) {
    const un_wfdb_header *segment = &wfdb->segment[wfdb->cursor->index];
    for (size_t s = 0; s < segment->signals && !segment->is_cut; s++) {
        const un_wfdb_signal *signal = &segment->signal[s];
        if (signal->format && signal->channel >= 0 && signal->checksum && !signal->skew &&
            (uint16_t)signal->checksum != (uint16_t)wfdb->cursor->state[s].checksum)
            un_note(&wfdb->file.notes, "A checksum in its header does not match the samples: the "
                                       "signal file may be damaged.");
    }
}

static un_status read_wfdb(un_source *source, double *const *rows, size_t frames, size_t *got,
                           un_error *err) {
    un_wfdb_source *wfdb = (un_wfdb_source *)source;
    cursor *at = wfdb->cursor;
    int64_t *position = &wfdb->file.position;
    if (*position == 0) at->index = 0, at->start = 0;
    frames = un_source_frames_left(&wfdb->file, frames);
    for (*got = 0; *got < frames;) {
        while (*position == at->start + wfdb->segment[at->index].frames)
            at->start += wfdb->segment[at->index++].frames;
        if (*position == at->start) UN_TRY(open_segment(wfdb, err));
        size_t left = (size_t)(at->start + wfdb->segment[at->index].frames - *position);
        size_t count = un_min(frames - *got, left);
        UN_TRY(read_in_segment(wfdb, count, rows, *got, err));
        if (count == left) verify_checksums(wfdb);
        *got += count;
        *position += (int64_t)count;
    }
    return UN_OK;
}

un_status un_wfdb_start_reading(un_wfdb_source *wfdb, un_error *err) {
    wfdb->cursor = un_pool_take(wfdb->file.pool, 1, sizeof *wfdb->cursor);
    if (!wfdb->cursor) return UN_OUT_OF_MEMORY(err);
    wfdb->file.source.read = read_wfdb;
    wfdb->file.release = close_segment;
    return UN_OK;
}
