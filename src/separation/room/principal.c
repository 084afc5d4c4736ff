#include "separation/room/principal.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/eigen.h"
#include "separation/ica.h"

enum { MOST = UN_MOST_BAND_SOURCES, SHORTER = 4 };
/* The echo that outlasts a frame falls by 6 to 12 dB when the frame is four times as long, and a
 * source by 1 to 4 dB. */
static const double ECHO_FALL_DB = 5;
static const double FAINT_BIN = 0.1, ROUNDING = 1e-9;

typedef float band_matrix[MOST][MOST][UN_COMPLEX_BAND];

/* The Hermitian matrix P + iQ is solved as the real one (P, -Q; Q, P), which has each of its
 * eigenvalues twice, and the real parts of an eigenvector before the imaginary. */
typedef struct {
    double vectors[4 * MOST * MOST], values[2 * MOST];
} bin_axes;

static void correlate_band(const un_iva *iva, const un_band *band, band_matrix sums) {
    for (size_t i = 0; i < band->count; i++)
        for (size_t j = 0; j <= i; j++)
            iva->kernels->correlate(sums[i][j], un_band_source(band, i), un_band_source(band, j),
                                    band->frames);
}

static void find_axes(bin_axes *axes, const un_iva *iva, band_matrix sums, size_t lane,
                      const double *levels) {
    size_t n = iva->inputs, size = 2 * n;
    double scratch[2 * MOST], *m = axes->vectors;
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j <= i; j++) {
            double scale = levels[i] * levels[j],
                   q = i == j ? 0 : scale * sums[i][j][UN_BAND + lane];
            m[i * size + j] = m[(n + i) * size + n + j] = scale * sums[i][j][lane];
            m[(n + i) * size + j] = q;
            m[(n + j) * size + i] = -q;
        }
    }
    if (!un_eigen(m, size, axes->values, scratch, iva->machine->isa)) *axes = (bin_axes){0};
}

/* Sets shares_db[k] to the mean level of component k in its bin, over the bins that hold sound. */
static un_status measure_shares(double *shares_db, const un_iva *iva, const double *levels,
                                un_error *err) {
    double mean = 0, weights = 0;
    for (size_t i = 0; i < iva->inputs; i++) /* The inputs have unit variance. */
        mean += un_square(levels[i]) * UN_HANN_POWER * (double)(iva->size * iva->frames);
    band_matrix sums = {0};
    bin_axes axes;
    for (size_t bin = 0; bin < iva->bins; bin++) {
        UN_TRY(un_check_stop(iva->machine, err));
        un_band band = un_iva_band(iva, bin / UN_BAND);
        if (bin % UN_BAND == 0) correlate_band(iva, &band, sums);
        find_axes(&axes, iva, sums, bin % UN_BAND, levels);
        double total = ROUNDING * mean;
        for (size_t k = 0; k < iva->inputs; k++) total += fabs(axes.values[2 * k]);
        double weight = total / (total + FAINT_BIN * mean);
        weights += weight;
        for (size_t k = 0; k < iva->inputs; k++)
            shares_db[k] += weight * 10 * log10(fabs(axes.values[2 * k]) / total + ROUNDING);
    }
    for (size_t k = 0; k < iva->inputs; k++) shares_db[k] /= weights;
    return UN_OK;
}

un_status un_count_by_bins(size_t *count, const un_signals *input, const double *levels,
                           size_t size, const un_machine *machine, un_error *err) {
    double shares_db[2][MOST] = {0};
    *count = input->count;
    if (!un_fft_size_is_valid(size / SHORTER)) return UN_OK;
    for (size_t i = 0; i < 2; i++) {
        un_iva iva;
        un_status status = un_iva_init(&iva, input, i ? size : size / SHORTER, machine, err);
        if (status == UN_OK) status = measure_shares(shares_db[i], &iva, levels, err);
        un_iva_free(&iva);
        UN_TRY(status);
    }
    *count = 1;
    while (*count < input->count && shares_db[0][*count] - shares_db[1][*count] < ECHO_FALL_DB)
        ++*count;
    return UN_OK;
}

/* `reduced` starts as zeros. Each of its rows of the unmixing matrix follows from the inputs' own.
 */
static void reduce_band(const un_iva *iva, const un_band *full, const un_band *reduced,
                        const double *levels) {
    size_t n = iva->inputs;
    band_matrix sums = {0}, gains;
    bin_axes axes;
    correlate_band(iva, full, sums);
    for (size_t lane = 0; lane < UN_BAND; lane++) {
        find_axes(&axes, iva, sums, lane, levels);
        for (size_t k = 0; k < reduced->count; k++) {
            const double *re = axes.vectors + 2 * k * 2 * n, *im = re + n;
            for (size_t i = 0; i < n; i++) {
                float *heard = un_band_column(reduced, k) + i * UN_COMPLEX_BAND + lane;
                heard[0] = (float)(re[i] / levels[i]), heard[UN_BAND] = (float)(im[i] / levels[i]);
                gains[k][i][lane] = (float)(re[i] * levels[i]);
                gains[k][i][UN_BAND + lane] = (float)(-im[i] * levels[i]);
            }
        }
    }
    for (size_t k = 0; k < reduced->count; k++)
        for (size_t i = 0; i < n; i++)
            iva->kernels->add_multiple(un_band_source(reduced, k), gains[k][i],
                                       un_band_source(full, i), full->frames + n);
}

/* A reduced band is smaller, so it never overwrites one that is still to come. */
un_status un_iva_reduce(un_iva *iva, size_t count, const double *levels, un_error *err) {
    if (count == iva->count) return UN_OK;
    un_iva full = *iva;
    size_t bytes = count * (iva->frames + iva->inputs) * UN_COMPLEX_BAND * sizeof(float);
    float *sources = un_pool_take(&iva->pool, bytes, 1);
    if (!sources) return UN_OUT_OF_MEMORY(err);
    iva->count = count;
    for (size_t b = 0; b < iva->bands; b++) {
        UN_TRY(un_check_stop(iva->machine, err));
        un_band from = un_iva_band(&full, b), to = un_iva_band(iva, b), made = to;
        made.sources = memset(sources, 0, bytes);
        reduce_band(iva, &from, &made, levels);
        memcpy(to.sources, sources, bytes);
    }
    return UN_OK;
}
