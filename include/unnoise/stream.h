/* Sources and sinks: a file, a pipe and an array look alike to a job.
 *
 * Samples travel as doubles in physical units (audio: -1 to 1), one row for each channel. A sample
 * that is not finite is a gap. To make your own source or sink, put the struct first in yours. */
#ifndef UNNOISE_STREAM_H
#define UNNOISE_STREAM_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { UN_MAX_CHANNELS = 1024 };

typedef enum { UN_HOLDS_SIGNAL, UN_HOLDS_TIME, UN_HOLDS_COUNTER, UN_HOLDS_MARKERS } un_content;

typedef struct {
    const char *label, *unit; /* NULL if there is none. */
    uint32_t per_frame;       /* Samples in a frame: 1 unless the channels' rates differ. */
    bool auxiliary;           /* Time, a counter or markers: never filtered. */
    /* For sinks, about the source given to `begin`: */
    bool untouched; /* The samples are that source's own, so its stored bits may be copied. */
    int32_t origin; /* Its channel, from 0, that this one stands for, or -1. */
    /* What a file tells of the channel, and otherwise 0: */
    un_content content; /* Why it is auxiliary. */
    double step, zero;  /* Its stored values are `zero` plus a whole number of steps. */
} un_channel;

typedef struct {
    double rate;    /* Frames a second, or 0 if unknown. */
    int64_t frames; /* No more than this will come, or -1 if unknown. */
    uint32_t channels;
    const un_channel *channel;
    uint32_t bits; /* Of a stored sample. */
    bool is_float; /* Whether stored samples are floating point. */
    bool is_audio; /* Whether it comes from a sound format. */
    /* The file that it was read from, or NULL. A sink finds the header to keep here, so a source
     * that passes on another's frames should copy this too. */
    const struct un_file_source *file;
    const char *format; /* Of that file: "WAV", "EDF+". */
    double rate_doubt;  /* The share by which a rate taken from time stamps may be off, or 0. */
} un_layout;

typedef struct un_source un_source;
struct un_source {
    const char *name; /* For messages. */
    un_layout layout;
    /* Fills rows[c] with frames * per_frame samples. *got is less than `frames` only at the end. */
    un_status (*read)(un_source *source, double *const *rows, size_t frames, size_t *got,
                      un_error *err);
    un_status (*rewind)(un_source *source, un_error *err); /* NULL for a pipe. */
    void (*close)(un_source *source);
    const char *notice; /* Sentences for the verdict, looked at after reading, or NULL. */
};

typedef struct un_sink un_sink;
struct un_sink {
    const char *name;
    bool is_audio; /* Sound formats leave out the reference channels. */
    /* `like` is the source whose header the output keeps, or NULL. Both arguments stay valid
     * until `finish` returns. */
    un_status (*begin)(un_sink *sink, const un_layout *layout, un_source *like, un_error *err);
    un_status (*write)(un_sink *sink, const double *const *rows, size_t frames, un_error *err);
    un_status (*finish)(un_sink *sink, un_error *err); /* Not called if the job fails. */
    void (*close)(un_sink *sink);
    const char *notice; /* Sentences for the verdict, looked at after `finish`, or NULL. */
    bool any_rates;     /* It can hold channels of different rates. */
};

/* Reads `frames` frames of `channels` interleaved samples, which must outlive the source. */
UN_API un_status un_array_source(un_source **source, const double *samples, size_t frames,
                                 uint32_t channels, double rate, un_error *err);

/* Collects the output in memory. */
UN_API un_status un_array_sink(un_sink **sink, un_error *err);
/* The interleaved samples that an array sink holds. They are valid until it is closed. */
UN_API const double *un_array_sink_samples(const un_sink *sink, size_t *frames, uint32_t *channels);

#ifdef __cplusplus
}
#endif
#endif
