/* The source and the sink that live in memory. */
#include <string.h>

#include "base/common.h"
#include "base/memory.h"
#include "base/status.h"
#include "unnoise/stream.h"

typedef struct {
    un_source source;
    const double *samples;
    size_t position;
    un_channel channel[];
} array_source;

static un_status read_array(un_source *source, double *const *rows, size_t frames, size_t *got,
                            un_error *err) {
    (void)err;
    array_source *array = (array_source *)source;
    size_t channels = source->layout.channels;
    size_t count = *got = un_min(frames, (size_t)source->layout.frames - array->position);
    for (size_t c = 0; c < channels; c++)
        for (size_t n = 0; n < count; n++)
            rows[c][n] = array->samples[(array->position + n) * channels + c];
    array->position += count;
    return UN_OK;
}

static un_status rewind_array(un_source *source, un_error *err) {
    (void)err;
    ((array_source *)source)->position = 0;
    return UN_OK;
}

static void close_array_source(un_source *source) { un_free(source); }

un_status un_array_source(un_source **source, const double *samples, size_t frames,
                          uint32_t channels, double rate, un_error *err) {
    if (channels < 1 || channels > UN_MAX_CHANNELS)
        return UN_FAIL(err, UN_EINVAL, "channels is %u; use 1 to %d", channels, UN_MAX_CHANNELS);
    array_source *array = un_alloc(1, sizeof *array + channels * sizeof *array->channel);
    if (!array) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < channels; c++) array->channel[c].per_frame = 1;
    array->samples = samples;
    array->source = (un_source){.name = "the array",
                                .layout = {.rate = rate,
                                           .frames = (int64_t)frames,
                                           .channels = channels,
                                           .channel = array->channel,
                                           .bits = 64,
                                           .is_float = true},
                                .read = read_array,
                                .rewind = rewind_array,
                                .close = close_array_source};
    *source = &array->source;
    return UN_OK;
}

typedef struct {
    un_sink sink;
    double *samples;
    size_t frames, capacity;
    uint32_t channels;
} array_sink;

static un_status begin_array(un_sink *sink, const un_layout *layout, un_source *like,
                             un_error *err) {
    (void)like;
    for (uint32_t c = 0; c < layout->channels; c++)
        if (layout->channel[c].per_frame != 1)
            return UN_FAIL(err, UN_EDATA, "an array cannot hold channels of different rates");
    array_sink *array = (array_sink *)sink;
    array->channels = layout->channels;
    array->frames = array->capacity = 0;
    return UN_OK;
}

static un_status write_array(un_sink *sink, const double *const *rows, size_t frames,
                             un_error *err) {
    array_sink *array = (array_sink *)sink;
    size_t channels = array->channels, frame_bytes = channels * sizeof(double);
    if (array->frames + frames > array->capacity) {
        size_t capacity = un_max(array->frames + frames, 2 * array->capacity);
        double *larger = un_alloc(capacity, frame_bytes);
        if (!larger) return UN_OUT_OF_MEMORY(err);
        if (array->frames) memcpy(larger, array->samples, array->frames * frame_bytes);
        un_free(array->samples);
        array->samples = larger;
        array->capacity = capacity;
    }
    for (size_t c = 0; c < channels; c++)
        for (size_t n = 0; n < frames; n++)
            array->samples[(array->frames + n) * channels + c] = rows[c][n];
    array->frames += frames;
    return UN_OK;
}

static un_status finish_array(un_sink *sink, un_error *err) {
    (void)sink, (void)err;
    return UN_OK;
}

static void close_array_sink(un_sink *sink) {
    un_free(((array_sink *)sink)->samples);
    un_free(sink);
}

un_status un_array_sink(un_sink **sink, un_error *err) {
    array_sink *array = un_alloc(1, sizeof *array);
    if (!array) return UN_OUT_OF_MEMORY(err);
    array->sink = (un_sink){.name = "the array",
                            .begin = begin_array,
                            .write = write_array,
                            .finish = finish_array,
                            .close = close_array_sink};
    *sink = &array->sink;
    return UN_OK;
}

const double *un_array_sink_samples(const un_sink *sink, size_t *frames, uint32_t *channels) {
    const array_sink *array = (const array_sink *)sink;
    *frames = array->frames;
    *channels = array->channels;
    return array->samples;
}
