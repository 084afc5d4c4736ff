/* Fitting ranges and rates into the eight characters that a header gives a number. */
#ifndef UN_IO_EDF_FIT_H
#define UN_IO_EDF_FIT_H

#include "io/edf/edf.h"
#include "io/hold.h"
#include "io/number.h"

/* The nearest number of eight characters: not above `number` if `direction` is -1, not below it if
 * +1. Returns its value. */
double un_edf_round(char text[UN_NUMBER_BYTES], double number, int direction);

/* Whether the values round to codes within the scale's digital range. */
bool un_edf_scale_holds(const un_edf_scale *scale, const un_range *range);
/* A scale that holds `range`. It takes in that of `old`, or else keeps the channel's own steps if
 * it can. `old` may be NULL. */
un_edf_scale un_edf_fit_scale(const un_range *range, const un_channel *channel,
                              const un_edf_scale *old, uint32_t bytes);

/* The frames of a record: best a divisor of `frames`, and near a second, with an exact duration. */
size_t un_edf_fit_record(int64_t frames, double rate, size_t frame_bytes);

#endif
