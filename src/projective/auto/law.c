#include "projective/auto/law.h"

#include <math.h>
#include <string.h>

#include "kernels/curves.h"
#include "kernels/multiply.h"
#include "kernels/vector.h"
#include "numeric/cholesky.h"

enum { MOST_BUMPS = 144, STEPS_FOR_BUMP = 12 };
static const double VARIANCE_FOR_SAMPLE = 0.2, RIDGE = 1e-9;

/* Each centre is the state farthest from those before it. */
static void place_bumps(un_law *law, double *gaps, double *distances) {
    const double *x = law->x;
    for (size_t n = 0; n < law->steps; n++) gaps[n] = law->usable[n] ? INFINITY : -1;
    for (size_t b = 0; b < law->bumps; b++) {
        size_t farthest = 0;
        double widest = -1;
        for (size_t n = 0; n < law->steps; n++)
            if (gaps[n] > widest) widest = gaps[n], farthest = n;
        memset(distances, 0, law->steps * sizeof *distances);
        for (size_t j = 0; j < law->memory; j++) {
            double centre = x[farthest + j];
            law->centres[j * law->columns + b] = law->sharpness * centre;
            law->offsets[b] -= law->sharpness * centre * centre / 2;
            for (size_t n = 0; n < law->steps; n++) distances[n] += un_square(x[n + j] - centre);
        }
        for (size_t n = 0; n < law->steps; n++)
            gaps[n] = distances[n] < gaps[n] ? distances[n] : gaps[n];
    }
}

bool un_law_init(un_law *law, un_pool *pool, const double *x, const bool *usable, size_t frames,
                 size_t memory, un_isa isa) {
    size_t steps = frames - memory, bumps = un_min(MOST_BUMPS, steps / STEPS_FOR_BUMP);
    size_t columns = un_round_up(bumps + memory + 2, UN_MAX_LANES / 2);
    *law = (un_law){.x = x,
                    .usable = usable,
                    .steps = steps,
                    .memory = memory,
                    .bumps = bumps,
                    .columns = columns,
                    .isa = isa,
                    .sharpness = 1 / (VARIANCE_FOR_SAMPLE * (double)memory),
                    .centres = un_pool_take(pool, memory * columns, sizeof(double)),
                    .offsets = un_pool_take(pool, columns, sizeof(double)),
                    .block = un_pool_take(pool, UN_LAW_BLOCK * columns, sizeof(double)),
                    .sums = un_pool_take(pool, columns * columns, sizeof(double)),
                    .part = un_pool_take(pool, columns * columns, sizeof(double)),
                    .weights = un_pool_take(pool, columns, sizeof(double)),
                    .weighted = un_pool_take(pool, bumps * UN_LAW_WIDTH, sizeof(double))};
    double *scratch = un_pool_take(pool, 2 * steps, sizeof *scratch);
    if (pool->failed) return false;
    place_bumps(law, scratch, scratch + steps);
    return true;
}

static void fill_block(const un_law *law, size_t first, size_t count) {
    un_multiply_f64(law->isa)->multiply(&(un_product_f64){.out = law->block,
                                                          .a = law->x + first,
                                                          .b = law->centres,
                                                          .a_row = 1,
                                                          .a_step = 1,
                                                          .rows = count,
                                                          .inner = law->memory,
                                                          .width = law->columns,
                                                          .out_width = law->columns});
    for (size_t i = 0; i < count; i++) {
        const double *past = law->x + first + i;
        double *row = law->block + i * law->columns, *plain = row + law->bumps, squares = 0;
        for (size_t j = 0; j < law->memory; j++) squares += un_square(past[j]);
        un_curves_f64(law->isa)->exponentials(row, law->offsets, -law->sharpness * squares / 2,
                                              law->bumps);
        memcpy(plain, past, law->memory * sizeof *past);
        plain[law->memory] = 1;
        plain[law->memory + 1] = past[law->memory];
        if (!law->usable[first + i]) memset(row, 0, law->columns * sizeof *row);
    }
}

bool un_law_fit(un_law *law) {
    size_t columns = law->columns, terms = law->bumps + law->memory + 1;
    memset(law->sums, 0, columns * columns * sizeof *law->sums);
    for (size_t first = 0; first < law->steps; first += UN_LAW_BLOCK) {
        size_t count = un_min(UN_LAW_BLOCK, law->steps - first);
        fill_block(law, first, count);
        un_multiply_f64(law->isa)->multiply(&(un_product_f64){.out = law->part,
                                                              .a = law->block,
                                                              .b = law->block,
                                                              .a_row = 1,
                                                              .a_step = columns,
                                                              .rows = terms + 1,
                                                              .inner = count,
                                                              .width = columns,
                                                              .out_width = columns,
                                                              .lower = true});
        for (size_t i = 0; i <= terms; i++)
            un_vector_f64(law->isa)->add_scaled(law->sums + i * columns, 1, law->part + i * columns,
                                                i + 1);
    }
    for (size_t i = 0; i < terms; i++) {
        memcpy(law->part + i * terms, law->sums + i * columns, (i + 1) * sizeof(double));
        law->part[i * terms + i] += RIDGE * (double)law->steps;
        law->weights[i] = law->sums[terms * columns + i];
    }
    if (!un_cholesky(law->part, terms)) return false;
    un_cholesky_solve(law->part, terms, law->weights);
    return true;
}

/* `row` comes with the bumps' sums of sharpness centre, then their plain sum. */
static double finish_step(const un_law *law, const double *past, double *row) {
    const double *linear = law->weights + law->bumps;
    double bumps = row[law->memory], miss = past[law->memory] - bumps - linear[law->memory];
    for (size_t j = 0; j < law->memory; j++) {
        miss -= linear[j] * past[j];
        row[j] = law->sharpness * bumps * past[j] - row[j] - linear[j];
    }
    row[law->memory] = 1;
    return miss;
}

void un_law_misses(un_law *law, double *misses, double *slopes) {
    size_t width = un_round_up(law->memory + 1, UN_MAX_LANES / 2);
    for (size_t b = 0; b < law->bumps; b++) {
        double *row = law->weighted + b * width;
        for (size_t j = 0; j < law->memory; j++)
            row[j] = law->weights[b] * law->centres[j * law->columns + b];
        row[law->memory] = law->weights[b];
    }
    for (size_t first = 0; first < law->steps; first += UN_LAW_BLOCK) {
        size_t count = un_min(UN_LAW_BLOCK, law->steps - first);
        fill_block(law, first, count);
        un_multiply_f64(law->isa)->multiply(&(un_product_f64){.out = slopes + first * UN_LAW_WIDTH,
                                                              .a = law->block,
                                                              .b = law->weighted,
                                                              .a_row = law->columns,
                                                              .a_step = 1,
                                                              .rows = count,
                                                              .inner = law->bumps,
                                                              .width = width,
                                                              .out_width = UN_LAW_WIDTH});
        for (size_t n = first; n < first + count; n++)
            misses[n] = finish_step(law, law->x + n, slopes + n * UN_LAW_WIDTH);
    }
}
