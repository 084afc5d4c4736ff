/* In each bin the contrast is the sum over the signals of E[log variance], less the log determinant
 * of their covariance. */
#include "separation/room/contrast.h"

#include <math.h>

#include "base/common.h"

static const float FLOOR = 1e-6F; /* Of a signal's mean power in its bin. */
static const double EMPTY = 1e-4; /* Of the mean power of a bin. */

un_contrast un_contrast_take(un_pool *pool, size_t size) {
    return (un_contrast){.size = size,
                         .relevance = un_pool_take(pool, size / 2 + UN_BAND, sizeof(float))};
}

static void calibrate(un_contrast *contrast, const un_iva *iva) {
    float *power = contrast->relevance;
    double mean = 0, total = 0;
    for (size_t b = 0; b < iva->bands; b++) {
        un_band band = un_iva_band(iva, b);
        for (size_t k = 0; k < iva->count; k++)
            iva->kernels->sum_power(power + b * UN_BAND, un_band_source(&band, k), iva->frames);
    }
    power[0] = power[iva->bins - 1] = 0; /* These bins are real. */
    for (size_t f = 0; f < iva->bins; f++) mean += power[f] / (double)iva->bins;
    for (size_t f = 0; mean > 0 && f < iva->bins; f++)
        total += power[f] = (float)(power[f] / (power[f] + EMPTY * mean));
    for (size_t f = 0; total > 0 && f < iva->bins; f++) power[f] /= (float)total;
    contrast->is_calibrated = true;
}

/* Steering with equal weights makes the signals orthonormal by a triangular matrix, whose diagonal
 * so gives the determinant. */
static double measure_band(const un_iva *iva, size_t index, const float *relevance) {
    un_band band = un_iva_band(iva, index);
    size_t row = band.frames * UN_BAND;
    float *weights = iva->weights, logs[UN_BAND] = {0};
    for (size_t i = 0; i < band.count * row; i++) weights[i] = 0;
    for (size_t k = 0; k < band.count; k++)
        iva->kernels->add_power(weights + k * row, un_band_source(&band, k), band.frames);
    iva->kernels->weigh(&band, weights, true, 0, FLOOR);
    iva->kernels->sum_logs(logs, weights, band.count * band.frames);
    for (size_t i = 0; i < band.count * row; i++) weights[i] = 1;
    iva->kernels->steer(&band, weights);

    double nats = 0;
    for (size_t f = 0; f < UN_BAND; f++) {
        double in_bin = -logs[f] / (double)band.frames;
        for (size_t k = 0; k < band.count; k++)
            in_bin +=
                log(un_square(un_band_source(&band, k)[(band.frames + k) * UN_COMPLEX_BAND + f]));
        if (relevance[f] > 0) nats += relevance[f] * in_bin;
    }
    return nats;
}

un_status un_measure_contrast(un_contrast *contrast, const un_signals *signals,
                              const un_machine *machine, double *nats, un_error *err) {
    un_iva iva;
    un_status status = un_iva_init(&iva, signals, contrast->size, machine, err);
    if (status == UN_OK && !contrast->is_calibrated) calibrate(contrast, &iva);
    *nats = 0;
    for (size_t b = 0; status == UN_OK && b < iva.bands; b++)
        *nats += measure_band(&iva, b, contrast->relevance + b * UN_BAND);
    un_iva_free(&iva);
    return status;
}
