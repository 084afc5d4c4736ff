#include "projective/auto/smooth.h"

#include "base/common.h"

void un_smooth_twice(double *x, size_t frames, size_t window, double *sums) {
    for (int round = 0; round < 2; round++) {
        sums[0] = 0;
        for (size_t n = 0; n < frames; n++) sums[n + 1] = sums[n] + x[n];
        for (size_t n = 0; n < frames; n++) {
            size_t first = un_min(n - un_min(n, window / 2), frames - window);
            x[n] = (sums[first + window] - sums[first]) / (double)window;
        }
    }
}
