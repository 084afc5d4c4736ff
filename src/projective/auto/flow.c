/* Each round fits the law to the trajectory, then takes a Gauss-Newton step on the trajectory:
 * it minimises the sum of (noisy - x)^2 / variance and of miss^2 / slack, a banded system. */
#include <math.h>
#include <string.h>

#include "numeric/level.h"
#include "numeric/quantile.h"
#include "projective/auto/law.h"
#include "projective/auto/pass.h"

enum { ROUNDS = 3, WIDTH = UN_LAW_WIDTH };
/* In units of the noise's variance. */
static const double LEAST_SLACK = 1e-4, DAMPING = 1e-3, LEAST_DEVIATION = 0.01;
static const double JUMP = 10; /* In deviations of the noise, or of the misses. */

typedef struct {
    const un_pass *pass;
    size_t frames, memory;
    un_level level;
    un_law law;
    double *x, *misses, *slopes, *step;
    double *band; /* Row n holds the matrix's elements (n, n) to (n, n + memory). */
    bool *usable;
} follower;

static void build_system(const follower *f) {
    const un_pass *pass = f->pass;
    double noise = 1 / un_square(f->level.deviation), squares = 0, count = 0;
    memset(f->band, 0, f->frames * WIDTH * sizeof *f->band);
    for (size_t n = 0; n < f->frames; n++) {
        double weight = pass->record->state[n] == UN_SAMPLE_KNOWN ? 1 / pass->variance[n] : 0;
        f->band[n * WIDTH] = weight + DAMPING;
        f->step[n] = weight * ((pass->noisy[n] - f->level.mean) / f->level.deviation - f->x[n]);
    }
    for (size_t n = 0; n < f->law.steps; n++)
        if (f->usable[n]) squares += un_square(f->misses[n]), count++;
    for (size_t n = 0; n < f->law.steps; n++) {
        if (!f->usable[n]) continue;
        const double *slope = f->slopes + n * WIDTH;
        /* A step that the law misses by much is let off more lightly. */
        double slack = (squares / count + un_square(f->misses[n])) / 2 / noise;
        for (size_t j = 0; j <= f->memory; j++) slack += LEAST_SLACK * un_square(slope[j]);
        for (size_t i = 0; i <= f->memory; i++) {
            double pull = slope[i] / slack, *row = f->band + (n + i) * WIDTH;
            f->step[n + i] -= pull * f->misses[n];
            for (size_t j = i; j <= f->memory; j++) row[j - i] += pull * slope[j];
        }
    }
}

static void solve_system(const follower *f) {
    for (size_t n = 0; n < f->frames; n++) {
        const double *row = f->band + n * WIDTH;
        double inverse = 1 / row[0];
        for (size_t i = 1; i <= f->memory; i++) {
            double factor = row[i] * inverse, *later = f->band + (n + i) * WIDTH;
            f->step[n + i] -= factor * f->step[n];
            for (size_t j = i; j <= f->memory; j++) later[j - i] -= factor * row[j];
        }
    }
    for (size_t n = f->frames; n--;) {
        const double *row = f->band + n * WIDTH;
        double sum = f->step[n];
        for (size_t j = f->memory; j > 0; j--) sum -= row[j] * f->step[n + j];
        f->step[n] = sum / row[0];
    }
}

/* A short gap is only an unknown of the trajectory, but the guesses in a long one teach nothing. */
static void mark_usable(const follower *f) {
    for (size_t n = 0; n + f->memory < f->frames; n++) {
        size_t missing = 0;
        for (size_t j = 0; j <= f->memory; j++)
            missing += f->pass->record->state[n + j] == UN_SAMPLE_MISSING;
        f->usable[n] = missing <= 1 + f->memory / 6;
    }
}

/* A jump or a click obeys no law, and would bend it everywhere. True if a step was dropped. */
static bool drop_jumps(const follower *f) {
    size_t count = 0;
    for (size_t n = 0; n < f->law.steps; n++)
        if (f->usable[n]) f->band[count++] = fabs(f->misses[n]);
    double limit = JUMP * fmax(UN_MEDIAN_TO_DEVIATION * un_take_median(f->band, count),
                               1 / f->level.deviation);
    for (size_t n = 0; n < f->law.steps; n++) {
        f->usable[n] = f->usable[n] && fabs(f->misses[n]) < limit;
        count -= f->usable[n];
    }
    return count > 0;
}

static bool learn(follower *f, int tries) {
    do {
        if (!un_law_fit(&f->law)) return false;
        un_law_misses(&f->law, f->misses, f->slopes);
    } while (--tries && drop_jumps(f));
    return true;
}

static un_status follow(follower *f, un_pool *pool, float *estimate, un_error *err) {
    const un_machine *machine = f->pass->record->machine;
    for (size_t n = 0; n < f->frames; n++) f->x[n] = f->pass->pilot[n];
    f->level = un_measure_level(f->x, f->frames, machine->isa);
    f->level.deviation += LEAST_DEVIATION;
    for (size_t n = 0; n < f->frames; n++) f->x[n] = (f->x[n] - f->level.mean) / f->level.deviation;
    mark_usable(f);
    if (!un_law_init(&f->law, pool, f->x, f->usable, f->frames, f->memory, machine->isa))
        return UN_OUT_OF_MEMORY(err);
    for (int round = 0; round < ROUNDS && learn(f, round ? 1 : 2); round++) {
        build_system(f);
        solve_system(f);
        for (size_t n = 0; n < f->frames; n++) f->x[n] += f->step[n];
        UN_TRY(un_check_stop(machine, err));
    }
    for (size_t n = 0; n < f->frames; n++)
        estimate[n] = (float)(f->level.mean + f->level.deviation * f->x[n]);
    return UN_OK;
}

un_status un_follow_flow(const un_pass *pass, size_t memory, float *estimate, un_error *err) {
    un_pool pool = {0};
    const un_record *record = pass->record;
    follower f = {.pass = pass,
                  .frames = record->frames,
                  .memory = memory,
                  .x = un_record_doubles(record, &pool),
                  .misses = un_record_doubles(record, &pool),
                  .step = un_record_doubles(record, &pool),
                  .slopes = un_pool_take(&pool, record->frames * WIDTH, sizeof(double)),
                  .band = un_pool_take(&pool, (record->frames + memory) * WIDTH, sizeof(double)),
                  .usable = un_pool_take(&pool, record->frames, sizeof(bool))};
    return un_finish_stage(&pool,
                           pool.failed ? UN_OUT_OF_MEMORY(err) : follow(&f, &pool, estimate, err));
}
