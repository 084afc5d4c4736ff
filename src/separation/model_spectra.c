/* Gaussian models of a source's spectrogram Y, whose variance v is its mean power over a patch: one
 * cell for the local model, and one bin of all frames for the steady one. Then
 * G_ij = E[Re(Y_i* Y_j) / v_i] and H_ij = k E[|Y_j|^2 / v_i], where k is below 1 since v_i is
 * estimated from Y_i itself. */
#include <math.h>

#include "base/common.h"
#include "kernels/ica.h"
#include "numeric/stft.h"
#include "numeric/window.h"
#include "separation/ica.h"
#include "separation/models.h"

enum { CELL_COEFFICIENTS = 4, FEWEST_FRAME_PAIRS = 4 };
static const double SILENCE = 1e-9; /* Of the mean power. */

static double slope_factor(size_t coefficients) { return 1 - 1.3 / (double)coefficients; }

/* Frame `frame` of component k goes to its planes, without its last bin. */
static void store_frame(const un_spectral_model *m, size_t n, size_t k, size_t frame,
                        const float *re, const float *im) {
    size_t run = un_min(m->bin_pairs, UN_TILE_CELLS);
    for (size_t first = 0; first < m->bin_pairs; first += run) {
        size_t cell = frame / 2 * m->bin_pairs + first;
        float *lower = m->cells + (cell / UN_TILE_CELLS * n + k) * UN_TILE + cell % UN_TILE_CELLS +
                       frame % 2 * 2 * UN_TILE_CELLS;
        float *upper = lower + UN_TILE / 2;
        for (size_t c = 0, bin = 2 * first; c < run; c++, bin += 2) {
            lower[c] = re[bin], lower[UN_TILE_CELLS + c] = im[bin];
            upper[c] = re[bin + 1], upper[UN_TILE_CELLS + c] = im[bin + 1];
        }
    }
}

un_status un_spectral_model_init(un_spectral_model *m, const un_components *z, double rate,
                                 un_pool *pool, const un_machine *machine, un_error *err) {
    size_t n = z->count, size = un_frame_length(UN_STEADY_SECONDS, rate, z->frames), hop = size / 2;
    *m = (un_spectral_model){0};
    if (z->frames < FEWEST_FRAME_PAIRS * size + hop) return UN_OK;
    m->frame_pairs = (z->frames - hop) / size;
    m->bin_pairs = size / 4;
    m->cell_count = m->frame_pairs * m->bin_pairs;
    m->period = un_max(m->bin_pairs, UN_TILE_CELLS);
    m->floor = (float)(SILENCE * UN_HANN_POWER * (double)size * CELL_COEFFICIENTS);

    un_stft stft = un_pool_stft(pool, size, hop, UN_STFT_HANN, machine->isa);
    size_t length = un_divide_up(m->cell_count, UN_TILE_CELLS) * UN_TILE;
    size_t sums = n * n + un_max(n * n, 2 * n * m->period);
    float *re = un_pool_take(pool, 2 * stft.stride, sizeof(float));
    m->cells = un_pool_take(pool, n * length, sizeof(float));
    m->steady_weights = un_pool_take(pool, 2 * n * m->period, sizeof(float));
    m->sums = un_pool_take(pool, sums, sizeof(double));
    un_pass_init(&m->pass, pool, machine, n, length, 3 * n * UN_PITCH * sizeof(float), sums);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);

    for (size_t k = 0; k < n; k++) {
        UN_TRY(un_check_stop(machine, err));
        for (size_t t = 0; t < 2 * m->frame_pairs; t++) {
            un_stft_analyse(&stft, z->samples + k * z->stride + t * hop, re, re + stft.stride);
            store_frame(m, n, k, t, re, re + stft.stride);
        }
    }
    return UN_OK;
}

typedef struct {
    const un_spectral_model *model;
    const un_likelihood *l;
} job;

/* A row for each source. A row of `power` holds its cells' powers, and then their inverses. */
typedef struct {
    float *y, *power, *inverse, *weighed;
    size_t in_period;
} sources;

static sources unmix(const job *j, const un_tile *tile) {
    size_t n = j->l->count;
    float *y = tile->scratch, *power = y + n * UN_PITCH;
    sources s = {y, power, power + UN_TILE_CELLS, power + n * UN_PITCH,
                 tile->first / UN_CELL_PLANES % j->model->period};
    un_mixing_f32(j->l->isa)->mix(y, j->l->unmixing, n, n, j->model->cells + tile->first * n,
                                  UN_TILE, UN_TILE);
    for (size_t i = 0; i < n * UN_PITCH; i += UN_PITCH)
        un_ica_f32(j->l->isa)->cell_power(power + i, s.inverse + i, y + i, j->model->floor);
    un_mixing_f32(j->l->isa)->cross(tile->sums, s.inverse, n, power, n, UN_PITCH, UN_TILE_CELLS);
    return s;
}

/* Both passes begin their sums with those of |Y_j|^2 / v_i under the local model. */
static void add_spectra(const void *context, const un_tile *tile) {
    const job *j = context;
    size_t n = j->l->count, period = j->model->period;
    sources s = unmix(j, tile);
    for (size_t i = 0; i < n; i++) {
        double *lower = tile->sums + n * n + 2 * i * period + s.in_period;
        un_ica_f32(j->l->isa)->add_bin_power(lower, lower + period, s.y + i * UN_PITCH);
    }
}

static void add_gradient(const void *context, const un_tile *tile) {
    const job *j = context;
    size_t n = j->l->count, period = j->model->period, users = 0;
    sources s = unmix(j, tile);
    for (size_t i = 0; i < n; i++) {
        if (j->l->model[i] == UN_MODEL_SAMPLES) continue;
        const float *steady = j->model->steady_weights + 2 * i * period + s.in_period;
        const float *local = s.inverse + i * UN_PITCH;
        bool is_local = j->l->model[i] == UN_MODEL_LOCAL;
        un_ica_f32(j->l->isa)->weigh_cells(s.weighed + users++ * UN_PITCH, s.y + i * UN_PITCH,
                                           is_local ? local : steady,
                                           is_local ? local : steady + period);
    }
    un_mixing_f32(j->l->isa)->cross(tile->sums + n * n, s.weighed, users, s.y, n, UN_PITCH,
                                    UN_TILE);
}

/* Makes each of a period's sums of power the mean power of its bin, and sets the weights. */
static void fit_steady(const un_spectral_model *m, double *power, float *weights) {
    for (size_t bin = 0; bin < m->bin_pairs; bin++) {
        double sum = 0;
        for (size_t c = bin; c < m->period; c += m->bin_pairs) sum += power[c];
        double mean = sum / (double)(2 * m->frame_pairs);
        for (size_t c = bin; c < m->period; c += m->bin_pairs) {
            power[c] = mean;
            weights[c] = (float)(1 / (mean + m->floor / CELL_COEFFICIENTS));
        }
    }
}

/* A geometric mean, so that one source that is easy to tell apart does not hide a hard one. */
static double mean_of_others(const double *row, size_t n, size_t own) {
    double sum = 0;
    for (size_t k = 0; k < n; k++) sum += k == own ? 0 : log(fmax(row[k], 1));
    return exp(sum / (double)(n - 1));
}

/* Leaves E[|Y_j|^2 / v_i] under the steady model in row i of the curvature. */
static void compare_spectra(const un_spectral_model *m, un_likelihood *l, size_t i) {
    size_t n = l->count, length = 2 * m->period;
    for (size_t k = 0; k < n; k++) {
        const double *power = m->sums + n * n + k * length;
        double sum = 0;
        for (size_t c = 0; c < length; c++) sum += power[c] * m->steady_weights[i * length + c];
        l->curvature[i * n + k] = sum / (double)length;
    }
}

un_status un_spectral_model_survey(un_spectral_model *m, un_likelihood *l, bool all,
                                   un_error *err) {
    size_t n = l->count;
    if (!m->cells || (!all && !un_users_of(l, UN_MODEL_STEADY))) return UN_OK;
    UN_TRY(
        un_pass_run(&m->pass, add_spectra, &(job){m, l}, m->sums, n * n + 2 * n * m->period, err));
    for (size_t c = 0; c < 2 * n * m->period; c += m->period)
        fit_steady(m, m->sums + n * n + c, m->steady_weights + c);
    for (size_t i = 0; i < n; i++) {
        if (!all && l->model[i] != UN_MODEL_STEADY) continue;
        compare_spectra(m, l, i);
        l->merit[i][UN_MODEL_STEADY] = un_square(slope_factor(2 * m->frame_pairs)) *
                                       mean_of_others(l->curvature + i * n, n, i);
        l->merit[i][UN_MODEL_LOCAL] = un_square(slope_factor(CELL_COEFFICIENTS)) *
                                      mean_of_others(m->sums + i * n, n, i) / (double)m->cell_count;
    }
    return UN_OK;
}

un_status un_spectral_model_differentiate(un_spectral_model *m, un_likelihood *l, un_error *err) {
    size_t n = l->count, users = n - un_users_of(l, UN_MODEL_SAMPLES);
    if (!users) return UN_OK;
    UN_TRY(un_pass_run(&m->pass, add_gradient, &(job){m, l}, m->sums, n * n + users * n, err));
    const double *products = m->sums + n * n;
    for (size_t i = 0; i < n; i++) {
        if (l->model[i] == UN_MODEL_SAMPLES) continue;
        bool is_local = l->model[i] == UN_MODEL_LOCAL;
        const double *ratios = (is_local ? m->sums : l->curvature) + i * n;
        double slope = slope_factor(is_local ? CELL_COEFFICIENTS : 2 * m->frame_pairs);
        double own_product = products[i] + SILENCE, own_ratio = ratios[i] + SILENCE;
        for (size_t k = 0; k < n; k++) {
            l->gradient[i * n + k] = products[k] / own_product;
            l->curvature[i * n + k] = slope * ratios[k] / own_ratio;
        }
        products += n;
    }
    return UN_OK;
}
