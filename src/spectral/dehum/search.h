/* Finds where families of lines may lie in a stretch of a recording, and roughly how they move. */
#ifndef UN_SPECTRAL_DEHUM_SEARCH_H
#define UN_SPECTRAL_DEHUM_SEARCH_H

#include "spectral/dehum/evidence.h"
#include "spectral/dehum/hum.h"

enum { UN_MOST_CANDIDATES = 6 };

typedef struct {
    double support, frequency;
    bool is_quick;                    /* Found in short frames, so it may move fast. */
    bool is_member[UN_HUM_HARMONICS]; /* Its strongest harmonics. */
    size_t points, spacing;
    size_t first_centre; /* The sample that the first point stands for. */
    float *track;        /* The fundamental at each point, in Hz. */
} un_hum_candidate;

typedef struct {
    un_hum_plan plan;
    un_leveller leveller;
    un_line_spectrum spectra[2];
    float *levelled, *scores, *totals, *comb;
    size_t *path;
    bool *is_heard; /* For each frame. */
    size_t count;
    un_hum_candidate found[UN_MOST_CANDIDATES];
} un_hum_search;

/* For up to `most` samples. The memory must come zeroed. */
void un_hum_search_init(un_hum_search *search, un_arena *arena, const un_hum_plan *plan,
                        size_t most);
/* Fills search->found, the likeliest first. The samples last a second or more; NaN is a gap. */
void un_hum_search_run(un_hum_search *search, const float *samples, size_t count);

#endif
