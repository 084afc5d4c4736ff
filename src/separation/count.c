/* Counting sources. The weakest components are dropped if they look like noise, and are either as
 * strong as each other (the same noise in each sensor), far below the rest, or no stronger than the
 * rounding of the samples. */
#include <math.h>

#include "base/common.h"
#include "separation/whiten.h"

/* The ratio of powers that must lie between the last source and the noise. */
static const double GAP_TO_LEVEL_NOISE = 4, GAP_TO_FLAT_TOPPED_NOISE = 1e3, GAP_TO_ANY_NOISE = 1e5;
static const double NOISE_CORRELATION = 0.05, NOISE_KURTOSIS = 0.2, LEVEL_SPREAD = 1.05;
static const double ROUNDING_MARGIN = 2, FINEST_GRID = 1e-6;
enum { GRID_SAMPLES = 256 };

/* How far chance moves a correlation: five standard errors. */
static double slack(const un_components *z) { return 5 / sqrt((double)z->frames); }

double un_excess_kurtosis(const un_components *components, size_t k) {
    const float *x = components->samples + k * components->stride;
    double sum = 0;
    for (size_t t = 0; t < components->frames; t++) sum += un_square(x[t] * x[t]);
    return sum / (double)components->frames - 3;
}

/* Whether component k is white and has no heavy tails. Lowers *least_kurtosis to its own. */
static bool looks_like_noise(const un_components *z, size_t k, double *least_kurtosis) {
    const float *x = z->samples + k * z->stride;
    double lagged = 0, kurtosis = un_excess_kurtosis(z, k);
    for (size_t t = 1; t < z->frames; t++) lagged += x[t - 1] * x[t];
    *least_kurtosis = fmin(*least_kurtosis, kurtosis);
    return fabs(lagged) / (double)z->frames < NOISE_CORRELATION + slack(z) &&
           kurtosis < NOISE_KURTOSIS + 5 * slack(z);
}

/* The step that the samples were rounded to, by Euclid's algorithm. Samples that lie on no grid
 * give one near `finest`. */
static double grid_step(const double *x, size_t count, double finest) {
    double step = 0;
    for (size_t t = 1; t < un_min(count, GRID_SAMPLES); t++) {
        for (double rest = fabs(x[t] - x[0]); rest > finest;) {
            double divisor = rest;
            rest = fabs(remainder(step, divisor));
            step = divisor;
        }
    }
    return step;
}

/* Whether rounding the samples explains all of component k, whose variance is 1. */
static bool is_rounding(const un_whitening *w, size_t k) {
    size_t n = w->complete.channels;
    double variance = 0;
    for (size_t c = 0; c < n; c++) {
        if (w->gain[c] == 0) continue;
        double step =
            grid_step(w->complete.rows[c], w->complete.frames, FINEST_GRID * w->deviation[c]);
        if (step < w->deviation[c] / 2) variance += un_square(w->white[k * n + c] * step) / 12;
    }
    return ROUNDING_MARGIN * variance > 1;
}

static bool is_level(const un_whitening *w, const un_components *z, size_t first) {
    size_t count = w->rank - first;
    return count > 1 &&
           w->power[first] / w->power[w->rank - 1] < LEVEL_SPREAD + slack(z) * sqrt((double)count);
}

static bool is_noise_from(const un_whitening *w, const un_components *z, size_t first) {
    double gap = w->power[first - 1] / w->power[first], kurtosis = 0;
    if (gap < GAP_TO_LEVEL_NOISE) return false;
    bool level = is_level(w, z, first),
         beyond_doubt = gap > GAP_TO_ANY_NOISE || is_rounding(w, first);
    if (!level && !beyond_doubt) return false;
    for (size_t k = first; k < w->rank; k++)
        if (!looks_like_noise(z, k, &kurtosis)) return false;
    return beyond_doubt || kurtosis > -4 * slack(z) || gap > GAP_TO_FLAT_TOPPED_NOISE;
}

size_t un_count_sources(const un_whitening *whitening, const un_components *components) {
    for (size_t count = 1; count < whitening->rank; count++)
        if (is_noise_from(whitening, components, count)) return count;
    return whitening->rank;
}
