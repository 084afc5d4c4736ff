/* Separation leaves each source's scale, sign and place open. The mixing matrix settles them: it
 * tells how each channel hears the source. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/vector.h"
#include "separation/matrix.h"
#include "separation/separator.h"

/* A gain under this share of the largest cannot be told from 0. The share is some standard errors
 * of the estimate, within bounds. */
static const double UNHEARD_ERRORS = 4, UNHEARD_LEAST = 0.02, UNHEARD_MOST = 0.1;

/* `heard` is the source's RMS in each channel. A channel whose gain is low for all sources still
 * hears them, so the source must also be a small part of what the channel holds. */
static uint32_t choose_channel(const un_whitening *w, const double *heard, uint32_t wanted) {
    double faint =
        un_clamp(UNHEARD_ERRORS / sqrt((double)w->complete.frames), UNHEARD_LEAST, UNHEARD_MOST);
    double largest_part = 0;
    uint32_t best = wanted;
    for (uint32_t c = 0; c < w->complete.channels; c++) {
        if (w->gain[c] == 0) continue;
        if (fabs(heard[c]) * w->gain[c] > fabs(heard[best]) * w->gain[best]) best = c;
        largest_part = fmax(largest_part, fabs(heard[c]) / w->deviation[c]);
    }
    bool is_loud =
        fabs(heard[wanted]) * w->gain[wanted] > faint * fabs(heard[best]) * w->gain[best];
    bool is_clear = fabs(heard[wanted]) > faint * largest_part * w->deviation[wanted];
    return is_loud || is_clear ? wanted : best;
}

/* `heard` has a row for each source. */
static un_status rank_sources(un_separator *s, const un_whitening *w, const double *heard,
                              uint32_t wanted, un_error *err) {
    size_t n = s->found.channels, count = s->found.sources;
    double quietness[UN_SEPARATOR_MAX_CHANNELS];
    s->order = un_pool_take(&s->pool, count, sizeof *s->order);
    if (!s->order) return UN_OUT_OF_MEMORY(err);
    for (size_t k = 0; k < count; k++) {
        uint32_t channel = choose_channel(w, heard + k * n, wanted);
        quietness[k] = -fabs(heard[k * n + channel]) * w->gain[channel];
    }
    un_order_by(s->order, quietness, count);
    for (size_t k = 0; k < count; k++) {
        const double *row = heard + s->order[k] * n;
        s->heard_in[k] = choose_channel(w, row, wanted);
        s->rms[k] = fabs(row[s->heard_in[k]]);
    }
    return UN_OK;
}

static un_status place_rows(un_separator *s, const un_whitening *w, const double *unmixing,
                            uint32_t channel, un_pool *scratch, un_error *err) {
    size_t n = s->found.channels, count = s->found.sources;
    double *inverse = un_pool_take(scratch, count * count, sizeof(double));
    double *columns = un_pool_take(scratch, count * count, sizeof(double));
    double *heard = un_pool_take(scratch, count * n, sizeof(double));
    if (scratch->failed) return UN_OUT_OF_MEMORY(err);
    if (!un_matrix_invert(inverse, unmixing, count, columns, s->isa))
        return UN_FAIL(err, UN_EDATA, "two of the sources cannot be told apart; ask for fewer");
    for (size_t i = 0; i < count * count; i++) columns[i] = inverse[i % count * count + i / count];
    un_matrix_multiply(heard, columns, w->colour, count, count, n, s->isa);
    UN_TRY(rank_sources(s, w, heard, channel, err));

    for (size_t k = 0; k < count; k++) {
        const double *gains = heard + s->order[k] * n, amplitude = gains[s->heard_in[k]];
        double *row = s->unmixing + k * n;
        un_matrix_multiply(row, unmixing + s->order[k] * count, w->white, 1, count, n, s->isa);
        for (size_t c = 0; c < n; c++)
            row[c] *= amplitude, s->mixing[c * count + k] = gains[c] / amplitude;
    }
    return UN_OK;
}

un_status un_place_instantaneous(un_separator *s, const un_whitening *whitening,
                                 const double *unmixing, uint32_t channel, un_error *err) {
    size_t size = (size_t)s->found.channels * s->found.sources;
    s->found.unmixing = s->unmixing = un_pool_take(&s->pool, size, sizeof(double));
    s->found.mixing = s->mixing = un_pool_take(&s->pool, size, sizeof(double));
    if (s->pool.failed) return UN_OUT_OF_MEMORY(err);
    if (whitening->rank == 0) { /* Nothing varies, and the channel stands for its own source. */
        s->heard_in[0] = channel;
        s->unmixing[channel] = s->mixing[channel] = 1;
        return UN_OK;
    }
    un_pool scratch = {0};
    un_status status = place_rows(s, whitening, unmixing, channel, &scratch, err);
    un_pool_free(&scratch);
    return status;
}

void un_room_response(const un_separator *s, size_t k, size_t channel, float *spectrum) {
    size_t length = 2 * s->room.mixing.stride;
    memset(spectrum, 0, length * sizeof *spectrum);
    for (size_t i = 0; i < s->components; i++) {
        double gain = s->colour[i * s->found.channels + channel] * s->gain[channel];
        un_vector_f32(s->isa)->add_scaled(spectrum, (float)gain,
                                          un_filter_at(&s->room.mixing, k, i), length);
    }
}

static double rms_in_room(const un_separator *s, size_t k, size_t channel, float *spectrum) {
    size_t stride = s->room.mixing.stride;
    double sum = 0;
    un_room_response(s, k, channel, spectrum);
    for (size_t f = 0; f < stride; f++)
        sum += (un_square(spectrum[f]) + un_square(spectrum[stride + f])) *
               s->room.power[k * stride + f];
    return s->used[channel] ? sqrt(sum) / s->gain[channel] : 0;
}

un_status un_place_in_room(un_separator *s, const un_whitening *whitening, uint32_t channel,
                           un_error *err) {
    size_t n = s->found.channels, count = s->components = s->room.mixing.inputs;
    s->white = un_pool_take(&s->pool, count * n, sizeof(double));
    s->colour = un_pool_take(&s->pool, count * n, sizeof(double));
    double *heard = un_pool_take(&s->pool, count * n, sizeof(double));
    float *spectrum = un_pool_take(&s->pool, 2 * s->room.mixing.stride, sizeof(float));
    if (s->pool.failed) return UN_OUT_OF_MEMORY(err);
    memcpy(s->white, whitening->white, count * n * sizeof(double));
    memcpy(s->colour, whitening->colour, count * n * sizeof(double));
    for (size_t i = 0; i < s->found.sources * n; i++)
        heard[i] = rms_in_room(s, i / n, i % n, spectrum);
    return rank_sources(s, whitening, heard, channel, err);
}
