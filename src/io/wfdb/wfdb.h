/* WFDB records, as PhysioNet's header(5), signal(5) and annot(5) describe them.
 *
 * A record is a header of text, the signal files that it names, and any annotation files. Its
 * header may instead list segments, which are records that follow one another in time. */
#ifndef UN_IO_WFDB_H
#define UN_IO_WFDB_H

#include <limits.h>

#include "io/sink.h"

/* `samples` samples are packed into each group of `bytes` bytes. */
typedef struct {
    int code;
    uint32_t bits, samples, bytes;
    bool writable;
} un_wfdb_format;

enum { UN_WFDB_DIFFERENCES = 8, UN_WFDB_LARGEST_GROUP = 4, UN_WFDB_LARGEST_FRAME = 1 << 16 };

const un_wfdb_format *un_wfdb_find_format(int64_t code); /* Or NULL. */
int32_t un_wfdb_missing(const un_wfdb_format *format);   /* The lowest code marks a gap. */
int64_t un_wfdb_samples_in(const un_wfdb_format *format, int64_t bytes);
void un_wfdb_unpack(const un_wfdb_format *format, const uint8_t *bytes, size_t groups,
                    int32_t *codes);
void un_wfdb_pack(const un_wfdb_format *format, const int32_t *codes, size_t groups,
                  uint8_t *bytes);

/* A code d stands for (d - baseline) / gain. */
typedef struct {
    double gain;
    int64_t baseline, resolution, adc_zero;
} un_wfdb_scale;

typedef struct {
    const char *file;
    const un_wfdb_format *format; /* NULL if nothing is stored. */
    int64_t per_frame, skew, offset, initial, checksum;
    un_wfdb_scale scale;
    un_span label, unit;
    int32_t channel; /* In the whole record, or -1. */
} un_wfdb_signal;

typedef struct un_wfdb_header un_wfdb_header;
struct un_wfdb_header {
    const char *path;
    char *text;
    double rate;
    int64_t frames;           /* -1 if it is not stated. */
    int64_t stored;           /* The frames that its files hold, or -1 if it has none. */
    bool is_cut;              /* They hold fewer than it states. */
    un_span counter, started; /* What follows the rate, and the time and date. */
    un_wfdb_signal *signal;
    size_t signals;
    un_wfdb_header *segment; /* Of which only `path` and `frames` are set. A gap has no path. */
    size_t segments;
};

un_status un_wfdb_read_header(un_wfdb_header *header, const char *path, un_pool *pool,
                              un_error *err);
un_start un_wfdb_start(const un_wfdb_header *header);
/* Moves *line to the next line of the text that is not empty. Start it at {text, text}. */
bool un_wfdb_next_line(un_span *line);

/* The path of a file in the same folder as `path`. */
void un_wfdb_beside(char beside[PATH_MAX], const char *path, un_span name, const char *suffix);
/* The record's name: that of a file, without its folder and extension. */
un_span un_wfdb_name(const char *path);
/* A regular file, which the caller closes. */
un_status un_wfdb_open_file(un_input *input, const char *path, const char *header_path,
                            un_error *err);

enum { UN_WFDB_MOST_ANNOTATORS = 64 };

typedef struct {
    un_file_source file;
    un_wfdb_header header;
    un_wfdb_header *segment; /* A record of one segment is its own. */
    size_t segments;
    const un_wfdb_signal **signal_of; /* For each channel: where it is first described. */
    bool scales_vary;                 /* From one segment to another. */
    const char *annotation[UN_WFDB_MOST_ANNOTATORS];
    size_t annotations;
    struct un_wfdb_cursor *cursor;
} un_wfdb_source;

/* Leaves *source as it is unless `path` names a record: as "100", "100.hea" or "100.dat". */
un_status un_wfdb_open(un_files *files, const char *path, un_source **source, un_error *err);
un_status un_wfdb_start_reading(un_wfdb_source *wfdb, un_error *err);
/* Lists the annotation files beside the header, and shields them. */
un_status un_wfdb_find_annotations(un_wfdb_source *wfdb, un_files *files, un_error *err);
/* Tells of annotation files with the output's name, but for those that `copied` (or NULL) replaces.
 */
void un_wfdb_note_older_annotations(un_file_sink *file, const un_wfdb_source *copied);
/* The signals from `first` on that share its file. Returns their end, and their samples a frame. */
size_t un_wfdb_group(const un_wfdb_header *header, size_t first, int64_t *frame_samples);

extern const un_writer un_wfdb_writer;

#endif
