/* Applying a separator to samples. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/cpu.h"
#include "kernels/iva.h"
#include "kernels/mixing.h"
#include "kernels/vector.h"
#include "numeric/cholesky.h"
#include "separation/matrix.h"
#include "separation/separator.h"

typedef struct {
    const un_separator *s;
    const double *const *in;
    size_t frames;
    un_pool pool;
    double *centred, *mixed; /* A tile of rows each. */
    bool has_gaps;
    /* The channels that the last incomplete frame lacked, and their part of the precision matrix.
     */
    uint32_t *missing;
    size_t missing_count;
    double *factor, *guess;
} applier;

static bool is_gap(const applier *a, size_t c, size_t t) {
    return a->s->used[c] && !isfinite(a->in[c][t]);
}

/* Returns whether frame t lacks other channels than the last incomplete one did. */
static bool note_missing(applier *a, size_t t, size_t *count) {
    bool changed = false;
    *count = 0;
    for (uint32_t c = 0; c < a->s->found.channels; c++) {
        if (!is_gap(a, c, t)) continue;
        changed |= a->missing[*count] != c;
        a->missing[(*count)++] = c;
    }
    if (*count == 0) return false;
    changed |= *count != a->missing_count;
    a->missing_count = *count;
    return changed;
}

/* Gives the missing channels of a frame the values that the others make likeliest, so that what is
 * removed from those others does not jump. `column` is the frame in the centred tile. */
static void fill_gaps(applier *a, size_t t, double *column) {
    const un_separator *s = a->s;
    size_t n = s->found.channels, count;
    if (note_missing(a, t, &count)) {
        for (size_t i = 0; i < count * count; i++)
            a->factor[i] = s->precision[a->missing[i / count] * n + a->missing[i % count]];
        if (!un_cholesky(a->factor, count)) un_matrix_identity(a->factor, count);
    }
    for (size_t i = 0; i < count; i++) column[a->missing[i] * UN_PITCH] = a->guess[i] = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < n; c++)
            a->guess[i] -= s->precision[a->missing[i] * n + c] * s->gain[c] * column[c * UN_PITCH];
    un_cholesky_solve(a->factor, count, a->guess);
    for (size_t i = 0; i < count; i++)
        column[a->missing[i] * UN_PITCH] = a->guess[i] / s->gain[a->missing[i]];
}

static void centre_tile(applier *a, size_t first, size_t count) {
    const un_separator *s = a->s;
    bool has_gaps = false;
    for (size_t c = 0; c < s->found.channels; c++) {
        if (!s->used[c]) continue; /* Its row stays zero. */
        double *row = a->centred + c * UN_PITCH;
        un_mixing_f64(s->isa)->load(row, a->in[c] + first, s->mean[c], 1, count);
        has_gaps |= !isfinite(un_vector_f64(s->isa)->dot(row, row, count));
    }
    for (size_t t = 0; has_gaps && t < count; t++) fill_gaps(a, first + t, a->centred + t);
    a->has_gaps |= has_gaps;
}

/* out = matrix (in - mean) */
static un_status project(applier *a, const double *matrix, size_t rows, double *const *out,
                         un_error *err) {
    size_t n = a->s->found.channels;
    a->centred = un_pool_take(&a->pool, n * UN_PITCH, sizeof(double));
    a->mixed = un_pool_take(&a->pool, rows * UN_PITCH, sizeof(double));
    a->missing = un_pool_take(&a->pool, n, sizeof *a->missing);
    a->factor = un_pool_take(&a->pool, n * n, sizeof(double));
    a->guess = un_pool_take(&a->pool, n, sizeof(double));
    if (a->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t first = 0; first < a->frames; first += UN_TILE) {
        size_t count = un_min(UN_TILE, a->frames - first);
        centre_tile(a, first, count);
        un_mixing_f64(a->s->isa)->mix(a->mixed, matrix, rows, n, a->centred, UN_PITCH,
                                      un_round_up(count, UN_GRAIN));
        for (size_t k = 0; k < rows; k++)
            memcpy(out[k] + first, a->mixed + k * UN_PITCH, count * sizeof(double));
    }
    return UN_OK;
}

/* Adds the filtered whitened components to `out`. */
static un_status filter_components(applier *a, const un_filters *filters, double *const *out,
                                   un_error *err) {
    double **z = un_pool_rows(&a->pool, a->s->components, a->frames);
    if (!z) return UN_OUT_OF_MEMORY(err);
    UN_TRY(project(a, a->s->white, a->s->components, z, err));
    return un_filters_apply(filters, (const double *const *)z, a->frames, out, a->s->isa, err);
}

/* Adds the path through the room's source k and then `response` to a row of filters. */
static void add_path(const un_separator *s, size_t k, const float *response,
                     const un_filters *filters, size_t row) {
    for (size_t i = 0; i < s->components; i++)
        un_iva_f32(s->isa)->add_product(un_filter_at(filters, row, i), response,
                                        un_filter_at(&s->room.unmixing, k, i), filters->stride);
}

static un_status sources_in_room(applier *a, double *const *out, un_error *err) {
    const un_separator *s = a->s;
    un_filters filters = un_filters_take(&a->pool, s->found.sources, s->components, s->found.reach);
    float *response = un_pool_take(&a->pool, 2 * filters.stride, sizeof(float));
    if (a->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t k = 0; k < s->found.sources; k++) {
        un_room_response(s, s->order[k], s->heard_in[k], response);
        add_path(s, s->order[k], response, &filters, k);
        memset(out[k], 0, a->frames * sizeof(double));
    }
    UN_TRY(filter_components(a, &filters, out, err));
    for (size_t k = 0; k < s->found.sources; k++) {
        double scale = 1 / s->gain[s->heard_in[k]];
        for (size_t t = 0; t < a->frames; t++) out[k][t] *= scale;
    }
    return UN_OK;
}

static void restore_gaps(const applier *a, double *const *out) {
    for (size_t c = 0; c < a->s->found.channels; c++)
        for (size_t t = 0; t < a->frames; t++)
            for (size_t k = 0; is_gap(a, c, t) && k < a->s->found.sources; k++) out[k][t] = NAN;
}

static un_status find_sources(applier *a, double *const *out, un_error *err) {
    const un_separation *found = &a->s->found;
    if (found->rank < 2 ||
        (found->sources == 1 && !found->unmixing)) { /* The channel is the source. */
        memcpy(out[0], a->in[found->heard_in[0]], a->frames * sizeof(double));
        return UN_OK;
    }
    UN_TRY(found->unmixing ? project(a, found->unmixing, found->sources, out, err)
                           : sources_in_room(a, out, err));
    for (size_t t = 0; found->sources == 1 && t < a->frames; t++)
        out[0][t] += found->mean[found->heard_in[0]];
    if (a->has_gaps) restore_gaps(a, out);
    return UN_OK;
}

un_status un_separator_sources(const un_separator *separator, const double *const *channels,
                               size_t frames, double *const *sources, un_error *err) {
    if (frames == 0) return UN_OK;
    applier a = {.s = separator, .in = channels, .frames = frames};
    uint64_t mode = un_flush_subnormals();
    un_status status = find_sources(&a, sources, err);
    un_restore_subnormals(mode);
    un_pool_free(&a.pool);
    return status;
}

/* Both leave in `out` what the removed sources add to each channel. */

static un_status instantaneous_images(applier *a, const bool *removed, double *const *out,
                                      un_error *err) {
    const un_separation *found = &a->s->found;
    size_t n = found->channels;
    double *matrix = un_pool_take(&a->pool, n * n, sizeof(double));
    if (!matrix) return UN_OUT_OF_MEMORY(err);
    for (size_t k = 0; k < found->sources; k++)
        for (size_t c = 0; removed[k] && c < n; c++)
            un_vector_f64(a->s->isa)->add_scaled(
                matrix + c * n, found->mixing[c * found->sources + k], found->unmixing + k * n, n);
    return project(a, matrix, n, out, err);
}

static un_status room_images(applier *a, const bool *removed, double *const *out, un_error *err) {
    const un_separator *s = a->s;
    size_t n = s->found.channels;
    un_filters filters = un_filters_take(&a->pool, s->components, s->components, s->found.reach);
    double **images = un_pool_rows(&a->pool, s->components, a->frames);
    if (a->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t k = 0; k < s->found.sources; k++)
        for (size_t i = 0; removed[k] && i < s->components; i++)
            add_path(s, s->order[k], un_filter_at(&s->room.mixing, s->order[k], i), &filters, i);
    UN_TRY(filter_components(a, &filters, images, err));
    for (size_t c = 0; c < n; c++) {
        memset(out[c], 0, a->frames * sizeof(double));
        for (size_t i = 0; i < s->components; i++)
            un_vector_f64(s->isa)->add_scaled(out[c], s->colour[i * n + c], images[i], a->frames);
    }
    return UN_OK;
}

static un_status remove_sources(applier *a, const bool *removed, double *const *out,
                                un_error *err) {
    const un_separation *found = &a->s->found;
    bool any = false;
    for (size_t k = 0; k < found->sources; k++) any |= removed[k];
    if (any) UN_TRY((found->unmixing ? instantaneous_images : room_images)(a, removed, out, err));
    for (size_t c = 0; c < found->channels; c++) {
        if (any && found->used[c])
            for (size_t t = 0; t < a->frames; t++) out[c][t] = a->in[c][t] - out[c][t];
        else
            memcpy(out[c], a->in[c], a->frames * sizeof(double));
    }
    return UN_OK;
}

un_status un_separator_remove(const un_separator *separator, const bool *removed,
                              const double *const *channels, size_t frames, double *const *cleaned,
                              un_error *err) {
    if (frames == 0) return UN_OK;
    applier a = {.s = separator, .in = channels, .frames = frames};
    uint64_t mode = un_flush_subnormals();
    un_status status = remove_sources(&a, removed, cleaned, err);
    un_restore_subnormals(mode);
    un_pool_free(&a.pool);
    return status;
}
