/* Impulses are mended, steady lines fitted and the noise measured. Then the record is refined,
 * whitened first if its noise is coloured, and the result is kept if it found a signal. */
#include "projective/auto/automatic.h"

#include <math.h>
#include <string.h>

#include "projective/auto/drift.h"
#include "projective/auto/impulses.h"
#include "projective/auto/lines.h"
#include "projective/auto/noise_level.h"
#include "projective/auto/refine.h"

enum { LEAST_FOR_COLOUR = 2000 }; /* On fewer samples, chaos is as hard to follow as noise. */
/* In units of the record's own deviation or power. */
static const double LEAST_NOISE = 1e-4, LEAST_TONES = 0.4;
static const double MOST_IN_PEAKS = 0.2; /* Noise has under 0.1, and music over 0.3. */
static const double LEAST_BACKGROUND = 1.0 / 64, MOST_BACKGROUND = 0.35;
/* In units of the white noise's power. */
static const double LEAST_CHANGE = 0.05, LEAST_SIGNAL = 0.005, CHANCE_FREEDOM = 30,
                    COLOURED_ABOVE = 6;
static const double LEAST_EVENTS = 1.6, CLEAR_EVENTS = 6, BURSTY_ABOVE = 0.75;
/* Of what a linear filter would need, or leave. */
static const double RANDOM_FREEDOM = 0.6, SURELY_RANDOM_FREEDOM = 0.75, LINEAR_RISK = 0.8;

typedef struct {
    un_record record;
    un_lines lines;
    un_noise_level noise;
    un_colour colour;
    un_problem problem;
    double *rest, *estimate;
    uint8_t *mended; /* The samples' states before the passes. */
} channel;

static bool allocate(channel *c, un_pool *pool) {
    c->lines.fitted = un_record_doubles(&c->record, pool);
    c->rest = un_record_doubles(&c->record, pool);
    c->estimate = un_record_doubles(&c->record, pool);
    c->mended = un_pool_take(pool, c->record.frames, sizeof *c->mended);
    c->problem = (un_problem){.noisy = un_record_floats(&c->record, pool),
                              .variance = un_record_floats(&c->record, pool),
                              .lines = un_record_floats(&c->record, pool),
                              .estimate = un_record_floats(&c->record, pool)};
    return !pool->failed;
}

static un_status examine(channel *c, un_pool *pool, un_error *err) {
    un_record *record = &c->record;
    UN_TRY(un_mend_impulses(record, err));
    memcpy(c->mended, record->state, record->frames);
    UN_TRY(un_fit_lines(record, &c->lines, err));
    c->problem.lines_freedom = c->lines.freedom;
    for (size_t n = 0; n < record->frames; n++) c->rest[n] = record->x[n] - c->lines.fitted[n];
    UN_TRY(un_find_noise_level(record, c->rest, &c->noise, err));
    return un_colour_measure(&c->colour, record, c->rest, pool, err);
}

/* If the background were a random signal in the white noise, Wiener's filter would be the best.
 * This is both the share of the noise that it would follow, and its risk. */
static double linear_share(const channel *c) {
    double sum = 0;
    for (size_t k = 0; k < UN_COLOUR_BINS; k++)
        sum += fmax(0, 1 - un_square(c->noise.deviation) / c->colour.background[k]);
    return sum / UN_COLOUR_BINS;
}

static bool is_uneven(const channel *c) {
    return c->colour.plateau > COLOURED_ABOVE * un_square(c->noise.deviation);
}

static bool stands_above_background(const channel *c) {
    return c->lines.power > LEAST_TONES ||
           (c->colour.events > LEAST_EVENTS && c->colour.power < MOST_BACKGROUND);
}

static void pose_white(const channel *c) {
    for (size_t n = 0; n < c->record.frames; n++) {
        c->problem.noisy[n] = (float)(c->record.x[n] / c->noise.deviation);
        c->problem.lines[n] = (float)(c->lines.fitted[n] / c->noise.deviation);
        c->problem.variance[n] = 1;
    }
}

/* A background is noise if something else stands above it, and if it is random: one that obeys a
 * law can be followed with little freedom. A faint one may as well be the signal's own detail. */
static un_status test_for_colour(channel *c, bool *coloured, un_error *err) {
    *coloured = c->record.known >= LEAST_FOR_COLOUR && c->noise.is_floor &&
                (is_uneven(c) || c->colour.bursts > BURSTY_ABOVE) && stands_above_background(c) &&
                c->colour.power > LEAST_BACKGROUND;
    if (!*coloured) return UN_OK;
    bool is_clear = c->colour.events > CLEAR_EVENTS; /* Chaos has its sharp turns, but not such. */
    double share, in_peaks = 0;
    /* Under the steady tones of music lie other notes, which come and go. */
    if (c->lines.power > LEAST_TONES && !is_clear)
        UN_TRY(un_measure_peaks(&c->record, c->rest, &in_peaks, err));
    *coloured = in_peaks < MOST_IN_PEAKS;
    if (!*coloured) return UN_OK;
    UN_TRY(un_measure_freedom(&c->record, &c->problem, &share, err));
    *coloured = share > (is_clear ? RANDOM_FREEDOM : SURELY_RANDOM_FREEDOM) * linear_share(c);
    return UN_OK;
}

static un_project_outcome judge(const channel *c) {
    const un_problem *p = &c->problem;
    double known = 0, change = 0, sum = 0, squares = 0;
    for (size_t n = 0; n < c->record.frames; n++) {
        if (c->record.state[n] != UN_SAMPLE_KNOWN) continue;
        change += un_square(p->estimate[n] - p->noisy[n]);
        sum += p->estimate[n], squares += un_square(p->estimate[n]), known++;
    }
    if (change < LEAST_CHANGE * known) return UN_PROJECT_NO_NOISE;
    if (squares - sum * sum / known < LEAST_SIGNAL * known + CHANCE_FREEDOM)
        return UN_PROJECT_NO_STRUCTURE;
    /* With no floor of white noise under it, a random background is all there is. */
    bool is_random = !stands_above_background(c) && p->risk > LINEAR_RISK * linear_share(c);
    bool has_floor = c->noise.is_floor && c->noise.is_flat;
    return is_random && !has_floor ? UN_PROJECT_NO_STRUCTURE : UN_PROJECT_CLEANED;
}

static un_status clean_white(channel *c, un_project_findings *findings, un_error *err) {
    UN_TRY(un_refine(&c->record, &c->problem, err));
    findings->outcome = judge(c);
    for (size_t n = 0; n < c->record.frames; n++)
        c->estimate[n] = c->problem.estimate[n] * c->noise.deviation;
    return UN_OK;
}

/* Only the change goes back through the filter, so the filter need not be undone exactly. */
static un_status clean_coloured(channel *c, un_project_findings *findings, un_error *err) {
    un_problem *p = &c->problem;
    size_t frames = c->record.frames;
    double *white = c->rest;
    un_colour_whiten(&c->colour, c->lines.fitted, white);
    for (size_t n = 0; n < frames; n++) p->lines[n] = (float)white[n];
    un_colour_whiten(&c->colour, c->record.x, white);
    for (size_t n = 0; n < frames; n++) p->noisy[n] = (float)white[n];
    p->variance = c->colour.variance;
    UN_TRY(un_refine(&c->record, p, err));
    for (size_t n = 0; n < frames; n++) white[n] = p->estimate[n] - white[n];
    un_colour_restore(&c->colour, white, c->estimate);
    for (size_t n = 0; n < frames; n++) c->estimate[n] += c->record.x[n];
    findings->outcome = UN_PROJECT_CLEANED;
    findings->coloured = is_uneven(c);
    findings->noise_level = sqrt(c->colour.power);
    return is_uneven(c) ? un_reduce_drift(&c->colour, p->estimate, c->estimate, err) : UN_OK;
}

static bool is_constant(const un_record *record) {
    size_t finite =
        un_measure_level(record->series->samples[0], record->frames, record->machine->isa).count;
    return record->level.deviation == 0 && finite >= UN_AUTOMATIC_LEAST_FRAMES;
}

/* A sample between two gaps teaches nothing. */
static bool is_long_enough(const un_record *record) {
    size_t count = 2; /* The ends of a run. */
    for (size_t n = 0; n < record->frames; n++)
        count += record->state[n] == UN_SAMPLE_KNOWN && un_is_between_samples(record, n);
    return count >= UN_AUTOMATIC_LEAST_FRAMES;
}

static un_status clean(channel *c, un_pool *pool, un_project_findings *findings, un_error *err) {
    un_record *record = &c->record;
    findings->outcome = is_constant(record) ? UN_PROJECT_NO_NOISE : UN_PROJECT_TOO_SHORT;
    if (is_constant(record) || !is_long_enough(record)) return UN_OK;
    if (!allocate(c, pool)) return UN_OUT_OF_MEMORY(err);

    UN_TRY(examine(c, pool, err));
    findings->outcome = UN_PROJECT_NO_NOISE;
    findings->noise_level = c->noise.deviation;
    if (c->noise.deviation > LEAST_NOISE) {
        bool coloured;
        pose_white(c);
        UN_TRY(test_for_colour(c, &coloured, err));
        UN_TRY((coloured ? clean_coloured : clean_white)(c, findings, err));
    }
    if (findings->outcome == UN_PROJECT_NO_NOISE) findings->noise_level = 0;
    if (findings->outcome == UN_PROJECT_NO_STRUCTURE)
        findings->noise_level =
            un_measure_level(record->x, record->frames, record->machine->isa).deviation;
    if (findings->outcome != UN_PROJECT_CLEANED) memcpy(record->state, c->mended, record->frames);
    un_record_store(record, findings->outcome == UN_PROJECT_CLEANED ? c->estimate : record->x);
    findings->noise_level *= record->level.deviation;
    for (size_t n = record->series->from; n < record->series->to; n++)
        findings->impulses += record->state[n] == UN_SAMPLE_IMPULSE;
    return UN_OK;
}

un_status un_automatic_filter(const un_series *series, un_project_findings *findings,
                              un_error *err) {
    un_pool pool = {0};
    channel c = {0};
    *findings = (un_project_findings){0};
    memcpy(series->cleaned[0], series->samples[0], series->frames * sizeof(double));
    un_status status = un_record_load(&c.record, series, &pool, err);
    return un_finish_stage(&pool, status == UN_OK ? clean(&c, &pool, findings, err) : status);
}
