#include "separation/room/principal.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/eigen.h"
#include "numeric/quantile.h"
#include "numeric/window.h"
#include "separation/ica.h"
#include "separation/room/filters.h"

enum { MOST = UN_MOST_BAND_SOURCES, SHORTER = 4 };
/* The echo that outlasts a frame falls by 6 to 12 dB when the frame is four times as long, and a
 * source by 1 to 4 dB. */
static const double ECHO_FALL_DB = 5;
static const double FAINT_BIN = 0.1, ROUNDING = 1e-9;
/* Channels are coherent if the bins' first components leave less than this share of the energy. */
static const double COHERENT = 0.02;
static const double NOISE_UNEVENNESS = 0.1; /* By which noise may pass its estimate. */

typedef struct {
    double shares_db[MOST]; /* Each component's mean level in its bin, over the bins with sound. */
    /* The share of the energy outside each bin's first component, and the part that is noise. */
    double rest, noise;
} bin_survey;

typedef float band_matrix[MOST][MOST][UN_COMPLEX_BAND];

/* The Hermitian matrix P + iQ is solved as the real one (P, -Q; Q, P), which has each of its
 * eigenvalues twice, and the real parts of an eigenvector before the imaginary. */
typedef struct {
    double vectors[4 * MOST * MOST], values[2 * MOST];
} bin_axes;

/* Leaves out `margin` frames at each end. */
static void correlate_band(const un_iva *iva, const un_band *band, size_t margin,
                           band_matrix sums) {
    size_t skipped = margin * UN_COMPLEX_BAND;
    for (size_t i = 0; i < band->count; i++)
        for (size_t j = 0; j <= i; j++)
            iva->kernels->correlate(sums[i][j], un_band_source(band, i) + skipped,
                                    un_band_source(band, j) + skipped, band->frames - 2 * margin);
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

/* What `values` would add up to if all were like the one that `share` of them lie below. */
static double sum_at_quantile(double *values, size_t count, double share) {
    return un_take_quantile(values, count, share) * (double)count;
}

/* Adds each frame's energy outside the bin's first component. */
static void add_rest_by_frame(double *rests, const un_band *band, size_t lane, const bin_axes *axes,
                              const double *levels) {
    const double *axis_re = axes->vectors, *axis_im = axis_re + band->count;
    for (size_t t = 0; t < band->frames; t++) {
        double energy = 0, first_re = 0, first_im = 0;
        for (size_t i = 0; i < band->count; i++) {
            const float *value = un_band_source(band, i) + t * UN_COMPLEX_BAND + lane;
            double re = levels[i] * value[0], im = levels[i] * value[UN_BAND];
            energy += re * re + im * im;
            first_re += axis_re[i] * re + axis_im[i] * im;
            first_im += axis_re[i] * im - axis_im[i] * re;
        }
        rests[t] += energy - first_re * first_re - first_im * first_im;
    }
}

static un_status survey_bins(bin_survey *s, un_iva *iva, const double *levels, un_error *err) {
    double *rests = un_pool_take(&iva->pool, iva->bins, sizeof *rests);
    double *by_frame = un_pool_take(&iva->pool, iva->frames, sizeof *by_frame);
    if (iva->pool.failed) return UN_OUT_OF_MEMORY(err);
    /* A recording that is cut off clicks at its ends, in all channels at once, like a source. */
    size_t margin = un_min(UN_ROOM_HOPS_PER_FRAME, iva->frames / 4);
    double mean = 0, weights = 0, energy = 0, *shares_db = s->shares_db;
    for (size_t i = 0; i < iva->inputs; i++) /* The inputs have unit variance. */
        mean += un_square(levels[i]) * UN_HANN_POWER * (double)(iva->size * iva->frames);
    band_matrix sums = {0};
    bin_axes axes;
    for (size_t bin = 0; bin < iva->bins; bin++) {
        UN_TRY(un_check_stop(iva->machine, err));
        un_band band = un_iva_band(iva, bin / UN_BAND);
        if (bin % UN_BAND == 0) correlate_band(iva, &band, margin, sums);
        find_axes(&axes, iva, sums, bin % UN_BAND, levels);
        double total = ROUNDING * mean;
        for (size_t k = 0; k < iva->inputs; k++) total += fabs(axes.values[2 * k]);
        double weight = total / (total + FAINT_BIN * mean);
        rests[bin] = total - fabs(axes.values[0]);
        add_rest_by_frame(by_frame, &band, bin % UN_BAND, &axes, levels);
        weights += weight, energy += total, s->rest += rests[bin];
        for (size_t k = 0; k < iva->inputs; k++)
            shares_db[k] += weight * 10 * log10(fabs(axes.values[2 * k]) / total + ROUNDING);
    }
    for (size_t k = 0; k < iva->inputs; k++) shares_db[k] /= weights;
    s->rest /= energy;
    /* The sensors' noise is as strong in every bin, and in every frame. */
    s->noise = fmin(sum_at_quantile(rests, iva->bins, 0.5),
                    sum_at_quantile(by_frame + margin, iva->frames - 2 * margin, 0.25)) /
               energy;
    return UN_OK;
}

/* Coherence is not enough, for two talkers at close microphones have it too. The little that is
 * left must be the sensors' noise, and echo that fades in the longer frame. */
static bool is_one_coherent_source(const bin_survey *brief, const bin_survey *longer) {
    double echo = fmax(brief->rest - brief->noise, 0) * pow(10, -ECHO_FALL_DB / 10);
    return longer->rest < COHERENT && longer->rest < (1 + NOISE_UNEVENNESS) * longer->noise + echo;
}

un_status un_count_by_bins(size_t *count, const un_signals *input, const double *levels,
                           size_t size, const un_machine *machine, un_error *err) {
    bin_survey brief = {0}, longer = {0};
    *count = input->count;
    if (!un_fft_size_is_valid(size / SHORTER)) return UN_OK;
    for (size_t i = 0; i < 2; i++) {
        un_iva iva;
        un_status status = un_iva_init(&iva, input, i ? size : size / SHORTER, machine, err);
        if (status == UN_OK) status = survey_bins(i ? &longer : &brief, &iva, levels, err);
        un_iva_free(&iva);
        UN_TRY(status);
    }
    *count = 1;
    if (is_one_coherent_source(&brief, &longer)) return UN_OK;
    while (*count < input->count &&
           brief.shares_db[*count] - longer.shares_db[*count] < ECHO_FALL_DB)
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
    correlate_band(iva, full, 0, sums);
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
