/* What the sinks of all formats share. Each format's struct begins with a un_file_sink. */
#ifndef UN_IO_SINK_H
#define UN_IO_SINK_H

#include "io/output.h"
#include "io/source.h"

typedef struct un_file_sink un_file_sink;

typedef struct {
    un_family family;
    size_t size;     /* Of the format's struct. */
    bool any_rates;  /* It holds channels of different rates. */
    bool keeps_rate; /* It states the rate, so it needs one, and takes no time column. */
    /* May be NULL, for a format of one file, whose name is the path. */
    un_status (*open)(un_file_sink *file, un_error *err);
    un_status (*begin)(un_file_sink *file, un_error *err);
    un_status (*write)(un_file_sink *file, const double *const *rows, size_t frames, un_error *err);
    un_status (*finish)(un_file_sink *file, un_error *err);
    void (*release)(un_file_sink *file); /* May be NULL. */
} un_writer;

struct un_file_sink {
    un_sink sink;
    const un_writer *writer;
    const char *path;
    const char *format; /* A choice of --format, or "" to follow the input. */
    un_files *files;
    un_pool *pool;
    un_output output;
    un_notes notes;
    /* From `begin` on: */
    un_layout layout;           /* Without the channels that the format leaves out. */
    const un_file_source *like; /* Or NULL. */
    bool keeps_extras;          /* Set by a writer that carries over those of `like`. */
    int64_t position;           /* Frames written so far. */
    uint32_t *taken_from;       /* For each channel: its row in what the job writes. */
    const double **rows;
};

un_status un_sink_create(un_files *files, const char *path, const char *format,
                         const un_writer *writer, un_sink **sink, un_error *err);
/* The source whose header is to be kept, if it is of this family. */
const void *un_sink_like(const un_file_sink *file, un_family family);
/* Whether the channels stand for those of that source, all of them and in order. */
bool un_sink_mirrors_like(const un_file_sink *file);

#endif
