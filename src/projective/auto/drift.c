/* Nothing in a slow movement tells whether it is signal or noise. So it gets Wiener's gain for
 * noise in proportion to the bursts nearby: a trend far larger than they are stays, and so does the
 * baseline where it is quiet. */
#include "projective/auto/drift.h"

#include <math.h>

#include "kernels/vector.h"
#include "projective/auto/smooth.h"

enum { LONGEST_PERIOD = 4096, LEAST_PERIODS = 8, LEAST_WINDOW = 128, BEAT = 16 };
static const double NEARLY_HIGHEST = 0.6;
static const double DRIFT_FOR_BURSTS = 5; /* A ratio of powers, typical of recorded muscle noise. */

static void take_off_mean(const un_record *record, double *x) {
    double mean = un_measure_level(x, record->frames, record->machine->isa).mean;
    for (size_t n = 0; n < record->frames; n++) x[n] -= mean;
}

/* The first lag at which the energy of the changes comes back nearly at its best, or 0. */
static size_t find_period(const un_record *record, const float *white, double *energy,
                          double *likeness) {
    size_t frames = record->frames, lags = un_min(LONGEST_PERIOD, frames / LEAST_PERIODS),
           first = 0;
    for (size_t n = 1; n < frames; n++) energy[n] = fabsf(white[n] - white[n - 1]);
    un_smooth_twice(energy, frames, BEAT, likeness);
    take_off_mean(record, energy);
    double highest = 0;
    for (size_t lag = 0; lag < lags; lag++) {
        likeness[lag] =
            un_vector_f64(record->machine->isa)->dot(energy, energy + lag, frames - lag);
        if (!first && likeness[lag] < 0) first = lag;
        if (first) highest = fmax(highest, likeness[lag]);
    }
    for (size_t lag = first; highest > 0 && lag + 1 < lags; lag++)
        if (likeness[lag] > NEARLY_HIGHEST * highest && likeness[lag + 1] < likeness[lag])
            return lag;
    return 0;
}

static void reduce(const un_colour *colour, size_t window, double *estimate, double *drift,
                   double *noise, double *sums) {
    const un_record *record = colour->record;
    size_t frames = record->frames;
    for (size_t n = 0; n < frames; n++) drift[n] = estimate[n], noise[n] = colour->variance[n];
    un_smooth_twice(drift, frames, window, sums);
    un_smooth_twice(noise, frames, un_min(frames, 2 * window), sums);
    take_off_mean(record, drift);
    double power = un_square(un_measure_level(drift, frames, record->machine->isa).deviation);
    double scale = DRIFT_FOR_BURSTS * colour->bursts * colour->power /
                   un_measure_level(noise, frames, record->machine->isa).mean;
    for (size_t n = 0; n < frames; n++) drift[n] *= scale * noise[n] / (scale * noise[n] + power);
    take_off_mean(record, drift);
    for (size_t n = 0; n < frames; n++) estimate[n] -= drift[n];
}

un_status un_reduce_drift(const un_colour *colour, const float *white, double *estimate,
                          un_error *err) {
    if (colour->bursts == 0) return UN_OK;
    un_pool pool = {0};
    const un_record *record = colour->record;
    double *drift = un_record_doubles(record, &pool), *noise = un_record_doubles(record, &pool);
    double *sums = un_record_doubles(record, &pool);
    if (pool.failed) return un_finish_stage(&pool, UN_OUT_OF_MEMORY(err));
    /* An average over whole periods holds nothing of what repeats. */
    size_t period = find_period(record, white, drift, sums);
    if (period)
        reduce(colour, un_min(record->frames, un_round_up(LEAST_WINDOW, period)), estimate, drift,
               noise, sums);
    return un_finish_stage(&pool, UN_OK);
}
