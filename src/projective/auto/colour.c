#include "projective/auto/colour.h"

#include <math.h>
#include <string.h>

#include "numeric/quantile.h"
#include "projective/auto/spectrum.h"

enum { BINS = UN_COLOUR_BINS, TREND_BINS = 2, FILTER_FRAME = 512, WINDOW = 128, HOP = 16 };
enum { SHORTEST_PEAK_FRAME = 1024, LONGEST_PEAK_FRAME = 8192, PEAK_BAND = 24 };
static const double PEAK_OVER_MEDIAN = 12;
static const double TINY = 1e-20;
static const double KAISER_BETA = 6, PLATEAU_QUANTILE = 0.85;
static const double RANGE = 10; /* The most by which whitening lifts a valley's power. */
static const double STEADY_SCATTER =
    0.15;                           /* The most variance that steady noise gives the levels. */
static const double QUIETEST = 0.1; /* Of the typical level. */

/* Returns the mean power in the bins that hold no trend. */
static double measure_background(un_colour *colour, const un_periodograms *spectra) {
    double sorted[BINS], sum = 0;
    for (size_t k = 0; k < BINS; k++) { /* The first and the last bin are real, and scatter more. */
        size_t bin = un_min(un_max(k, 1), BINS - 2);
        sorted[k] = colour->background[k] = fmax(un_typical_power(spectra, bin, bin + 1), TINY);
    }
    colour->plateau = un_take_quantile(sorted, BINS, PLATEAU_QUANTILE);
    for (size_t i = TREND_BINS * spectra->frames; i < BINS * spectra->frames; i++)
        sum += spectra->power[i];
    return sum / (double)un_max(1, spectra->frames);
}

/* Multiplies the spectrum of `in` by `powers` to the `exponent`. */
static void filter(un_colour *colour, const double *powers, double exponent, const double *in,
                   double *out) {
    enum { FINER = FILTER_FRAME / UN_COLOUR_FRAME };
    un_stft *stft = &colour->stft;
    size_t frames = colour->record->frames;
    float gains[FILTER_FRAME / 2 + 1];
    for (size_t k = 0; k < stft->bins; k++) {
        double below = powers[k / FINER], above = powers[un_divide_up(k, FINER)];
        gains[k] = (float)pow(below * pow(above / below, (double)(k % FINER) / FINER), exponent);
    }
    memset(out, 0, frames * sizeof *out);
    for (size_t t = 0; t < un_stft_frames(stft, frames); t++) {
        un_stft_read(stft, in, frames, 0, 1, t, colour->re, colour->im);
        stft->vector->multiply(colour->re, colour->re, gains, stft->bins);
        stft->vector->multiply(colour->im, colour->im, gains, stft->bins);
        un_stft_add(stft, colour->re, colour->im, t, 1, out, frames);
    }
}

void un_colour_whiten(un_colour *colour, const double *in, double *out) {
    filter(colour, colour->noise, -0.5, in, out);
}

void un_colour_restore(un_colour *colour, const double *in, double *out) {
    filter(colour, colour->noise, 0.5, in, out);
}

/* The logarithm of the variance around every HOP-th sample, by a median that a beat does not move.
 */
static void measure_levels(const un_record *record, const double *white, double *levels,
                           size_t count) {
    for (size_t i = 0; i < count; i++) {
        double sizes[WINDOW];
        size_t centre = i * HOP, known = 0;
        for (size_t n = centre - un_min(centre, WINDOW / 2);
             n < un_min(record->frames, centre + WINDOW / 2); n++)
            if (record->state[n] == UN_SAMPLE_KNOWN) sizes[known++] = fabs(white[n]);
        double deviation = known ? UN_MEDIAN_TO_DEVIATION * un_take_median(sizes, known) : 1;
        levels[i] = log(fmax(QUIETEST, un_square(deviation)));
    }
}

/* Steady noise makes the levels scatter too, so they are believed only as far as they scatter more.
 */
static void set_variance(un_colour *colour, const double *levels, size_t count) {
    un_level scatter = un_measure_level(levels, count, colour->record->machine->isa);
    colour->bursts = fmax(0, 1 - STEADY_SCATTER / un_square(scatter.deviation));
    for (size_t n = 0; n < colour->record->frames; n++) {
        const double *before = levels + n / HOP;
        double level = before[0] + (before[1] - before[0]) * (double)(n % HOP) / HOP;
        colour->variance[n] = (float)(exp(scatter.mean + colour->bursts * (level - scatter.mean)));
    }
}

/* A narrow peak may be signal, and a deep valley does not follow the bursts. */
static void track_level(un_colour *colour, const double *rest, double *white, double *levels,
                        size_t count) {
    double whole[BINS], filled = 0;
    for (size_t k = 0; k < BINS; k++) {
        whole[k] = fmax(colour->background[k], colour->plateau / RANGE);
        colour->noise[k] = fmin(whole[k], colour->plateau);
        filled += colour->background[k] / whole[k] / BINS;
    }
    for (size_t k = 0; k < BINS; k++) whole[k] *= filled;
    filter(colour, whole, -0.5, rest, white);
    measure_levels(colour->record, white, levels, count);
    set_variance(colour, levels, count);
}

static void sum_up(un_colour *colour, double power_without_trend) {
    const un_record *record = colour->record;
    double variance = 0, background = 0;
    for (size_t n = 0; n < record->frames; n++)
        if (record->state[n] != UN_SAMPLE_MISSING)
            variance += colour->variance[n] / (double)record->known;
    for (size_t k = 0; k < BINS; k++) {
        colour->power += variance * fmin(colour->background[k], colour->plateau) / BINS;
        if (k >= TREND_BINS) background += variance * colour->background[k];
    }
    colour->events = power_without_trend / background;
}

un_status un_colour_measure(un_colour *colour, const un_record *record, const double *rest,
                            un_pool *pool, un_error *err) {
    size_t count = record->frames / HOP + 2;
    double *white = un_record_doubles(record, pool),
           *levels = un_pool_take(pool, count, sizeof *levels);
    *colour = (un_colour){.record = record,
                          .variance = un_record_floats(record, pool),
                          .re = un_pool_take(pool, FILTER_FRAME, sizeof(float)),
                          .im = un_pool_take(pool, FILTER_FRAME, sizeof(float))};
    colour->stft =
        un_pool_stft(pool, FILTER_FRAME, FILTER_FRAME / 4, UN_STFT_ROOT_HANN, record->machine->isa);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);

    un_periodograms spectra;
    UN_TRY(
        un_measure_periodograms(record, rest, UN_COLOUR_FRAME, KAISER_BETA, pool, &spectra, err));
    double power_without_trend = measure_background(colour, &spectra);
    track_level(colour, rest, white, levels, count);
    sum_up(colour, power_without_trend);
    return UN_OK;
}

static double share_in_peaks(const un_periodograms *spectra) {
    double in_peaks = 0, all = TINY;
    for (size_t t = 0; t < spectra->frames; t++) {
        for (size_t first = PEAK_BAND / 2; first + PEAK_BAND < spectra->bins; first += PEAK_BAND) {
            double band[PEAK_BAND];
            for (size_t k = 0; k < PEAK_BAND; k++)
                band[k] = spectra->power[(first + k) * spectra->frames + t];
            double least = PEAK_OVER_MEDIAN * un_take_median(band, PEAK_BAND);
            for (size_t k = 0; k < PEAK_BAND; k++)
                all += band[k], in_peaks += band[k] > least ? band[k] : 0;
        }
    }
    return in_peaks / all;
}

un_status un_measure_peaks(const un_record *record, const double *rest, double *share,
                           un_error *err) {
    un_pool pool = {0};
    un_status status = UN_OK;
    *share = 0;
    for (size_t size = SHORTEST_PEAK_FRAME;
         status == UN_OK && size <= un_min(record->frames, LONGEST_PEAK_FRAME); size *= 2) {
        un_periodograms spectra;
        status = un_measure_periodograms(record, rest, size, KAISER_BETA, &pool, &spectra, err);
        if (status == UN_OK) *share = fmax(*share, share_in_peaks(&spectra));
    }
    return un_finish_stage(&pool, status);
}
