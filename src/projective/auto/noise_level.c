/* Both the floor of the spectrum and the error of a prediction bound the noise from above. The
 * first is the more precise, but a chaotic map has a flat spectrum of its own. */
#include "projective/auto/noise_level.h"

#include <math.h>

#include "projective/auto/predict.h"
#include "projective/auto/quantile.h"
#include "projective/auto/spectrum.h"

enum { BANDS = 4, LEAST_FRAME = 32, MOST_FRAME = 256, LEAST_FRAMES = 8 };
enum { NEIGHBOURS = 120, MOST_PLACES = 2000 };
static const double KAISER_BETA = 12; /* Leaks less than -90 dB: a floor may lie that far down. */
/* Unlike the median, this quantile gives about the same deviation for tails of any weight. */
static const double TAIL_QUANTILE = 0.9, TAIL_DEVIATIONS = 1.645;
static const double SAME_FLOOR = 1.25, CLEARLY_LESS = 0.85;

static un_status find_floor(const un_record *record, const double *rest, un_pool *pool,
                            un_noise_level *level, un_error *err) {
    size_t size = MOST_FRAME;
    while (size > LEAST_FRAME && size * LEAST_FRAMES > record->frames) size /= 2;
    un_spectra spectra;
    UN_TRY(un_measure_spectra(record, rest, size, KAISER_BETA, pool, &spectra, err));

    double bands[BANDS], least = INFINITY, sum = 0, count = 0;
    for (size_t b = 0, width = size / 2 / BANDS; b < BANDS; b++) {
        bands[b] = un_typical_power(&spectra, un_max(1, b * width), (b + 1) * width);
        least = fmin(least, bands[b]);
    }
    for (size_t b = 0; b < BANDS; b++)
        if (bands[b] <= SAME_FLOOR * least) sum += bands[b], count++;
    level->deviation = spectra.frames ? sqrt(sum / count) : INFINITY;
    level->is_flat = count > 1;
    return UN_OK;
}

static un_status find_unpredictable(const un_record *record, un_pool *pool, double *typical,
                                    double *cautious, un_error *err) {
    uint32_t *places = un_pool_take(pool, MOST_PLACES, sizeof *places);
    double *errors = un_pool_take(pool, MOST_PLACES, sizeof *errors);
    un_prediction *predictions = un_pool_take(pool, record->frames, sizeof *predictions);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    size_t count = 0, usable = 0;
    for (size_t n = 0; n < record->frames; n += un_divide_up(record->frames, MOST_PLACES))
        if (record->state[n] == UN_SAMPLE_KNOWN) places[count++] = (uint32_t)n;
    UN_TRY(un_predict(record, record->x, places, count, NEIGHBOURS, predictions, err));
    for (size_t i = 0; i < count; i++) {
        const un_prediction *p = &predictions[places[i]];
        if (isfinite(p->spread)) errors[usable++] = fabs(record->x[places[i]] - p->value) / p->gain;
    }
    *typical = UN_MEDIAN_TO_DEVIATION * un_take_median(errors, usable);
    *cautious = un_take_quantile(errors, usable, TAIL_QUANTILE) / TAIL_DEVIATIONS;
    return UN_OK;
}

un_status un_find_noise_level(const un_record *record, const double *rest, un_noise_level *level,
                              un_error *err) {
    un_pool pool = {0};
    double unpredictable = 0, cautious = 0;
    un_status status = find_floor(record, rest, &pool, level, err);
    if (status == UN_OK) status = find_unpredictable(record, &pool, &unpredictable, &cautious, err);
    level->is_floor = cautious >= CLEARLY_LESS * level->deviation;
    if (!level->is_floor) level->deviation = unpredictable;
    return un_finish_stage(&pool, status);
}
