/* One channel of one segment, as the stages of the default method pass it on. */
#ifndef UN_PROJECTIVE_RECORD_H
#define UN_PROJECTIVE_RECORD_H

#include "base/memory.h"
#include "base/status.h"
#include "numeric/level.h"
#include "projective/scan.h"
#include "projective/series.h"

typedef enum { UN_SAMPLE_KNOWN, UN_SAMPLE_IMPULSE, UN_SAMPLE_MISSING } un_sample_state;

enum { UN_RECORD_PADDING = UN_SCAN_UNIT + UN_MAX_LANES };

typedef struct {
    const un_series *series;
    const un_machine *machine;
    size_t frames, known;   /* `known` counts what is not missing. */
    un_level level;         /* Of the input, */
    double lowest, highest; /* and the bounds that its wildest samples are brought within. */
    double *x;              /* At unit level. A sample that is not known holds a guess. */
    uint8_t *state;         /* A un_sample_state for each sample. */
} un_record;

un_status un_record_load(un_record *record, const un_series *series, un_pool *pool, un_error *err);
/* Writes to the series the samples that `estimate` changes, and the impulses. */
void un_record_store(const un_record *record, const double *estimate);

/* Whether the samples on both sides of n are there. */
static inline bool un_is_between_samples(const un_record *record, size_t n) {
    return n > 0 && n + 1 < record->frames && record->state[n - 1] != UN_SAMPLE_MISSING &&
           record->state[n + 1] != UN_SAMPLE_MISSING;
}

/* Zeroed arrays of an element for each frame, with room for the kernels to run over. */
static inline double *un_record_doubles(const un_record *record, un_pool *pool) {
    return un_pool_take(pool, record->frames + UN_RECORD_PADDING, sizeof(double));
}
static inline float *un_record_floats(const un_record *record, un_pool *pool) {
    return un_pool_take(pool, record->frames + UN_RECORD_PADDING, sizeof(float));
}

/* Frees the scratch memory of a stage, and passes its status on. */
static inline un_status un_finish_stage(un_pool *scratch, un_status status) {
    un_pool_free(scratch);
    return status;
}

#endif
