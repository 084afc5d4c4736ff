/* Both the floor of the spectrum and the error of a prediction bound the noise from above. The
 * first is the more precise, but a chaotic map has a flat spectrum of its own. */
#include "projective/auto/noise_level.h"

#include <math.h>
#include <string.h>

#include "numeric/quantile.h"
#include "projective/auto/predict.h"
#include "projective/auto/smooth.h"
#include "projective/auto/spectrum.h"

enum { BANDS = 4, LEAST_FRAME = 32, MOST_FRAME = 256, LEAST_FRAMES = 8 };
enum { NEIGHBOURS = 120, FEW_NEIGHBOURS = 40, MOST_PLACES = 2000, TREND_WINDOW = 256 };
static const double KAISER_BETA = 12; /* Leaks less than -90 dB: a floor may lie that far down. */
/* Unlike the median, this quantile gives about the same deviation for tails of any weight. */
static const double TAIL_QUANTILE = 0.9, TAIL_DEVIATIONS = 1.645;
static const double SAME_FLOOR = 1.25, CLEARLY_LESS = 0.85, STRONG_TREND = 0.3, CURVED = 0.6,
                    CURVATURE_LEFT = 0.1;

static un_status find_floor(const un_record *record, const double *rest, un_pool *pool,
                            un_noise_level *level, un_error *err) {
    size_t size = MOST_FRAME;
    while (size > LEAST_FRAME && size * LEAST_FRAMES > record->frames) size /= 2;
    un_periodograms spectra;
    UN_TRY(un_measure_periodograms(record, rest, size, KAISER_BETA, pool, &spectra, err));

    double bands[BANDS], least = INFINITY, sum = 0, count = 0;
    for (size_t b = 0, width = size / 2 / BANDS; b < BANDS; b++) {
        bands[b] = un_typical_power(&spectra, un_max(1, b * width), (b + 1) * width);
        least = fmin(least, bands[b]);
    }
    for (size_t b = 0; b < BANDS; b++)
        if (bands[b] <= SAME_FLOOR * least) sum += bands[b], count++;
    level->deviation = spectra.frames ? sqrt(sum / count) : INFINITY;
    level->is_flat = count > 1;
    level->is_floor = true;
    return UN_OK;
}

/* Two estimates of the deviation of the errors of a prediction. */
typedef struct {
    double typical, cautious;
} errors;

static un_status measure_errors(const un_record *record, const double *x, size_t neighbours,
                                un_pool *pool, errors *found, un_error *err) {
    uint32_t *places = un_pool_take(pool, MOST_PLACES, sizeof *places);
    double *sizes = un_pool_take(pool, MOST_PLACES, sizeof *sizes);
    un_prediction *predictions = un_pool_take(pool, record->frames, sizeof *predictions);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    size_t count = 0, usable = 0;
    for (size_t n = 0; n < record->frames; n += un_divide_up(record->frames, MOST_PLACES))
        if (record->state[n] == UN_SAMPLE_KNOWN && un_is_between_samples(record, n))
            places[count++] = (uint32_t)n;
    UN_TRY(un_predict(record, x, places, count, neighbours, predictions, err));
    for (size_t i = 0; i < count; i++) {
        const un_prediction *p = &predictions[places[i]];
        if (isfinite(p->spread)) sizes[usable++] = fabs(x[places[i]] - p->value) / p->gain;
    }
    found->typical = UN_MEDIAN_TO_DEVIATION * un_take_median(sizes, usable);
    found->cautious = un_take_quantile(sizes, usable, TAIL_QUANTILE) / TAIL_DEVIATIONS;
    return UN_OK;
}

/* Lowers the level if the samples of x are clearly more predictable than it allows. What a smaller
 * neighbourhood takes off the error was curvature, not noise, and some more of that is left. */
static un_status try_prediction(const un_record *record, const double *x, un_pool *pool,
                                un_noise_level *level, un_error *err) {
    errors wide, narrow;
    UN_TRY(measure_errors(record, x, NEIGHBOURS, pool, &wide, err));
    UN_TRY(measure_errors(record, x, FEW_NEIGHBOURS, pool, &narrow, err));
    /* In noise that fills every direction, a small neighbourhood only seems to do somewhat better.
     */
    if (narrow.typical > CURVED * wide.typical) narrow = wide;
    if (narrow.cautious >= CLEARLY_LESS * level->deviation) return UN_OK;
    double curvature = un_square(wide.typical) - un_square(narrow.typical);
    double variance = fmax(0, un_square(narrow.typical) - CURVATURE_LEFT * curvature);
    level->deviation = fmin(level->deviation, sqrt(variance));
    level->is_floor = false;
    return UN_OK;
}

/* A strong trend keeps similar places apart, and makes the signal seem unpredictable. */
static un_status try_without_trend(const un_record *record, un_pool *pool, un_noise_level *level,
                                   un_error *err) {
    size_t frames = record->frames;
    double *x = un_record_doubles(record, pool), *sums = un_record_doubles(record, pool);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    memcpy(x, record->x, frames * sizeof *x);
    un_smooth_twice(x, frames, un_min(TREND_WINDOW, frames / LEAST_FRAMES), sums);
    if (un_measure_level(x, frames, record->machine->isa).deviation < STRONG_TREND) return UN_OK;
    for (size_t n = 0; n < frames; n++) x[n] = record->x[n] - x[n];
    return try_prediction(record, x, pool, level, err);
}

static un_status find_level(const un_record *record, const double *rest, un_pool *pool,
                            un_noise_level *level, un_error *err) {
    UN_TRY(find_floor(record, rest, pool, level, err));
    UN_TRY(try_prediction(record, record->x, pool, level, err));
    return try_without_trend(record, pool, level, err);
}

un_status un_find_noise_level(const un_record *record, const double *rest, un_noise_level *level,
                              un_error *err) {
    un_pool pool = {0};
    return un_finish_stage(&pool, find_level(record, rest, &pool, level, err));
}
