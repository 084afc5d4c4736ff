/* After H. Sawada, S. Araki and S. Makino, 2007: a source's share of a bin's power rises and falls
 * with its share of other bins. Each bin is matched to the mean of all bins, and later to its
 * neighbours too. */
#include <math.h>
#include <string.h>

#include "numeric/assignment.h"
#include "separation/room/mend.h"

enum { MOST = UN_MOST_BAND_SOURCES };
enum { PASSES = 6, FIRST_LOCAL_PASS = 3, NEIGHBOURHOODS = 16 };
static const float GLOBAL_WEIGHT = 0.5F, TINY = 1e-30F;

typedef struct {
    un_iva *iva;
    const un_vector_kernels_f32 *vector;
    size_t pattern; /* The floats of one bin: a row of frames for each source. */
    float *shares, *everywhere, *nearby, *reference;
    uint32_t *order, *next_order; /* For each bin: the source that goes in each place. */
    double *likeness;             /* For each bin: how well each place suits each source. */
    void *scratch;
} aligner;

static float power_at(const float *values, size_t index, size_t lane) {
    const float *re = values + index * UN_COMPLEX_BAND + lane;
    return re[0] * re[0] + re[UN_BAND] * re[UN_BAND];
}

static void measure_shares(const aligner *a, size_t bin) {
    un_band band = un_iva_band(a->iva, bin / UN_BAND);
    size_t lane = bin % UN_BAND, frames = band.frames;
    float *shares = a->shares + bin * a->pattern, *total = a->reference;
    for (size_t t = 0; t < frames; t++) total[t] = TINY;
    for (size_t k = 0; k < band.count; k++) {
        float gain = 0;
        for (size_t i = 0; i < band.inputs; i++)
            gain += power_at(un_band_column(&band, k), i, lane);
        for (size_t t = 0; t < frames; t++)
            total[t] += shares[k * frames + t] = gain * power_at(un_band_source(&band, k), t, lane);
    }
    for (float *row = shares; row < shares + a->pattern; row += frames) {
        float sums[2];
        for (size_t t = 0; t < frames; t++) row[t] /= total[t];
        a->vector->moments(row, 0, frames, sums);
        float mean = sums[0] / (float)frames;
        a->vector->moments(row, mean, frames, sums);
        float scale = 1 / sqrtf(sums[1] + TINY);
        for (size_t t = 0; t < frames; t++) row[t] = (row[t] - mean) * scale;
    }
}

static void add_bin(const aligner *a, float *sum, float gain, size_t bin) {
    size_t n = a->iva->count, frames = a->iva->frames;
    for (size_t k = 0; bin < a->iva->bins && k < n; k++)
        a->vector->add_scaled(sum + k * frames, gain,
                              a->shares + bin * a->pattern + a->order[bin * n + k] * frames,
                              frames);
}

static void match_bin(const aligner *a, size_t bin) {
    size_t n = a->iva->count, frames = a->iva->frames;
    double *likeness = a->likeness + bin * n * n;
    for (size_t place = 0; place < n; place++)
        for (size_t k = 0; k < n; k++)
            likeness[place * n + k] = a->vector->dot(
                a->reference + place * frames, a->shares + bin * a->pattern + k * frames, frames);
    un_assign(likeness, n, n, a->next_order + bin * n, a->scratch);
}

static void match_bins(const aligner *a, bool locally) {
    size_t bins = a->iva->bins, reach = bins / NEIGHBOURHOODS / 2;
    float weight = locally ? 1 / (float)(2 * reach + 1) : 0;
    memset(a->everywhere, 0, a->pattern * sizeof(float));
    for (size_t bin = 0; bin < bins; bin++)
        add_bin(a, a->everywhere, GLOBAL_WEIGHT / (float)bins, bin);
    memset(a->nearby, 0, a->pattern * sizeof(float));
    for (size_t bin = 0; bin < reach; bin++) add_bin(a, a->nearby, 1, bin);
    for (size_t bin = 0; bin < bins; bin++) {
        add_bin(a, a->nearby, 1, bin + reach);
        memcpy(a->reference, a->everywhere, a->pattern * sizeof(float));
        a->vector->add_scaled(a->reference, weight, a->nearby, a->pattern);
        add_bin(a, a->reference, -weight, bin);
        match_bin(a, bin);
        if (bin >= reach) add_bin(a, a->nearby, -1, bin - reach);
    }
    memcpy(a->order, a->next_order, bins * a->iva->count * sizeof *a->order);
}

/* `rows` has a row of `length` values for each source. */
static void reorder_lane(float *rows, size_t count, size_t length, const uint32_t *order) {
    size_t row = length * UN_COMPLEX_BAND;
    for (float *at = rows; at < rows + row; at += UN_BAND) {
        float old[MOST];
        for (size_t k = 0; k < count; k++) old[k] = at[k * row];
        for (size_t k = 0; k < count; k++) at[k * row] = old[order[k]];
    }
}

static void reorder_bin(un_iva *iva, size_t bin, const uint32_t *order) {
    un_band band = un_iva_band(iva, bin / UN_BAND);
    size_t n = band.count, unmoved = 0;
    while (unmoved < n && order[unmoved] == unmoved) unmoved++;
    if (unmoved == n) return;
    reorder_lane(band.sources + bin % UN_BAND, n, band.frames + band.inputs, order);
    reorder_lane(band.mixing + bin % UN_BAND, n, band.inputs, order);
}

static un_status align(aligner *a, un_error *err) {
    size_t n = a->iva->count, bins = a->iva->bins;
    for (size_t i = 0; i < bins * n; i++) a->order[i] = (uint32_t)(i % n);
    for (size_t bin = 0; bin < bins; bin++) measure_shares(a, bin);
    for (unsigned pass = 0; pass < PASSES; pass++) {
        UN_TRY(un_check_stop(a->iva->machine, err));
        match_bins(a, pass >= FIRST_LOCAL_PASS);
    }
    UN_TRY(un_mend_order(a->iva, &(un_alignment){a->shares, a->likeness, a->order}, err));
    for (size_t bin = 0; bin < bins; bin++) reorder_bin(a->iva, bin, a->order + bin * n);
    return UN_OK;
}

un_status un_iva_align(un_iva *iva, un_error *err) {
    un_pool pool = {0};
    size_t pattern = iva->count * iva->frames;
    aligner a = {.iva = iva,
                 .vector = un_vector_f32(iva->machine->isa),
                 .pattern = pattern,
                 .shares = iva->weights, /* Every sweep makes its weights anew. */
                 .everywhere = un_pool_take(&pool, pattern, sizeof(float)),
                 .nearby = un_pool_take(&pool, pattern, sizeof(float)),
                 .reference = un_pool_take(&pool, pattern, sizeof(float)),
                 .order = un_pool_take(&pool, iva->bins * iva->count, sizeof(uint32_t)),
                 .next_order = un_pool_take(&pool, iva->bins * iva->count, sizeof(uint32_t)),
                 .likeness =
                     un_pool_take(&pool, iva->bins * iva->count * iva->count, sizeof(double)),
                 .scratch = un_pool_take(&pool, 1, un_assignment_bytes(iva->count))};
    un_status status = pool.failed ? UN_OUT_OF_MEMORY(err) : align(&a, err);
    un_pool_free(&pool);
    return status;
}
