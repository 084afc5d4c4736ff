#include "io/sink.h"

#include "base/layout.h"

static bool is_axis(const un_channel *channel) {
    return channel->untouched &&
           (channel->content == UN_HOLDS_TIME || channel->content == UN_HOLDS_COUNTER);
}

static un_status take_channels(un_file_sink *file, const un_layout *layout, un_error *err) {
    un_channel *channel = un_pool_take(file->pool, layout->channels, sizeof *channel);
    file->taken_from = un_pool_take(file->pool, layout->channels, sizeof *file->taken_from);
    file->rows = un_pool_take(file->pool, layout->channels, sizeof *file->rows);
    if (file->pool->failed) return UN_OUT_OF_MEMORY(err);
    uint32_t count = 0;
    for (uint32_t c = 0; c < layout->channels; c++) {
        if ((file->writer->keeps_rate || file->sink.is_audio) && is_axis(&layout->channel[c]))
            continue;
        channel[count] = layout->channel[c];
        file->taken_from[count++] = c;
    }
    if (count < layout->channels) un_note(&file->notes, "Time and counter columns are left out.");
    file->layout = *layout;
    file->layout.channel = channel;
    file->layout.channels = count;
    return UN_OK;
}

static un_status begin_file(un_sink *sink, const un_layout *layout, un_source *like,
                            un_error *err) {
    un_file_sink *file = (un_file_sink *)sink;
    file->like = like ? like->layout.file : NULL;
    UN_TRY(take_channels(file, layout, err));
    bool only_annotations = file->writer->family == UN_EDF && un_sink_like(file, UN_EDF);
    if (file->layout.channels == 0 && !only_annotations)
        return UN_FAIL(err, UN_EDATA, "there is no signal to write to %s", sink->name);
    if (!sink->any_rates && !un_has_one_rate(&file->layout))
        return UN_FAIL(err, UN_EINVAL,
                       "%s cannot hold channels of different rates; pick those of one rate with "
                       "--channel, or write .edf or .hea",
                       sink->name);
    if (file->writer->keeps_rate && file->layout.channels && !(layout->rate > 0))
        return UN_FAIL(err, UN_EINVAL, "%s needs a sampling rate, and %s states none; give --rate",
                       sink->name, like ? like->name : "the input");
    return file->writer->begin(file, err);
}

static un_status write_file(un_sink *sink, const double *const *rows, size_t frames,
                            un_error *err) {
    un_file_sink *file = (un_file_sink *)sink;
    for (uint32_t c = 0; c < file->layout.channels; c++) file->rows[c] = rows[file->taken_from[c]];
    UN_TRY(file->writer->write(file, file->rows, frames, err));
    file->position += (int64_t)frames;
    bool is_awaited = un_files_options(file->files)->stream && !file->output.seekable;
    return is_awaited || file->output.status ? un_output_flush(&file->output, err) : UN_OK;
}

static un_status finish_file(un_sink *sink, un_error *err) {
    un_file_sink *file = (un_file_sink *)sink;
    UN_TRY(file->writer->finish(file, err));
    if (file->like && file->like->extras && !file->keeps_extras)
        un_note(&file->notes, "The input's %s are left out.", file->like->extras);
    return un_output_finish(&file->output, err);
}

static void close_file(un_sink *sink) {
    un_file_sink *file = (un_file_sink *)sink;
    if (file->writer->release) file->writer->release(file);
}

un_status un_sink_create(un_files *files, const char *path, const char *format,
                         const un_writer *writer, un_sink **sink, un_error *err) {
    un_pool *pool = un_files_pool(files);
    un_file_sink *file = un_pool_take(pool, 1, writer->size);
    path = un_pool_copy(pool, path);
    if (!file || !path) return UN_OUT_OF_MEMORY(err);
    file->writer = writer;
    file->path = path;
    file->format = format;
    file->files = files;
    file->pool = pool;
    UN_TRY(writer->open ? writer->open(file, err)
                        : un_output_open(&file->output, files, path, err));
    file->sink = (un_sink){.name = file->output.name,
                           .is_audio = writer->family == UN_AUDIO || writer->family == UN_RAW,
                           .any_rates = writer->any_rates,
                           .begin = begin_file,
                           .write = write_file,
                           .finish = finish_file,
                           .close = close_file,
                           .notice = file->notes.text};
    *sink = &file->sink;
    return un_files_keep(files, NULL, *sink, err);
}

const void *un_sink_like(const un_file_sink *file, un_family family) {
    return file->like && file->like->family == family ? file->like : NULL;
}

bool un_sink_mirrors_like(const un_file_sink *file) {
    if (!file->like || file->layout.channels != file->like->source.layout.channels) return false;
    for (uint32_t c = 0; c < file->layout.channels; c++)
        if (file->layout.channel[c].origin != (int32_t)c) return false;
    return true;
}
