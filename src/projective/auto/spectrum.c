#include "projective/auto/spectrum.h"

#include <math.h>

#include "numeric/fft.h"
#include "numeric/quantile.h"
#include "numeric/window.h"

enum { HOPS_IN_FRAME = 4, MOST_MISSING_PART = 2 };

static bool is_usable(const un_record *record, size_t start, size_t size) {
    size_t missing = 0;
    for (size_t n = start; n < start + size; n++) missing += record->state[n] == UN_SAMPLE_MISSING;
    return missing <= size / MOST_MISSING_PART;
}

un_status un_measure_periodograms(const un_record *record, const double *x, size_t size,
                                  double beta, un_pool *pool, un_periodograms *spectra,
                                  un_error *err) {
    size_t hop = size / HOPS_IN_FRAME;
    *spectra = (un_periodograms){.bins = size / 2 + 1};
    for (size_t start = 0; start + size <= record->frames; start += hop)
        spectra->frames += is_usable(record, start, size);
    spectra->power = un_pool_take(pool, spectra->bins * spectra->frames, sizeof(double));
    double *window = un_pool_take(pool, 4 * size, sizeof *window), energy = 0;
    un_fft fft = un_pool_fft_f64(pool, size, record->machine->isa);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);

    double *frame = window + size, *re = frame + size, *im = re + size, *column = spectra->power;
    for (size_t j = 0; j < size; j++) {
        window[j] = un_kaiser(j, size, beta);
        energy += un_square(window[j]);
    }
    for (size_t start = 0; start + size <= record->frames; start += hop) {
        if (!is_usable(record, start, size)) continue;
        for (size_t j = 0; j < size; j++) frame[j] = window[j] * x[start + j];
        un_fft_forward_f64(&fft, frame, re, im);
        for (size_t k = 0; k < spectra->bins; k++)
            column[k * spectra->frames] = (un_square(re[k]) + un_square(im[k])) / energy;
        column++;
    }
    return UN_OK;
}

double un_typical_power(const un_periodograms *spectra, size_t first, size_t end) {
    return un_take_median(spectra->power + first * spectra->frames,
                          (end - first) * spectra->frames) /
           M_LN2;
}
