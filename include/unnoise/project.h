/* Projective filtering: cleans a series that repeats itself, with no reference and no rate.
 *
 *     un_project_findings found;
 *     if (un_project_auto(samples, cleaned, frames, 1, NULL, &found, &err) != UN_OK)
 * puts(err.text);
 *
 * Samples are interleaved, and `cleaned` may be `samples`. A gap (NaN) stays a gap. The result is
 * that of the job "project", which also takes sources too long for memory, and can be stopped. */
#ifndef UNNOISE_PROJECT_H
#define UNNOISE_PROJECT_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { UN_PROJECT_L2 = 0, UN_PROJECT_L1 = 1 } un_project_norm;
typedef enum { UN_PROJECT_MEAN = 0, UN_PROJECT_MEDIAN = 1 } un_project_combine;

typedef struct {
    uint32_t size;       /* Set by un_project_defaults. Later versions only append fields. */
    uint32_t isa;        /* A un_isa. Default UN_ISA_BEST. */
    uint32_t threads;    /* Up to 256. Default 0: one for each core. */
    uint32_t embedding;  /* Samples of each channel in a vector, 1 to 512. Default 51. */
    uint32_t delay;      /* Between those samples, 1 to 4096. Default 1. */
    uint32_t neighbours; /* The vector itself included, 2 to 4096. Default 51. */
    uint32_t rank;       /* Axes kept, 0 to 256. Default 2. */
    uint32_t norm;       /* A un_project_norm. Default UN_PROJECT_L2. */
    uint32_t combine;    /* A un_project_combine. Default UN_PROJECT_MEAN. */
    uint32_t iterations; /* 1 to 100. Default 1. */
    uint32_t window;     /* How far either way neighbours are sought; 0 is all. Default 8192. */
    uint32_t joint;      /* 1: a vector holds all the channels. Default 0: each is on its own. */
    double radius;       /* Take every vector this near, in the first channel's units. Default 0. */
} un_project_options;

UN_API void un_project_defaults(un_project_options *opt, size_t sizeof_opt);

typedef enum {
    UN_PROJECT_CLEANED = 0,
    UN_PROJECT_NO_STRUCTURE = 1, /* In this case and the next, only impulses are changed. */
    UN_PROJECT_NO_NOISE = 2,
    UN_PROJECT_TOO_SHORT = 3 /* Under 128 samples. Nothing is changed. */
} un_project_outcome;

typedef struct {
    uint32_t outcome;   /* A un_project_outcome. */
    uint32_t coloured;  /* 1 if the noise was treated as coloured. */
    uint64_t impulses;  /* Samples repaired. */
    double noise_level; /* RMS, in the input's units, without the impulses. */
} un_project_findings;

/* The default method, which takes everything from the data and cleans each channel on its own. Of
 * `opt`, which may be NULL, it uses `isa` and `threads`. `findings` may be NULL, or gets an entry
 * for each channel. */
UN_API un_status un_project_auto(const double *samples, double *cleaned, size_t frames,
                                 uint32_t channels, const un_project_options *opt,
                                 un_project_findings *findings, un_error *err);

/* The published method. It fails with UN_EDATA on fewer than (embedding - 1) delay + neighbours
 * frames. `corrections` may be NULL, or gets the RMS change that each iteration made:
 * corrections[channel * iterations + iteration]. */
UN_API un_status un_project(const double *samples, double *cleaned, size_t frames,
                            uint32_t channels, const un_project_options *opt, double *corrections,
                            un_error *err);

#ifdef __cplusplus
}
#endif
#endif
