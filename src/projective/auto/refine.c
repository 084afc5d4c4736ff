/* How much of the noise an estimator follows cannot be worked out, as most of it comes from the
 * choice of neighbours. So it is measured: everything runs a second time, on the series plus a
 * probe of known noise. */
#include "projective/auto/refine.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "projective/auto/blend.h"
#include "projective/auto/pass.h"

static const un_scale SCALES[] = {
    {8, 40, false}, {16, 64, false}, {32, 64, false}, {64, 48, true}, {128, 64, true},
};
enum { TRIAL_SCALE = 2 };
static const size_t MEMORIES[] = {4, 12};

enum { PLAIN, PROBED, RUNS };
enum { LOCAL_PASSES = 3, PASSES = LOCAL_PASSES + 1, VECTORS_IN_SERIES = 4, PROBE_SEED = 2014 };
static const float PROBE = 0.5F, IMPULSE_ABOVE = 4; /* In deviations of the noise. */
static const double LAWFUL_FREEDOM = 0.75;          /* Of that of the pilot. */
static const double USEFUL_WEIGHT = 0.05, PERIODIC_WEIGHT = 0.9;

typedef struct {
    float *run[RUNS];
    double freedom;
} estimate;

typedef struct {
    un_record *record;
    float *noisy[RUNS], *variance[RUNS];
    float *probe;   /* What the probed run has more. */
    float *weights; /* For each sample: 1 / variance, or 0 if it is not known. */
    size_t pass;
    un_scale scales[UN_COUNT(SCALES)];
    size_t scale_count;
    estimate fresh[UN_COUNT(SCALES)], pilot, lines;
    const estimate *candidates[UN_MOST_CANDIDATES];
    double mix[UN_MOST_CANDIDATES];
    size_t count;
} refiner;

static bool allocate(refiner *r, un_pool *pool) {
    r->noisy[PROBED] = un_record_floats(r->record, pool);
    r->variance[PROBED] = un_record_floats(r->record, pool);
    r->probe = un_record_floats(r->record, pool);
    r->weights = un_record_floats(r->record, pool);
    r->pilot.run[PROBED] = un_record_floats(r->record, pool);
    for (size_t i = 0; i < UN_COUNT(r->fresh); i++)
        for (size_t run = 0; run < RUNS; run++)
            r->fresh[i].run[run] = un_record_floats(r->record, pool);
    return !pool->failed;
}

static void start(refiner *r) {
    un_random random = un_random_seeded(PROBE_SEED, 0);
    for (size_t n = 0; n < r->record->frames; n++) {
        float variance = r->variance[PLAIN][n];
        r->probe[n] = PROBE * sqrtf(variance) * (float)un_random_normal(&random);
        r->variance[PROBED][n] = variance * (1 + PROBE * PROBE);
        r->pilot.run[PLAIN][n] = r->noisy[PLAIN][n];
        r->pilot.run[PROBED][n] = r->noisy[PROBED][n] = r->noisy[PLAIN][n] + r->probe[n];
        r->weights[n] = r->record->state[n] == UN_SAMPLE_KNOWN ? 1 / variance : 0;
        r->pilot.freedom += r->weights[n] > 0;
    }
}

static un_status run_estimator(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker;
    const refiner *r = context;
    size_t run = index % RUNS, which = index / RUNS;
    const un_pass pass = {.record = r->record,
                          .noisy = r->noisy[run],
                          .pilot = r->pilot.run[run],
                          .variance = r->variance[run],
                          .is_first = r->pass == 0};
    float *result = r->fresh[which].run[run];
    return r->pass < LOCAL_PASSES ? un_shrink_locally(&pass, r->scales[which], result, err)
                                  : un_follow_flow(&pass, MEMORIES[which], result, err);
}

static double measure_freedom(const refiner *r, const estimate *e) {
    double sum = 0;
    for (size_t n = 0; n < r->record->frames; n++)
        sum += (e->run[PROBED][n] - e->run[PLAIN][n]) * r->probe[n] * r->weights[n];
    return fmax(1, sum / (PROBE * PROBE));
}

static double product_of_changes(const refiner *r, const estimate *a, const estimate *b) {
    const float *noisy = r->noisy[PLAIN];
    double sum = 0;
    for (size_t n = 0; n < r->record->frames; n++)
        sum +=
            (double)(a->run[PLAIN][n] - noisy[n]) * (b->run[PLAIN][n] - noisy[n]) * r->weights[n];
    return sum;
}

static void choose_mix(refiner *r, size_t fresh) {
    for (r->count = 0; r->count < fresh; r->count++) {
        r->fresh[r->count].freedom = measure_freedom(r, &r->fresh[r->count]);
        /* A flow that spares no freedom has found no law, and the probe misjudges it. */
        bool is_lawless = r->pass == LOCAL_PASSES &&
                          r->fresh[r->count].freedom > LAWFUL_FREEDOM * r->pilot.freedom;
        r->candidates[r->count] = is_lawless ? &r->pilot : &r->fresh[r->count];
    }
    r->candidates[r->count++] = &r->lines;
    r->candidates[r->count++] = &r->pilot;
    un_candidates judged = {.count = r->count};
    for (size_t i = 0; i < r->count; i++) {
        judged.freedom[i] = r->candidates[i]->freedom;
        for (size_t j = 0; j <= i; j++)
            judged.products[i][j] = judged.products[j][i] =
                product_of_changes(r, r->candidates[i], r->candidates[j]);
    }
    un_blend_weights(&judged, r->mix);
}

static void mix_into_pilot(refiner *r) {
    double freedom = 0;
    for (size_t i = 0; i < r->count; i++) freedom += r->mix[i] * r->candidates[i]->freedom;
    r->pilot.freedom = freedom;
    for (size_t run = 0; run < RUNS; run++) {
        for (size_t n = 0; n < r->record->frames; n++) {
            double sum = 0;
            for (size_t i = 0; i < r->count; i++)
                if (r->mix[i] > 0) sum += r->mix[i] * r->candidates[i]->run[run][n];
            r->pilot.run[run][n] = (float)sum;
        }
    }
}

/* Where there are impulses, the smaller ones show against the pilot. */
static void guess_unknown(const refiner *r) {
    uint8_t *state = r->record->state;
    bool has_impulses = memchr(state, UN_SAMPLE_IMPULSE, r->record->frames) != NULL;
    for (size_t n = 0; n < r->record->frames; n++) {
        float miss = r->noisy[PLAIN][n] - r->pilot.run[PLAIN][n];
        if (has_impulses && miss * miss * r->weights[n] > IMPULSE_ABOVE * IMPULSE_ABOVE)
            state[n] = UN_SAMPLE_IMPULSE, r->weights[n] = 0;
        for (size_t run = 0; state[n] != UN_SAMPLE_KNOWN && run < RUNS; run++)
            r->noisy[run][n] = r->pilot.run[run][n];
    }
}

/* After the first pass the next shorter scale stays too, as a cleaner pilot helps it most. */
static void drop_useless_scales(refiner *r) {
    size_t kept = 0;
    for (size_t i = 0; i < r->scale_count; i++) {
        bool is_next = r->pass == 0 && i + 1 < r->scale_count && r->mix[i + 1] > USEFUL_WEIGHT;
        if (is_next || r->mix[i] > USEFUL_WEIGHT) r->scales[kept++] = r->scales[i];
    }
    r->scale_count = kept;
}

static un_status run_passes(refiner *r, double *risk, un_error *err) {
    start(r);
    for (size_t i = 0; i < UN_COUNT(SCALES); i++)
        if (VECTORS_IN_SERIES * SCALES[i].embedding <= r->record->frames)
            r->scales[r->scale_count++] = SCALES[i];
    for (r->pass = 0; r->pass < PASSES; r->pass++) {
        size_t fresh = r->pass < LOCAL_PASSES ? r->scale_count : UN_COUNT(MEMORIES);
        UN_TRY(un_parallel(r->record->machine, RUNS * fresh, run_estimator, r, err));
        choose_mix(r, fresh);
        mix_into_pilot(r);
        guess_unknown(r);
        un_series_progress(r->record->series, (double)(r->pass + 1) / PASSES);
        if (r->pass < LOCAL_PASSES) drop_useless_scales(r);
        if (r->mix[fresh] > PERIODIC_WEIGHT) break;
    }
    double known = 0;
    for (size_t n = 0; n < r->record->frames; n++) known += r->weights[n] > 0;
    *risk = (product_of_changes(r, &r->pilot, &r->pilot) + 2 * r->pilot.freedom) / known - 1;
    return UN_OK;
}

static un_status try_one_scale(refiner *r, double *share, un_error *err) {
    start(r);
    r->scales[0] = SCALES[TRIAL_SCALE];
    UN_TRY(un_parallel(r->record->machine, RUNS, run_estimator, r, err));
    *share = measure_freedom(r, &r->fresh[0]) / r->pilot.freedom;
    return UN_OK;
}

static refiner refiner_of(un_record *record, const un_problem *problem) {
    return (refiner){.record = record,
                     .noisy = {problem->noisy},
                     .variance = {problem->variance},
                     .pilot = {.run = {problem->estimate}},
                     .lines = {{problem->lines, problem->lines}, problem->lines_freedom}};
}

un_status un_measure_freedom(un_record *record, un_problem *problem, double *share, un_error *err) {
    un_pool pool = {0};
    refiner r = refiner_of(record, problem);
    return un_finish_stage(&pool, allocate(&r, &pool) ? try_one_scale(&r, share, err)
                                                      : UN_OUT_OF_MEMORY(err));
}

un_status un_refine(un_record *record, un_problem *problem, un_error *err) {
    un_pool pool = {0};
    refiner r = refiner_of(record, problem);
    return un_finish_stage(&pool, allocate(&r, &pool) ? run_passes(&r, &problem->risk, err)
                                                      : UN_OUT_OF_MEMORY(err));
}
