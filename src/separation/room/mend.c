/* Matching each bin to an average can go wrong for a whole run of bins, as it does around a voice's
 * lowest harmonics. No single bin can then be put right, since its neighbours hold it back. But the
 * run breaks two kinds of continuity at its ends: a source's share of the power, and its direction.
 * So for each pair of places, any run is exchanged that gains more continuity than it loses
 * likeness. Echoes scatter the directions, so these count only as far as they prove steady. */
#include "separation/room/mend.h"

#include <float.h>
#include <math.h>

#include "base/common.h"

enum { MOST = UN_MOST_BAND_SOURCES };
enum { SHARE_REACH = 8, REACH = 32, LONGEST_RUN = 96, PASSES = 3 };
static const double SHARE_WEIGHT = 0.2, DIRECTION_WEIGHT = 2, WORTHWHILE = 1e-3;

typedef struct {
    const un_iva *iva;
    const un_alignment *alignment;
    float *kinship; /* For each bin and each of the REACH below it: a matrix of source by source. */
    /* For one pair of places: what exchanging a bin gains in likeness; what it loses in continuity
     * with each bin below it; and the running sums of those losses. */
    double *gain, *bond, *bonds_within;
    double *alone; /* What exchanging just that bin gains in all. */
} mender;

static float *kinship_at(const mender *m, size_t bin, size_t d) {
    return m->kinship + (bin * REACH + d) * m->iva->count * m->iva->count;
}

static double fourth_power(double x) { return un_square(un_square(x)); }

/* The power with which the unmixing at one bin passes the sources of another. */
static void leakage(const un_iva *iva, size_t unmixed_at, size_t mixed_at, float *power) {
    un_band from = un_iva_band(iva, mixed_at / UN_BAND),
            to = un_iva_band(iva, unmixed_at / UN_BAND);
    for (size_t k = 0; k < iva->count; k++) {
        const float *w =
            un_band_source(&to, k) + to.frames * UN_COMPLEX_BAND + unmixed_at % UN_BAND;
        for (size_t j = 0; j < iva->count; j++) {
            const float *a = un_band_column(&from, j) + mixed_at % UN_BAND;
            float re = 0, im = 0;
            for (size_t i = 0; i < iva->inputs * UN_COMPLEX_BAND; i += UN_COMPLEX_BAND) {
                re += w[i] * a[i] - w[i + UN_BAND] * a[i + UN_BAND];
                im += w[i] * a[i + UN_BAND] + w[i + UN_BAND] * a[i];
            }
            *power++ = re * re + im * im;
        }
    }
}

/* How surely source i of `bin` has the direction of source j of `other`, from 0 to 1. Going there
 * and back again cancels the sources' arbitrary scales. */
static void compare_directions(const un_iva *iva, size_t bin, size_t other, float *kinship) {
    size_t n = iva->count;
    float there[MOST * MOST], back[MOST * MOST];
    leakage(iva, bin, other, there);
    leakage(iva, other, bin, back);
    for (size_t i = 0; i < n; i++, kinship += n) {
        float total = FLT_MIN;
        for (size_t j = 0; j < n; j++)
            total += kinship[j] = sqrtf(there[i * n + j]) * sqrtf(back[j * n + i]);
        for (size_t j = 0; j < n; j++)
            kinship[j] = isfinite(total) ? (float)fourth_power(kinship[j] / total) : 0;
    }
}

static un_status measure_kinship(const mender *m, un_error *err) {
    size_t n = m->iva->count, bins = m->iva->bins, frames = m->iva->frames, compared = 0;
    const uint32_t *order = m->alignment->order;
    double steadiness = 0;
    for (size_t bin = 0; bin < bins; bin++) {
        UN_TRY(un_check_stop(m->iva->machine, err));
        for (size_t d = 0; d < un_min(REACH, bin); d++, compared += n) {
            compare_directions(m->iva, bin, bin - 1 - d, kinship_at(m, bin, d));
            for (size_t p = 0; p < n; p++)
                steadiness +=
                    kinship_at(m, bin, d)[order[bin * n + p] * n + order[(bin - 1 - d) * n + p]];
        }
    }
    float weight = (float)(DIRECTION_WEIGHT * fourth_power(steadiness / (double)compared));
    for (size_t i = 0; i < bins * REACH * n * n; i++) m->kinship[i] *= weight;

    const float *shares = m->alignment->shares;
    for (size_t bin = 0; bin < bins; bin++)
        for (size_t d = 0; d < un_min(SHARE_REACH, bin); d++)
            for (size_t k = 0; k < n * n; k++)
                kinship_at(m, bin, d)[k] +=
                    (float)SHARE_WEIGHT * un_vector_f32(m->iva->machine->isa)
                                              ->dot(shares + (bin * n + k / n) * frames,
                                                    shares + ((bin - 1 - d) * n + k % n) * frames,
                                                    frames);
    return UN_OK;
}

static void sum_bonds(const mender *m, size_t first, size_t end) {
    for (size_t bin = first; bin < end; bin++) {
        double below = 0, above = 0;
        for (size_t d = 0; d < REACH; d++) {
            m->bonds_within[bin * REACH + d] = below += m->bond[bin * REACH + d];
            above += m->bond[(bin + 1 + d) * REACH + d];
        }
        m->alone[bin] = m->gain[bin] - below - above;
    }
}

static void set_up_pair(const mender *m, size_t p, size_t q) {
    size_t n = m->iva->count;
    const uint32_t *order = m->alignment->order;
    for (size_t bin = 0; bin < m->iva->bins; bin++) {
        const double *suits = m->alignment->likeness + bin * n * n;
        size_t a = order[bin * n + p], b = order[bin * n + q];
        m->gain[bin] = suits[p * n + b] + suits[q * n + a] - suits[p * n + a] - suits[q * n + b];
        for (size_t d = 0; d < un_min(REACH, bin); d++) {
            const float *kin = kinship_at(m, bin, d);
            size_t c = order[(bin - 1 - d) * n + p], e = order[(bin - 1 - d) * n + q];
            m->bond[bin * REACH + d] =
                kin[a * n + c] + kin[b * n + e] - kin[a * n + e] - kin[b * n + c];
        }
    }
    sum_bonds(m, 0, m->iva->bins);
}

static void exchange(const mender *m, size_t first, size_t end, size_t p, size_t q) {
    for (size_t bin = first; bin < end; bin++) {
        uint32_t *order = m->alignment->order + bin * m->iva->count, source = order[p];
        order[p] = order[q];
        order[q] = source;
        m->gain[bin] *= -1;
        for (size_t d = 0; d < REACH; d++) {
            m->bond[bin * REACH + d] *= -1;
            m->bond[(bin + 1 + d) * REACH + d] *= -1;
        }
    }
    sum_bonds(m, first, un_min(end + REACH, m->iva->bins)); /* Earlier bins are done with. */
}

/* Returns the end of the best run that starts at `first`, which is `first` if none gains. Bonds
 * inside a run do not break. */
static size_t best_run_from(const mender *m, size_t first) {
    size_t end = first;
    double gain = 0, best = WORTHWHILE;
    for (size_t bin = first; bin < un_min(first + LONGEST_RUN, m->iva->bins); bin++) {
        gain += m->alone[bin];
        if (bin > first) gain += 2 * m->bonds_within[bin * REACH + un_min(bin - first, REACH) - 1];
        if (gain > best) best = gain, end = bin + 1;
    }
    return end;
}

static bool mend_pair(const mender *m, size_t p, size_t q) {
    bool changed = false;
    set_up_pair(m, p, q);
    for (size_t first = 0; first < m->iva->bins; first++) {
        size_t end = best_run_from(m, first);
        if (end > first) exchange(m, first, end, p, q), changed = true;
    }
    return changed;
}

static un_status mend(const mender *m, un_error *err) {
    UN_TRY(measure_kinship(m, err));
    bool changed = true;
    for (unsigned pass = 0; changed && pass < PASSES; pass++) {
        changed = false;
        for (size_t p = 1; p < m->iva->count; p++) {
            UN_TRY(un_check_stop(m->iva->machine, err));
            for (size_t q = 0; q < p; q++) changed |= mend_pair(m, p, q);
        }
    }
    return UN_OK;
}

un_status un_mend_order(const un_iva *iva, const un_alignment *alignment, un_error *err) {
    un_pool pool = {0};
    mender m = {.iva = iva,
                .alignment = alignment,
                .kinship =
                    un_pool_take(&pool, iva->bins * REACH * iva->count * iva->count, sizeof(float)),
                .gain = un_pool_take(&pool, iva->bins, sizeof(double)),
                .bond = un_pool_take(&pool, (iva->bins + REACH) * REACH, sizeof(double)),
                .bonds_within = un_pool_take(&pool, iva->bins * REACH, sizeof(double)),
                .alone = un_pool_take(&pool, iva->bins, sizeof(double))};
    un_status status = pool.failed ? UN_OUT_OF_MEMORY(err) : mend(&m, err);
    un_pool_free(&pool);
    return status;
}
