#include "io/options.h"

#include <string.h>

#include "base/option_text.h"
#include "base/status.h"
#include "unnoise/stream.h"

#define CHOICE(option, field, what, ...)                                                           \
    .name = (option), .type = UN_OPT_CHOICE, .offset = offsetof(un_file_options, field),           \
    .help = (what), .choices = (const char *const[]) {                                             \
        __VA_ARGS__, NULL                                                                          \
    }

const un_option un_file_option_table[] = {
    {CHOICE("format", format, "the format of an output whose name does not tell it", "auto", "wav",
            "rf64", "w64", "aiff", "caf", "au", "flac", "ogg", "opus", "mp3", "raw", "edf", "bdf",
            "npy", "csv", "tsv", "txt")},
    {CHOICE("encoding", encoding, "how a sound, raw or NumPy output stores samples", "auto", "s16",
            "s24", "s32", "f32", "f64")},
    {CHOICE("raw", raw, "the samples of an input that has no header", "none", "u8", "s8", "s16le",
            "s16be", "s24le", "s24be", "s32le", "s32be", "f32le", "f32be", "f64le", "f64be")},
    {.name = "raw-channels",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_file_options, raw_channels),
     .def = 1,
     .min = 1,
     .max = UN_MAX_CHANNELS,
     .value_name = "N",
     .help = "how many channels such an input has"},
    {CHOICE("separator", separator, "what parts a table's columns", "auto", "tab", "semicolon",
            "bar", "comma", "space")},
    {CHOICE("decimal", decimal, "a table's decimal mark", "auto", "point", "comma")},
    {.name = "time-column",
     .type = UN_OPT_TEXT,
     .offset = offsetof(un_file_options, time_column),
     .value_name = "C",
     .help = "the column of a table that holds the time: its number, its label, or none"},
    {CHOICE("time-unit", time_unit, "the unit of that column", "auto", "s", "ms", "us", "ns",
            "days")},
    {CHOICE("axes", axes, "how a NumPy array is laid out", "auto", "frames-first",
            "channels-first")},
    {0},
};

static const un_option job_options[] = {
    {.name = "rate", .type = UN_OPT_REAL, .offset = offsetof(un_file_options, rate), .max = 1e12},
    {.name = "stream", .type = UN_OPT_FLAG, .offset = offsetof(un_file_options, stream)},
    {0},
};

static const un_option *find(const un_option *table, const char *name) {
    for (const un_option *row = table; row->name; row++)
        if (strcmp(row->name, name) == 0) return row;
    return NULL;
}

un_status un_file_options_set(un_file_options *options, un_pool *pool, const char *name,
                              const char *value, un_error *err) {
    const un_option *row = find(un_file_option_table, name);
    if (!row) row = find(job_options, name);
    if (!row) return UN_OK;
    void *field = (char *)options + row->offset;
    if (row->type != UN_OPT_TEXT) return un_option_parse(row, field, value, err);
    *(const char **)field = un_pool_copy(pool, value);
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

const char *un_file_choice(const char *name, uint32_t index) {
    const un_option *row = find(un_file_option_table, name);
    return row ? row->choices[index] : "";
}
