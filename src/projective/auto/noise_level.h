/* The level of white noise in a record. */
#ifndef UN_PROJECTIVE_NOISE_LEVEL_H
#define UN_PROJECTIVE_NOISE_LEVEL_H

#include "projective/auto/record.h"

typedef struct {
    double deviation;
    bool is_floor; /* Whether the spectrum shows it. If not, the signal is as broad as the noise. */
    bool is_flat;  /* Whether half of the spectrum lies at its floor. */
} un_noise_level;

/* `rest` is the record without its lines, which would hide part of the floor. */
un_status un_find_noise_level(const un_record *record, const double *rest, un_noise_level *level,
                              un_error *err);

#endif
