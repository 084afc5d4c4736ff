/* The default method, which takes everything from the data. */
#ifndef UN_PROJECTIVE_AUTOMATIC_H
#define UN_PROJECTIVE_AUTOMATIC_H

#include "projective/series.h"
#include "unnoise/project.h"

enum { UN_AUTOMATIC_LEAST_FRAMES = 128 };

/* Cleans one channel. Its time grows as the length, but so does its memory. */
un_status un_automatic_filter(const un_series *series, un_project_findings *findings,
                              un_error *err);

#endif
