#include "spectral/dehum/prepare.h"

#include "numeric/level.h"
#include "spectral/dehum/high_pass.h"

enum { LEAST_FLAT_RUN = 8 };
static const double FLAT_SECONDS = 0.04; /* Two periods of the mains. */
static const double CORNER_HZ = 5;       /* Both ways, it takes 2e-4 of a line at 15 Hz. */
static const double START_SECONDS = 0.1;

/* How many equal samples in a row are digital silence or a railed sensor, which hold no hum. */
static size_t flat_run(double rate) {
    return un_max(LEAST_FLAT_RUN, (size_t)(rate * FLAT_SECONDS));
}

/* Leaves NaN in `copy` for each sample that is not heard, and 0 for the others. */
static void mark_unheard(const double *samples, size_t count, size_t flat_run, float *copy) {
    for (size_t from = 0, to; from < count; from = to) {
        for (to = from + 1; to < count && samples[to] == samples[from];) to++;
        float mark = to - from >= flat_run || !isfinite(samples[from]) ? NAN : 0;
        for (size_t n = from; n < to; n++) copy[n] = mark;
    }
}

/* Straight lines across what is not heard, so that the filter meets no edge. False if all is. */
static bool bridge(const double *samples, const float *marks, size_t count, double *out) {
    for (size_t from = 0, to; from < count; from = to + 1) {
        for (to = from; to < count && isnan(marks[to]);) to++;
        if (from == 0 && to == count) return false;
        double left = samples[from ? from - 1 : to], right = to < count ? samples[to] : left;
        for (size_t n = from; n < to; n++)
            out[n] = left + (right - left) * (double)(n + 1 - from) / (double)(to + 1 - from);
        if (to < count) out[to] = right;
    }
    return true;
}

static void filter_both_ways(const un_hum_plan *plan, double *x, size_t count) {
    size_t start = un_min(count, (size_t)(START_SECONDS * plan->rate) + 1);
    un_high_pass filter =
        un_high_pass_start(CORNER_HZ, plan->rate, un_measure_level(x, start, plan->isa).mean);
    for (size_t n = 0; n < count; n++) x[n] = un_high_pass_step(&filter, x[n]);
    filter = un_high_pass_start(CORNER_HZ, plan->rate, 0);
    for (size_t n = count; n-- > 0;) x[n] = un_high_pass_step(&filter, x[n]);
}

double un_hum_prepare(const un_hum_plan *plan, const double *samples, size_t count, float *copy,
                      double *work) {
    mark_unheard(samples, count, flat_run(plan->rate), copy);
    if (!bridge(samples, copy, count, work)) return 0;
    filter_both_ways(plan, work, count);
    double unit = un_measure_level(work, count, plan->isa).deviation, scale = 1 / unit;
    if (!(unit > 0 && isfinite(unit + scale))) return 0;
    for (size_t n = 0; n < count; n++) copy[n] += (float)(work[n] * scale);
    return unit;
}
