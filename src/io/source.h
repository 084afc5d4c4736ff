/* What the sources of all formats share. Each format's struct begins with a un_file_source. */
#ifndef UN_IO_SOURCE_H
#define UN_IO_SOURCE_H

#include "io/input.h"
#include "io/words.h"

typedef enum { UN_AUDIO, UN_RAW, UN_NPY, UN_EDF, UN_WFDB, UN_TABLE } un_family;

typedef struct {
    int year, month, day; /* 0 if unknown. */
    double seconds;       /* Since midnight. */
    bool known;
} un_start;

/* False, and nothing is set, if there is no such day. */
bool un_start_set_date(un_start *start, int64_t year, int64_t month, int64_t day);

typedef struct un_file_source un_file_source;
struct un_file_source {
    un_source source;
    un_family family;
    un_input *input;
    un_pool *pool;       /* That of the files. */
    un_channel *channel; /* The layout's. */
    un_notes notes;
    un_start start;
    const char *extras; /* What only its own format can hold, such as "annotations", or NULL. */
    int64_t position;   /* Frames read so far. Rewinding sets it to 0 and does no more. */
    void (*release)(un_file_source *file); /* For what is not in the pool. May be NULL. */
};

/* Makes a zeroed struct of `size` bytes that belongs to `files`. NULL if memory runs out. */
void *un_source_create(un_files *files, un_input *input, un_family family, size_t size);
/* Gives it channels of one sample a frame. */
un_status un_source_set_channels(un_file_source *file, int64_t channels, un_error *err);
/* As many of `frames` as lie before the end. */
size_t un_source_frames_left(const un_file_source *file, size_t frames);
void un_source_note_early_end(un_file_source *file, int64_t found, int64_t promised,
                              const char *things);
/* For a source whose length is known, or has just become known. */
void un_source_note_length(un_file_source *file, int64_t frames);
/* A header alone can claim a gap of any length. This many frames of gaps are believed. */
double un_source_most_gap_frames(const un_file_source *file, double stored_frames);
void un_fill_gap(double *row, size_t first_frame, size_t frames, size_t per_frame);

#define UN_MARKER_WORDS                                                                            \
    "status|trigger|triggers|trig|trg|marker|markers|mark|mrk|mkr|event|events|sti|stim|"          \
    "annotation|annotations|hypnogram|"

/* Marks channels whose labels say that they hold triggers or status bits. */
void un_source_find_markers(un_file_source *file);

/* Fails with the file's name before the message. */
#define UN_BAD_FILE(file, err, format, ...)                                                        \
    UN_FAIL(err, UN_EDATA, "%s: " format, (file)->source.name, __VA_ARGS__)

#endif
