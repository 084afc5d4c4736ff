/* The mixing and the unmixing matrix, written like recordings: a row of the matrix is a frame. */
#include "jobs/derived.h"
#include "jobs/separate.h"

static un_status write_matrix(un_sink *sink, const double *matrix, uint32_t rows,
                              const un_channel *column, uint32_t columns, un_pool *pool,
                              un_error *err) {
    if (!sink) return UN_OK;
    un_layout layout = {.rate = sink->is_audio ? 1 : 0,
                        .frames = rows,
                        .channels = columns,
                        .channel = column,
                        .bits = 64,
                        .is_float = true};
    double **table = un_pool_rows(pool, columns, rows);
    if (!table) return UN_OUT_OF_MEMORY(err);
    for (uint32_t i = 0; i < rows * columns; i++) table[i % columns][i / columns] = matrix[i];
    UN_TRY(sink->begin(sink, &layout, NULL, err));
    UN_TRY(sink->write(sink, (const double *const *)table, rows, err));
    return sink->finish(sink, err);
}

un_status un_separate_write_matrices(const un_feed *feed, const un_separation *found,
                                     un_sink *mixing, un_sink *unmixing, un_error *err) {
    if (!mixing && !unmixing) return UN_OK;
    if (!found->mixing)
        return UN_FAIL(err, UN_EDATA,
                       "the sources of %s reach the channels with delays, so no one matrix mixes "
                       "them; --method newton finds the nearest",
                       feed->primary->name);
    un_pool *pool = &feed->task->pool;
    un_channel *sources = un_pool_take(pool, found->sources, sizeof *sources);
    un_channel *channels = un_pool_take(pool, found->channels, sizeof *channels);
    if (!sources || !channels || !un_label_sources(sources, found->sources, pool))
        return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < found->channels; c++) {
        const char *label = feed->primary->layout.channel[feed->channel_of[c]].label;
        channels[c] = (un_channel){.label = label, .per_frame = 1, .origin = -1};
    }
    UN_TRY(
        write_matrix(mixing, found->mixing, found->channels, sources, found->sources, pool, err));
    return write_matrix(unmixing, found->unmixing, found->sources, channels, found->channels, pool,
                        err);
}
