#include "io/source.h"

#include <inttypes.h>
#include <math.h>

#include "base/layout.h"

bool un_start_set_date(un_start *start, int64_t year, int64_t month, int64_t day) {
    static const int days[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > days[month - 1])
        return false;
    start->year = (int)year;
    start->month = (int)month;
    start->day = (int)day;
    return true;
}

static un_status rewind_file(un_source *source, un_error *err) {
    (void)err;
    ((un_file_source *)source)->position = 0;
    return UN_OK;
}

static void close_file(un_source *source) {
    un_file_source *file = (un_file_source *)source;
    if (file->release) file->release(file);
}

void *un_source_create(un_files *files, un_input *input, un_family family, size_t size) {
    un_file_source *file = un_pool_take(un_files_pool(files), 1, size);
    if (!file) return NULL;
    file->source = (un_source){.name = input->name,
                               .layout = {.frames = -1, .file = file},
                               .rewind = un_input_is_live(input) ? NULL : rewind_file,
                               .close = close_file,
                               .notice = file->notes.text};
    file->family = family;
    file->input = input;
    file->pool = un_files_pool(files);
    return un_files_keep(files, &file->source, NULL, NULL) == UN_OK ? file : NULL;
}

un_status un_source_set_channels(un_file_source *file, int64_t channels, un_error *err) {
    if (channels > UN_MAX_CHANNELS)
        return UN_BAD_FILE(file, err,
                           "it has %" PRId64 " channels; split it into files of at most %d",
                           channels, UN_MAX_CHANNELS);
    file->channel = un_pool_take(file->pool, (size_t)channels, sizeof *file->channel);
    if (!file->channel) return UN_OUT_OF_MEMORY(err);
    for (int64_t c = 0; c < channels; c++) file->channel[c].per_frame = 1;
    file->source.layout.channels = (uint32_t)channels;
    file->source.layout.channel = file->channel;
    return UN_OK;
}

size_t un_source_frames_left(const un_file_source *file, size_t frames) {
    int64_t total = file->source.layout.frames;
    if (total < 0 || (uint64_t)(total - file->position) >= frames) return frames;
    return (size_t)(total - file->position);
}

void un_source_note_early_end(un_file_source *file, int64_t found, int64_t promised,
                              const char *things) {
    un_note(&file->notes,
            "It stops early, after %" PRId64 " of %" PRId64 " %s, and was read that far.", found,
            promised, things);
}

void un_source_note_length(un_file_source *file, int64_t frames) {
    if (frames == 0) un_note(&file->notes, "It holds no samples.");
}

double un_source_most_gap_frames(const un_file_source *file, double stored_frames) {
    const double any_file_samples = 0x1p26, times_stored = 100;
    double frame_samples = fmax(1, (double)un_frame_samples(&file->source.layout));
    return fmax(any_file_samples / frame_samples, times_stored * stored_frames);
}

void un_fill_gap(double *row, size_t first_frame, size_t frames, size_t per_frame) {
    for (size_t n = 0; n < frames * per_frame; n++) row[first_frame * per_frame + n] = NAN;
}

void un_source_find_markers(un_file_source *file) {
    for (uint32_t c = 0; c < file->source.layout.channels; c++) {
        un_channel *channel = &file->channel[c];
        if (!un_mentions(channel->label, UN_MARKER_WORDS)) continue;
        channel->auxiliary = true;
        channel->content = UN_HOLDS_MARKERS;
    }
}
