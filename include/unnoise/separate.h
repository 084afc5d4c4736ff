/* Blind separation of sources that several sensors hear together.
 *
 *     un_separator_options options;
 *     un_separator_defaults(&options, sizeof options);
 *     options.rate = 16000;
 *     un_separator *separator;
 *     un_separator_learn(&separator, channels, channel_count, frames, &options, &err);
 *     ... make un_separator_findings(separator)->sources rows of `frames` doubles ...
 *     un_separator_sources(separator, channels, frames, sources, &err);
 *     un_separator_destroy(separator);
 *
 * Samples come as one row for each channel. A sample that is not finite is a gap. Nothing is
 * random: the same input gives the same bits, on any number of threads. */
#ifndef UNNOISE_SEPARATE_H
#define UNNOISE_SEPARATE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { UN_SEPARATOR_MAX_CHANNELS = 512, UN_SEPARATOR_MAX_ROOM_SOURCES = 16 };

typedef enum {
    UN_SEPARATE_AUTO = 0,    /* NEWTON or IVA, whichever suits the recording. */
    UN_SEPARATE_FASTICA = 1, /* The symmetric fixed point with tanh, as published. */
    UN_SEPARATE_NEWTON = 2,  /* Maximum likelihood, for instantaneous mixtures. */
    UN_SEPARATE_IVA = 3      /* A filter for each frequency, for delays and rooms. */
} un_separate_method;

typedef struct {
    uint32_t size;              /* Set by un_separator_defaults. */
    uint32_t isa;               /* A un_isa. Default: the best. */
    uint32_t threads;           /* For learning, 1 to 256. Default 0: one for each core. */
    uint32_t amplitude_channel; /* Sources come as this channel, from 1, hears them. Default 1. */
    double rate;                /* In Hz. Default 0: unknown, and no room is looked for. */
    uint32_t method;            /* A un_separate_method. Default AUTO. */
    uint32_t sources;           /* Default 0: they are counted. */
    double tolerance;    /* FastICA stops once 1 - |cos| of each turn is less. Default 1e-8. */
    uint32_t iterations; /* The most that FASTICA or NEWTON take. Default 200. */
    uint32_t reserved;
} un_separator_options;

/* What learning found. Sources are in order of loudness, and matrices row by row. */
typedef struct {
    uint32_t channels;
    uint32_t rank;    /* How many of the channels are linearly independent. */
    uint32_t sources; /* At least 1. */
    uint32_t method;  /* The un_separate_method that made the result; never AUTO. */
    uint32_t iterations;
    uint32_t gaussian; /* For NEWTON: how many sources are too Gaussian and alike to tell apart. */
    bool converged;
    bool delayed;       /* The channels lag each other, so the mixture is not instantaneous. */
    size_t frames;      /* How many it learnt from: those without a gap. */
    size_t reach;       /* For IVA, its frame length: how far an input sample acts. Else 0. */
    const bool *used;   /* For each channel: false if it is flat, or mostly missing. */
    const double *mean; /* For each channel. */
    const uint32_t *heard_in; /* For each source: the channel, from 0, whose amplitude it has. */
    const double *rms;        /* For each source. */
    /* sources = unmixing (channels - mean), and channels = mean + mixing sources. NULL for IVA. */
    const double *unmixing, *mixing;
} un_separation;

typedef struct un_separator un_separator;

UN_API void un_separator_defaults(un_separator_options *options, size_t sizeof_options);

/* Learns from all the frames that have no gap. */
UN_API un_status un_separator_learn(un_separator **separator, const double *const *channels,
                                    uint32_t channel_count, size_t frames,
                                    const un_separator_options *options, un_error *err);
UN_API void un_separator_destroy(un_separator *separator); /* Accepts NULL. */

/* Valid until the separator is destroyed. */
UN_API const un_separation *un_separator_findings(const un_separator *separator);

/* These two take any recording from the same sensors, and may run on several threads at once.
 * Outputs must not overlap inputs. A long recording may come in blocks: start each at a multiple of
 * `reach`, and add `reach` frames on both sides, to be dropped from the result. */

/* Fills a row for each source. A gap in a used channel is a gap in every source. Sources have no
 * offset, unless there is only one. */
UN_API un_status un_separator_sources(const un_separator *separator, const double *const *channels,
                                      size_t frames, double *const *sources, un_error *err);
/* Fills a row for each channel, less the sources k for which removed[k] is set. Offsets and gaps
 * stay. */
UN_API un_status un_separator_remove(const un_separator *separator, const bool *removed,
                                     const double *const *channels, size_t frames,
                                     double *const *cleaned, un_error *err);

#ifdef __cplusplus
}
#endif
#endif
