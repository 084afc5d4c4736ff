/* How a column's values run. A step is from one value to the next, for each row between them. */
#ifndef UN_IO_TABLE_TREND_H
#define UN_IO_TABLE_TREND_H

#include "unnoise/base.h"

#define UN_DAY_SECONDS 86400.0
#define UN_MOSTLY 0.9

typedef struct {
    int64_t values, last_row, rises, falls, repeats; /* A repeat equals the first rise. */
    double first, last, least, most, first_rise;
    bool has_fraction;
    double span, smallest, largest; /* Of the steps other than jumps. */
    int64_t span_rows;
    double jump_span; /* Of the jumps forward. */
    int64_t jumps, jump_rows;
} un_trend;

/* A clock's values are seconds since midnight, and wrap there. */
void un_trend_add(un_trend *t, bool is_clock, const double *values, size_t count,
                  int64_t first_row);

bool un_trend_advances(const un_trend *t);
bool un_trend_is_even(const un_trend *t);
bool un_trend_has_pauses(const un_trend *t);
double un_mean_step(const un_trend *t); /* Without the pauses. */
double un_step_doubt(const un_trend *t);
/* The unit of a Unix time between the years 2001 and 2100, or 0. */
double un_epoch_unit(const un_trend *t);

#endif
