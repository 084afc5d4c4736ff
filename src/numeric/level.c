#include "numeric/level.h"

#include <math.h>

#include "base/common.h"
#include "kernels/vector.h"

/* The sums of (x - centre) gain and of its square. Returns how many samples went in. */
static size_t sum_around_gaps(const double *x, size_t count, double centre, double gain,
                              double sums[2]) {
    size_t present = 0;
    sums[0] = sums[1] = 0;
    for (size_t n = 0; n < count; n++) {
        if (!isfinite(x[n])) continue;
        sums[0] += (x[n] - centre) * gain;
        sums[1] += un_square((x[n] - centre) * gain);
        present++;
    }
    return present;
}

un_level un_measure_level(const double *x, size_t count, un_isa isa) {
    while (count && !isfinite(*x)) x++, count--;
    if (count == 0) return (un_level){0};
    double centre = x[0], peak = 1, sums[2];
    un_vector_f64(isa)->moments(x, centre, count, sums);
    if (!(sums[1] > 1e-250 && sums[1] < 1e250)) { /* Gaps, or squares out of range. */
        peak = 0;
        for (size_t n = 0; n < count; n++)
            if (isfinite(x[n]) && fabs(x[n] - centre) > peak) peak = fabs(x[n] - centre);
        count = sum_around_gaps(x, count, centre, peak > 0 ? 1 / peak : 0, sums);
    }
    double mean = sums[0] / (double)count, variance = sums[1] / (double)count - mean * mean;
    return (un_level){centre + peak * mean, peak * sqrt(fmax(variance, 0)), count};
}

void un_normalise(const double *x, size_t count, un_level level, float *out) {
    double gain = level.deviation > 0 ? 1 / level.deviation : 0;
    for (size_t n = 0; n < count; n++) {
        float scaled = (float)((x[n] - level.mean) * gain);
        out[n] = scaled - scaled == 0 ? scaled : 0;
    }
}
