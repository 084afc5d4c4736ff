#include "projective/auto/record.h"

#include <math.h>

#include "numeric/level.h"
#include "numeric/quantile.h"

enum { FLAT_RUN = 32 }; /* So many equal samples are a lead that is off, or digital silence. */
static const double TAIL = 0.002, WILD = 10; /* In units of the range between the tails. */

static void mark_missing(const un_record *record, const double *samples) {
    for (size_t start = 0, end = 1; start < record->frames; start = end++) {
        while (end < record->frames && samples[end] == samples[start]) end++;
        bool is_missing = !isfinite(samples[start]) || end - start >= FLAT_RUN;
        for (size_t n = start; is_missing && n < end; n++) record->state[n] = UN_SAMPLE_MISSING;
    }
}

/* A glitch must neither set the scale, nor use up the precision of the floats. */
static void tame(un_record *record, const double *samples) {
    double *x = record->x;
    for (size_t n = 0; n < record->frames; n++)
        if (record->state[n] == UN_SAMPLE_KNOWN) x[record->known++] = samples[n];
    double low = un_take_quantile(x, record->known, TAIL);
    double high = un_take_quantile(x, record->known, 1 - TAIL), room = WILD * (high - low);
    for (size_t i = 0; i < record->known; i++) x[i] = un_clamp(x[i], low, high);
    record->level = un_measure_level(x, record->known, record->machine->isa);
    record->lowest = low - room, record->highest = high + room;
    for (size_t n = 0; n < record->frames; n++)
        x[n] = record->state[n] == UN_SAMPLE_KNOWN && record->level.deviation > 0
                   ? (un_clamp(samples[n], record->lowest, record->highest) - record->level.mean) /
                         record->level.deviation
                   : 0;
}

static void bridge_gaps(const un_record *record) {
    double *x = record->x;
    for (size_t start = 0, end = 1; start < record->frames; start = end++) {
        if (record->state[start] != UN_SAMPLE_MISSING) continue;
        while (end < record->frames && record->state[end] == UN_SAMPLE_MISSING) end++;
        double before = start ? x[start - 1] : x[end],
               after = end < record->frames ? x[end] : before;
        for (size_t n = start; n < end; n++)
            x[n] = before + (after - before) * (double)(n + 1 - start) / (double)(end + 1 - start);
    }
}

un_status un_record_load(un_record *record, const un_series *series, un_pool *pool, un_error *err) {
    *record = (un_record){.series = series, .machine = &series->machine, .frames = series->frames};
    record->x = un_record_doubles(record, pool);
    record->state = un_pool_take(pool, record->frames, sizeof *record->state);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    mark_missing(record, series->samples[0]);
    tame(record, series->samples[0]);
    bridge_gaps(record);
    return UN_OK;
}

void un_record_store(const un_record *record, const double *estimate) {
    const double *samples = record->series->samples[0];
    for (size_t n = 0; n < record->frames; n++) {
        bool is_wild = samples[n] < record->lowest || samples[n] > record->highest;
        if (record->state[n] == UN_SAMPLE_IMPULSE ||
            (record->state[n] == UN_SAMPLE_KNOWN && !is_wild && estimate[n] != record->x[n]))
            record->series->cleaned[0][n] =
                record->level.mean + record->level.deviation * estimate[n];
    }
}
