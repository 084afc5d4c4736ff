/* The classic filters as the books print them, in long double. They share no code with ours. */
#ifndef UN_TESTS_TEXTBOOK_H
#define UN_TESTS_TEXTBOOK_H

#include "unnoise/filter.h"

/* Runs the plain recursion, so `step`, `forgetting` and `epsilon` must be given where the method
 * has them. `weights` holds the starting weights and takes the final ones. */
void textbook_filter(const un_filter_options *options, const double *primary,
                     const double *const *references, size_t count, double *cleaned,
                     double *weights);

#endif
