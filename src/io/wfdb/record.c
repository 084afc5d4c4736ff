/* Opening a record: its segments, its channels and its length. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/wfdb/wfdb.h"

size_t un_wfdb_group(const un_wfdb_header *header, size_t first, int64_t *frame_samples) {
    size_t end = first;
    for (*frame_samples = 0; end < header->signals; end++) {
        if (strcmp(header->signal[end].file, header->signal[first].file) != 0) break;
        *frame_samples += header->signal[end].per_frame;
    }
    return end;
}

static un_status disagree(const un_wfdb_header *header, const char *how, un_error *err) {
    return UN_FAIL(err, UN_EDATA, "%s: %s; correct the header, or fetch it again", header->path,
                   how);
}

/* The whole frames that all of a segment's files hold, or -1 if it has none. */
static un_status count_stored(const un_wfdb_header *header, un_files *files, int64_t *frames,
                              un_error *err) {
    int64_t total = 0;
    *frames = -1;
    for (size_t s = 0, end; s < header->signals; s = end) {
        const un_wfdb_signal *first = &header->signal[s];
        int64_t frame_samples;
        end = un_wfdb_group(header, s, &frame_samples);
        total += frame_samples;
        if (frame_samples < 1 || total > UN_WFDB_LARGEST_FRAME)
            return disagree(header, "a frame has more than 65536 samples", err);
        for (size_t k = s; k < end; k++)
            if (header->signal[k].format != first->format)
                return disagree(header, "signals that share a file differ in their format", err);
        if (!first->format) continue;
        char path[PATH_MAX];
        un_input input;
        un_wfdb_beside(path, header->path, un_span_of(first->file), "");
        UN_TRY(un_wfdb_open_file(&input, path, header->path, err));
        close(input.descriptor);
        UN_TRY(un_files_protect(files, path, err));
        int64_t bytes = input.size > first->offset ? input.size - first->offset : 0;
        int64_t stored = un_wfdb_samples_in(first->format, bytes) / frame_samples;
        if (*frames < 0 || stored < *frames) *frames = stored;
    }
    return UN_OK;
}

static un_status read_segments(un_wfdb_source *wfdb, un_files *files, un_error *err) {
    un_wfdb_header *whole = &wfdb->header;
    wfdb->segment = whole->segments ? whole->segment : whole;
    wfdb->segments = whole->segments ? whole->segments : 1;
    for (size_t i = 0; i < whole->segments; i++) {
        un_wfdb_header *segment = &whole->segment[i];
        int64_t frames = segment->frames;
        if (!segment->path) continue;
        UN_TRY(un_wfdb_read_header(segment, segment->path, wfdb->file.pool, err));
        UN_TRY(un_files_protect(files, segment->path, err));
        if (segment->segments) return disagree(segment, "a segment has segments of its own", err);
        segment->frames = frames;
    }
    return UN_OK;
}

/* A file that stops early ends the record there if it is the last, and otherwise leaves a gap. */
static un_status find_length(un_wfdb_source *wfdb, un_files *files, un_error *err) {
    un_file_source *file = &wfdb->file;
    double total = 0, all_stored = 0;
    for (size_t i = 0; i < wfdb->segments; i++) {
        un_wfdb_header *segment = &wfdb->segment[i];
        UN_TRY(count_stored(segment, files, &segment->stored, err));
        int64_t stored = segment->stored;
        if (segment == &wfdb->header && segment->frames <= 0)
            segment->frames = stored < 0 ? 0 : stored;
        segment->is_cut = stored >= 0 && stored < segment->frames;
        if (segment->is_cut && i + 1 == wfdb->segments) {
            un_source_note_early_end(file, (int64_t)total + stored,
                                     (int64_t)total + segment->frames, "frames");
            segment->frames = stored;
        } else if (segment->is_cut) {
            un_note(&file->notes, "A segment stops early; the rest of it counts as missing.");
        }
        total += (double)segment->frames;
        if (stored > 0) all_stored += (double)(stored < segment->frames ? stored : segment->frames);
        if (total > 0x1p53) break;
    }
    if (total - all_stored > un_source_most_gap_frames(file, all_stored))
        return disagree(&wfdb->header, "its gaps are over 100 times as long as its signals", err);
    file->source.layout.frames = (int64_t)total;
    return UN_OK;
}

/* After a layout segment, signals are matched by their labels, and otherwise by their places. */
static un_status match_signals(un_wfdb_source *wfdb, un_wfdb_header *segment,
                               const un_wfdb_header *model, un_error *err) {
    bool by_label = model != segment && model->frames == 0, taken[UN_MAX_CHANNELS] = {0};
    for (size_t s = 0; s < segment->signals; s++) {
        un_wfdb_signal *signal = &segment->signal[s];
        size_t c = by_label ? 0 : s;
        while (by_label && c < model->signals &&
               (taken[c] || !un_same_text(model->signal[c].label, signal->label)))
            c++;
        if (c >= model->signals) {
            un_note(&wfdb->file.notes, "Signals that its layout does not list are left out.");
            continue;
        }
        if (signal->per_frame != model->signal[c].per_frame)
            return disagree(segment, "a signal's samples per frame differ from the record's", err);
        taken[c] = true;
        signal->channel = (int32_t)c;
        const un_wfdb_signal **first = &wfdb->signal_of[c];
        if (!*first || (!(*first)->format && signal->format)) *first = signal;
        wfdb->scales_vary |= signal->format && ((*first)->scale.gain != signal->scale.gain ||
                                                (*first)->scale.baseline != signal->scale.baseline);
    }
    return UN_OK;
}

static un_status describe_channels(un_wfdb_source *wfdb, un_error *err) {
    un_file_source *file = &wfdb->file;
    const un_wfdb_header *model = wfdb->segment, *end = wfdb->segment + wfdb->segments;
    while (model < end && !model->path) model++;
    if (model == end) return disagree(&wfdb->header, "all of its segments are gaps", err);
    UN_TRY(un_source_set_channels(file, (int64_t)model->signals, err));
    wfdb->signal_of = un_pool_take(file->pool, model->signals, sizeof *wfdb->signal_of);
    if (!wfdb->signal_of) return UN_OUT_OF_MEMORY(err);
    for (size_t i = 0; i < wfdb->segments; i++)
        UN_TRY(match_signals(wfdb, &wfdb->segment[i], model, err));
    un_layout *layout = &file->source.layout;
    for (uint32_t c = 0; c < layout->channels; c++) {
        const un_wfdb_signal *signal = wfdb->signal_of[c];
        double step = wfdb->scales_vary ? 0 : 1 / signal->scale.gain;
        file->channel[c] = (un_channel){.label = un_label(file->pool, signal->label),
                                        .unit = un_label(file->pool, signal->unit),
                                        .per_frame = (uint32_t)signal->per_frame,
                                        .step = step,
                                        .zero = (double)-signal->scale.baseline * step};
        if (signal->format && signal->format->bits > layout->bits)
            layout->bits = signal->format->bits;
    }
    un_source_find_markers(file);
    return file->pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static bool exists(const char *path) {
    struct stat about;
    return stat(path, &about) == 0 && !S_ISDIR(about.st_mode);
}

static bool header_names(const char *header_path, const char *path, bool *lacked_memory) {
    un_pool pool = {0};
    un_wfdb_header header;
    bool found = false;
    if (un_wfdb_read_header(&header, header_path, &pool, NULL) == UN_OK)
        for (size_t s = 0; header.signal && s < header.signals; s++)
            found |= strcmp(header.signal[s].file, un_wfdb_name(path).start) == 0;
    *lacked_memory = pool.failed;
    un_pool_free(&pool);
    return found;
}

static bool find_header(const char *path, char header_path[PATH_MAX], bool *lacked_memory) {
    un_span name = un_wfdb_name(path), extension = un_span_of(un_extension(path));
    bool is_header = un_is_one_of(extension, "hea|");
    if (strcmp(path, "-") == 0) return false;
    if (is_header || !exists(path)) {
        un_wfdb_beside(header_path, path, un_span_of(name.start), is_header ? "" : ".hea");
        return is_header || exists(header_path);
    }
    un_wfdb_beside(header_path, path, name, ".hea");
    /* A sound file or EDF that a header describes says more about itself. */
    return exists(header_path) && !un_is_one_of(extension, "wav|edf|") &&
           (un_is_one_of(extension, "dat|") || header_names(header_path, path, lacked_memory));
}

un_status un_wfdb_open(un_files *files, const char *path, un_source **source, un_error *err) {
    char header_path[PATH_MAX];
    bool lacked_memory = false;
    if (!find_header(path, header_path, &lacked_memory))
        return lacked_memory ? UN_OUT_OF_MEMORY(err) : UN_OK;
    un_pool *pool = un_files_pool(files);
    un_input *input = un_pool_take(pool, 1, sizeof *input);
    if (input) input->name = un_pool_copy(pool, header_path);
    un_wfdb_source *wfdb =
        input && input->name ? un_source_create(files, input, UN_WFDB, sizeof *wfdb) : NULL;
    if (!wfdb) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_files_claim_record(files, header_path, err));
    UN_TRY(un_wfdb_read_header(&wfdb->header, input->name, pool, err));
    UN_TRY(read_segments(wfdb, files, err));
    UN_TRY(describe_channels(wfdb, err));
    UN_TRY(find_length(wfdb, files, err));
    UN_TRY(un_wfdb_find_annotations(wfdb, files, err));
    wfdb->file.start = un_wfdb_start(&wfdb->header);
    *source = &wfdb->file.source;
    (*source)->layout.rate = wfdb->header.rate;
    (*source)->layout.format = "WFDB";
    return un_wfdb_start_reading(wfdb, err);
}
