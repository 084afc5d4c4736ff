#include "separation/whiten.h"

#include <math.h>

#include "base/common.h"
#include "kernels/mixing.h"
#include "numeric/eigen.h"
#include "numeric/level.h"

static const double EMPTY_POWER = 1e-12; /* Of the strongest component. */
static const double OTHER_UNITS = 1e-3;  /* Of the strongest channel's deviation. */
static const double FLAT = 1e-14;        /* Of the mean: what rounding can do to a constant. */

static bool is_complete(const un_recording *recording, const double *gain, size_t frame) {
    for (size_t c = 0; c < recording->channels; c++)
        if (gain[c] > 0 && !isfinite(recording->rows[c][frame])) return false;
    return true;
}

static un_status drop_gaps(un_whitening *w, un_pool *pool, un_error *err) {
    un_recording all = w->complete;
    double **rows = un_pool_rows(pool, all.channels, all.frames);
    if (!rows) return UN_OUT_OF_MEMORY(err);
    size_t kept = 0;
    for (size_t t = 0; t < all.frames; t++) {
        if (!is_complete(&all, w->gain, t)) continue;
        for (size_t c = 0; c < all.channels; c++)
            rows[c][kept] = w->gain[c] > 0 ? all.rows[c][t] : 0;
        kept++;
    }
    w->complete = (un_recording){(const double *const *)rows, all.channels, kept};
    return UN_OK;
}

/* Sets the means and the deviations, and a gain of 1 or 0. Returns whether there are gaps. */
static bool measure_channels(un_whitening *w, un_isa isa) {
    bool has_gaps = false;
    for (size_t c = 0; c < w->complete.channels; c++) {
        un_level level = un_measure_level(w->complete.rows[c], w->complete.frames, isa);
        w->mean[c] = level.mean;
        w->deviation[c] = level.deviation;
        w->gain[c] = level.deviation > FLAT * fabs(level.mean);
        if (level.count < w->complete.frames / 2) w->gain[c] = 0;
        has_gaps |= level.count < w->complete.frames;
    }
    return has_gaps;
}

static void level_channels(un_whitening *w) {
    double strongest = 0;
    for (size_t c = 0; c < w->complete.channels; c++) strongest = fmax(strongest, w->deviation[c]);
    for (size_t c = 0; c < w->complete.channels; c++)
        if (w->gain[c] > 0)
            w->gain[c] =
                1 / (w->deviation[c] < OTHER_UNITS * strongest ? w->deviation[c] : strongest);
}

typedef struct {
    const un_whitening *whitening;
    const un_components *components;
    un_isa isa;
} job;

static void add_covariance(const void *context, const un_tile *tile) {
    const job *j = context;
    const un_whitening *w = j->whitening;
    double *centred = tile->scratch;
    for (size_t c = 0; c < w->complete.channels; c++)
        un_mixing_f64(j->isa)->load(centred + c * UN_PITCH, w->complete.rows[c] + tile->first,
                                    w->mean[c], w->gain[c], tile->count);
    un_mixing_f64(j->isa)->gram(tile->sums, centred, w->complete.channels, tile->padded);
}

/* `white` holds the eigenvectors, and `power` the eigenvalues of the sums. */
static void scale_axes(un_whitening *w) {
    size_t n = w->complete.channels;
    while (w->rank < n && w->power[w->rank] > EMPTY_POWER * w->power[0]) w->rank++;
    for (size_t k = 0; k < w->rank; k++) {
        w->power[k] /= (double)w->complete.frames;
        double deviation = sqrt(w->power[k]);
        for (size_t c = 0; c < n; c++) {
            double axis = w->white[k * n + c];
            w->white[k * n + c] = axis * w->gain[c] / deviation;
            w->colour[k * n + c] = w->gain[c] > 0 ? axis * deviation / w->gain[c] : 0;
        }
    }
}

un_status un_whiten(un_whitening *w, const un_recording *recording, un_pool *pool,
                    const un_machine *machine, un_error *err) {
    size_t n = recording->channels;
    *w = (un_whitening){.complete = *recording,
                        .mean = un_pool_take(pool, n, sizeof(double)),
                        .deviation = un_pool_take(pool, n, sizeof(double)),
                        .gain = un_pool_take(pool, n, sizeof(double)),
                        .power = un_pool_take(pool, n, sizeof(double)),
                        .white = un_pool_take(pool, n * n, sizeof(double)),
                        .colour = un_pool_take(pool, n * n, sizeof(double))};
    double *scratch = un_pool_take(pool, n, sizeof(double));
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    if (measure_channels(w, machine->isa)) {
        UN_TRY(drop_gaps(w, pool, err));
        measure_channels(w, machine->isa);
    }
    level_channels(w);

    un_pass pass;
    un_pass_init(&pass, pool, machine, n, w->complete.frames, n * UN_PITCH * sizeof(double), n * n);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_pass_run(&pass, add_covariance, &(job){w, NULL, machine->isa}, w->white, n * n, err));
    if (!un_eigen(w->white, n, w->power, scratch, machine->isa))
        return UN_FAIL(err, UN_EDATA, "the samples are too large or too small to compute with");
    scale_axes(w);
    return UN_OK;
}

static void whiten_tile(const void *context, const un_tile *tile) {
    const job *j = context;
    const un_whitening *w = j->whitening;
    const un_components *z = j->components;
    size_t n = w->complete.channels;
    double *centred = tile->scratch, *white = centred + n * UN_PITCH;
    for (size_t c = 0; c < n; c++)
        un_mixing_f64(j->isa)->load(centred + c * UN_PITCH, w->complete.rows[c] + tile->first,
                                    w->mean[c], 1, tile->count);
    un_mixing_f64(j->isa)->mix(white, w->white, w->rank, n, centred, UN_PITCH, tile->padded);
    for (size_t k = 0; k < w->rank; k++)
        un_mixing_f32(j->isa)->load(z->samples + k * z->stride + tile->first, white + k * UN_PITCH,
                                    0, 1, tile->count);
}

un_status un_whitened(un_components *z, const un_whitening *w, un_pool *pool,
                      const un_machine *machine, un_error *err) {
    size_t n = w->complete.channels, frames = w->complete.frames;
    *z = (un_components){
        .count = w->rank, .frames = frames, .stride = un_round_up(frames, UN_GRAIN) + UN_MAX_LANES};
    z->samples = un_pool_take(pool, z->count * z->stride, sizeof(float));
    un_pass pass;
    un_pass_init(&pass, pool, machine, n, frames, 2 * n * UN_PITCH * sizeof(double), 0);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    return un_pass_run(&pass, whiten_tile, &(job){w, z, machine->isa}, NULL, 0, err);
}
