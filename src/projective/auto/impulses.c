/* An impulse spoils the predictions around it, so each round flags only the worst sample of each
 * neighbourhood, and then predicts again wherever something has changed. */
#include "projective/auto/impulses.h"

#include <math.h>
#include <string.h>

#include "numeric/quantile.h"
#include "projective/auto/predict.h"
#include "projective/auto/trains.h"

enum { NEIGHBOURS = 60, SIDE = UN_PREDICT_SIDE, FEWEST = 3, STRETCH = 24 };
/* Errors are counted in spreads. */
static const double FLAGGED_ABOVE[] = {5, 5, 4, 4, 4}, CLEARED_BELOW = 3.5, LEAST_SPREAD = 0.02;
static const double LEAST_SHARE = 0.001, MOST_USUAL_SHARE = 0.4;

typedef struct {
    un_record *record;
    double *given, *errors;
    un_prediction *predictions;
    uint32_t *places;
    bool *is_in_train;
    bool *stale;           /* Whether a sample's prediction is out of date. */
    double *least_spreads; /* For each stretch. */
} mender;

static void put(const mender *m, size_t n, double value) {
    if (m->record->x[n] == value) return;
    m->record->x[n] = value;
    for (size_t i = n - un_min(n, SIDE); i <= n + SIDE; i++) m->stale[i] = m->stale[i] || i != n;
}

static bool is_missing(const mender *m, size_t n) {
    return n < m->record->frames && m->record->state[n] == UN_SAMPLE_MISSING;
}

static bool is_in_long_gap(const mender *m, size_t n) {
    return is_missing(m, n) && (is_missing(m, n - 2) + is_missing(m, n - 1) + is_missing(m, n + 1) +
                                is_missing(m, n + 2)) > 1;
}

static un_status refresh(const mender *m, bool gaps_only, un_error *err) {
    size_t count = 0;
    for (size_t n = 0; n < m->record->frames; n++) {
        if (!m->stale[n] || is_in_long_gap(m, n) || (gaps_only && !is_missing(m, n))) continue;
        m->places[count++] = (uint32_t)n;
        m->stale[n] = false;
    }
    UN_TRY(un_predict(m->record, m->record->x, m->places, count, NEIGHBOURS, m->predictions, err));
    for (size_t i = 0; i < count; i++)
        if (is_missing(m, m->places[i])) put(m, m->places[i], m->predictions[m->places[i]].value);
    return UN_OK;
}

/* No prediction is trusted more than a typical one, or than those nearby deserve: a burst of noise
 * is not a crowd of impulses. */
static void find_least_spreads(const mender *m) {
    size_t count = 0, frames = m->record->frames;
    for (size_t n = 0; n < frames; n++)
        if (!is_missing(m, n)) m->errors[count++] = m->predictions[n].spread;
    double typical = fmax(LEAST_SPREAD, un_take_median(m->errors, count));
    for (size_t start = 0; start < frames; start += STRETCH) {
        count = 0;
        for (size_t n = start - un_min(start, STRETCH); n < un_min(frames, start + 2 * STRETCH);
             n++)
            if (!is_missing(m, n))
                m->errors[count++] = fabs(m->record->x[n] - m->predictions[n].value);
        m->least_spreads[start / STRETCH] =
            fmax(typical, UN_MEDIAN_TO_DEVIATION * un_take_median(m->errors, count));
    }
}

static double error_of(const mender *m, size_t n) {
    const un_prediction *p = &m->predictions[n];
    return fabs(m->given[n] - p->value) / fmax(p->spread, m->least_spreads[n / STRETCH]);
}

static void measure_errors(const mender *m) {
    for (size_t n = 0; n < m->record->frames; n++)
        m->errors[n] = m->record->state[n] == UN_SAMPLE_KNOWN ? error_of(m, n) : 0;
}

static bool stands_out(const mender *m, size_t n, double limit) {
    if (!(m->errors[n] > limit)) return false;
    for (size_t i = n - un_min(n, SIDE); i <= n + SIDE; i++)
        if (m->errors[i] > m->errors[n]) return false;
    return true;
}

static bool has_impulses(const mender *m) {
    size_t found = 0, usual = 0;
    for (size_t n = SIDE; n + SIDE < m->record->frames; n++) {
        if (!stands_out(m, n, FLAGGED_ABOVE[0])) continue;
        found++;
        usual += m->predictions[n].unlike < fabs(m->given[n] - m->predictions[n].value) / 2;
    }
    return (double)found >= FEWEST + LEAST_SHARE * (double)m->record->frames &&
           (double)usual <= MOST_USUAL_SHARE * (double)found;
}

static void flag(const mender *m, double limit) {
    uint8_t *state = m->record->state;
    for (size_t n = 0; n < m->record->frames; n++) {
        if (state[n] == UN_SAMPLE_MISSING) continue;
        bool hit = state[n] == UN_SAMPLE_IMPULSE ? error_of(m, n) > CLEARED_BELOW
                                                 : stands_out(m, n, limit);
        state[n] = hit ? UN_SAMPLE_IMPULSE : UN_SAMPLE_KNOWN;
        put(m, n, hit ? m->predictions[n].value : m->given[n]);
    }
}

/* The samples beside a pulse may be part of it. */
static void restore_trains(const mender *m) {
    un_record *record = m->record;
    double *heights = m->errors;
    for (size_t n = 0; n < record->frames; n++)
        heights[n] = record->state[n] == UN_SAMPLE_IMPULSE ? m->given[n] - record->x[n] : 0;
    un_mark_trains(heights, record->frames, m->is_in_train);
    for (size_t n = 0; n < record->frames; n++) {
        if (!m->is_in_train[n]) continue;
        for (size_t i = n - un_min(n, SIDE); i < un_min(record->frames, n + SIDE + 1); i++)
            if (record->state[i] == UN_SAMPLE_IMPULSE)
                record->state[i] = UN_SAMPLE_KNOWN, record->x[i] = m->given[i];
    }
}

static un_status mend(mender *m, un_error *err) {
    memcpy(m->given, m->record->x, m->record->frames * sizeof *m->given);
    memset(m->stale, true, m->record->frames * sizeof *m->stale);
    UN_TRY(refresh(m, true, err));
    for (size_t round = 0; round < UN_COUNT(FLAGGED_ABOVE); round++) {
        UN_TRY(refresh(m, false, err));
        find_least_spreads(m);
        measure_errors(m);
        if (round == 0 && !has_impulses(m)) break;
        flag(m, FLAGGED_ABOVE[round]);
    }
    restore_trains(m);
    return UN_OK;
}

un_status un_mend_impulses(un_record *record, un_error *err) {
    un_pool pool = {0};
    mender m = {.record = record,
                .given = un_record_doubles(record, &pool),
                .least_spreads = un_pool_take(&pool, record->frames / STRETCH + 1, sizeof(double)),
                .errors = un_record_doubles(record, &pool),
                .predictions = un_pool_take(&pool, record->frames, sizeof *m.predictions),
                .places = un_pool_take(&pool, record->frames, sizeof *m.places),
                .is_in_train = un_pool_take(&pool, record->frames, sizeof *m.is_in_train),
                .stale = un_pool_take(&pool, record->frames + SIDE, sizeof *m.stale)};
    return un_finish_stage(&pool, pool.failed ? UN_OUT_OF_MEMORY(err) : mend(&m, err));
}
