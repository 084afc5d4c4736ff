/* Running a classic filter of either precision on doubles. */
#ifndef UN_TESTS_FILTERS_H
#define UN_TESTS_FILTERS_H

#include "support/check.h"
#include "unnoise/filter.h"

enum { MOST_TEST_REFERENCES = 3 };

typedef struct {
    double *cleaned; /* The result of the last run. */
    double *primary, *wanted, *references[MOST_TEST_REFERENCES];
    size_t count;
} test_scene;

/* A weak wanted signal, under coloured noise from each reference through a path of `taps` (at most
 * 4 are used). Every sample is exact in float. */
test_scene test_scene_of(const un_filter_options *options, size_t count, uint64_t seed);

un_filter *test_filter(const un_filter_options *options); /* Lasts until the program ends. */

/* Chunks are of `chunk` samples, or of random lengths if it is 0. Chunks of 1 go through the
 * one-sample call. The filter works in place. Returns scene->cleaned. */
double *test_filter_run(un_filter *filter, const un_filter_options *options,
                        const test_scene *scene, size_t chunk);

#endif
