/* The trend of a series. */
#ifndef UN_PROJECTIVE_SMOOTH_H
#define UN_PROJECTIVE_SMOOTH_H

#include <stddef.h>

/* Two moving averages, in place. Near an end the window stays inside the series, so it must be no
 * longer than that. `sums` is scratch for frames + 1 values. */
void un_smooth_twice(double *x, size_t frames, size_t window, double *sums);

#endif
