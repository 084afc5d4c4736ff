/* State-space projective filtering as published (Przybyla 2014): each delay vector is
 * projected onto the leading axes of its neighbours, and each sample is made of its copies. */
#ifndef UN_PROJECTIVE_PUBLISHED_H
#define UN_PROJECTIVE_PUBLISHED_H

#include "projective/series.h"
#include "unnoise/project.h"

enum { UN_MOST_ITERATIONS = 100 };

typedef struct {
    double squares[UN_MOST_ITERATIONS]; /* The sum of each iteration's squared changes, */
    double unit;                        /* in this unit, */
    size_t samples;                     /* over so many samples. */
    size_t stranded;                    /* How many of them lie in no vector. */
} un_corrections;

/* Whether the options make sense together, for vectors of so many channels. */
un_status un_published_check(const un_project_options *opt, size_t channels, un_error *err);
/* The fewest frames that the options can work on. */
size_t un_published_least_frames(const un_project_options *opt);
/* How far to either side a result depends on the input, if there is a window. */
size_t un_published_reach(const un_project_options *opt);

/* Filters the channels jointly. `corrections` holds one for each, zeroed. */
un_status un_published_filter(const un_series *series, const un_project_options *opt,
                              un_corrections *corrections, un_error *err);

#endif
