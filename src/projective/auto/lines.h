/* Steady sinusoids and their harmonics, fitted over the whole record. For a strictly periodic
 * signal that spends far fewer degrees of freedom than any neighbourhood does. */
#ifndef UN_PROJECTIVE_LINES_H
#define UN_PROJECTIVE_LINES_H

#include "projective/auto/record.h"

typedef struct {
    double *fitted; /* The lines and the mean. The caller gives the memory. */
    double freedom; /* The number of values that were fitted. */
    double power;   /* Of the lines that have enough cycles not to be a chance trend. */
} un_lines;

un_status un_fit_lines(const un_record *record, un_lines *lines, un_error *err);

#endif
