#include "projective/auto/predict.h"

#include <math.h>
#include <string.h>

#include "kernels/multiply.h"
#include "numeric/cholesky.h"
#include "numeric/quantile.h"

enum { SIDE = UN_PREDICT_SIDE, TERMS = 2 * SIDE + 1, COLUMNS = TERMS + 1 };
enum { CONSTANT = TERMS - 1, TARGET = TERMS }; /* The last two columns of a row. */
enum { MOST_NEIGHBOURS = 128, CLOSEST = 5, REACH = 4096, ROUNDS = 3, PLACES_AT_ONCE = 128 };
static const double OUTLYING = 4, RIDGE = 1e-10, LEAST_SPREAD = 1e-12;

typedef struct {
    const un_record *record;
    const uint32_t *places;
    size_t count, neighbours;
    un_prediction *predictions;
    const double *x;
    double *padded; /* x, mirrored at its ends. */
    float *guide, *barred;
    un_scan *scans;
} predictor;

/* For each neighbour: its surroundings less those of the place, a 1, and its own sample. */
typedef struct {
    double rows[MOST_NEIGHBOURS][COLUMNS], kept[MOST_NEIGHBOURS][COLUMNS];
    double misses[MOST_NEIGHBOURS], factor[TERMS * TERMS], weights[TERMS];
    size_t count;
} fit;

static void gather(const predictor *p, un_scan *scan, size_t place, fit *f) {
    const un_neighbour_kernels *search = un_neighbours_f32(p->record->machine->isa);
    size_t first = place - un_min(place, REACH);
    scan->count = un_min(p->record->frames, place + REACH) - first;
    /* The two sides of a sample, as if they were two channels. */
    const un_embedding sides = {.channels = 2, .stride = SIDE + 1, .length = SIDE, .delay = 1};
    search->measure(&(un_query){.shape = sides,
                                .query = p->guide + place,
                                .candidates = p->guide + first,
                                .barred = p->barred + first},
                    scan);
    size_t found = search->pick(scan, p->neighbours, p->neighbours, -1);
    f->count = 0;
    for (size_t k = 0; k < found; k++) {
        size_t other = first + scan->found[k];
        if (other + 2 * SIDE >= place && other <= place + 2 * SIDE) continue; /* They overlap. */
        double *row = f->rows[f->count];
        for (size_t j = 0; j < CONSTANT; j++) {
            size_t at = j + (j >= SIDE);
            row[j] = p->padded[other + at] - p->padded[place + at];
        }
        row[CONSTANT] = 1;
        row[TARGET] = p->x[other];
        scan->near[f->count++] = scan->distance[scan->found[k]];
    }
}

static double typical_miss(const fit *f) {
    double sizes[MOST_NEIGHBOURS];
    for (size_t k = 0; k < f->count; k++) sizes[k] = fabs(f->misses[k]);
    return UN_MEDIAN_TO_DEVIATION * un_take_median(sizes, f->count) + LEAST_SPREAD;
}

static bool fit_within(fit *f, double limit, un_isa isa) {
    size_t kept = 0;
    for (size_t k = 0; k < f->count; k++) {
        memcpy(f->kept[kept], f->rows[k], sizeof f->rows[k]);
        kept += fabs(f->misses[k]) < limit;
    }
    double sums[COLUMNS][COLUMNS];
    un_multiply_f64(isa)->multiply(&(un_product_f64){.out = *sums,
                                                     .a = *f->kept,
                                                     .b = *f->kept,
                                                     .a_row = 1,
                                                     .a_step = COLUMNS,
                                                     .rows = COLUMNS,
                                                     .inner = kept,
                                                     .width = COLUMNS,
                                                     .out_width = COLUMNS,
                                                     .lower = true});
    for (size_t i = 0; i < TERMS; i++) {
        memcpy(f->factor + i * TERMS, sums[i], (i + 1) * sizeof(double));
        f->factor[i * TERMS + i] += RIDGE * (1 + sums[i][i]);
        f->weights[i] = sums[TARGET][i];
    }
    if (!un_cholesky(f->factor, TERMS)) return false;
    un_cholesky_solve(f->factor, TERMS, f->weights);
    for (size_t k = 0; k < f->count; k++) {
        double miss = f->rows[k][TARGET];
        for (size_t j = 0; j < TERMS; j++) miss -= f->weights[j] * f->rows[k][j];
        f->misses[k] = miss;
    }
    return true;
}

static double unlikeness(fit *f, const float *distances, double sample) {
    for (size_t k = 0; k < f->count; k++) f->misses[k] = distances[k];
    double closest = un_take_quantile(f->misses, f->count, (CLOSEST - 0.5) / (double)f->count);
    double least = INFINITY;
    for (size_t k = 0; k < f->count; k++) {
        double apart = distances[k] <= closest ? fabs(f->rows[k][TARGET] - sample) : INFINITY;
        least = apart < least ? apart : least;
    }
    return least;
}

static un_prediction predict(const predictor *p, un_scan *scan, size_t place) {
    const un_prediction none = {.value = p->x[place], .spread = INFINITY, .gain = 1};
    fit f;
    gather(p, scan, place, &f);
    if (f.count < 2 * TERMS) return none;
    un_prediction made = {.unlike = unlikeness(&f, scan->near, p->x[place]), .gain = 1};

    for (size_t k = 0; k < f.count; k++) f.misses[k] = f.rows[k][TARGET];
    double middle = un_take_median(f.misses, f.count);
    for (size_t k = 0; k < f.count; k++) f.misses[k] = f.rows[k][TARGET] - middle;
    for (int round = 0; round < ROUNDS; round++) {
        made.spread = typical_miss(&f);
        if (!fit_within(&f, OUTLYING * made.spread, p->record->machine->isa)) return none;
    }
    made.value = f.weights[CONSTANT];
    made.spread *= sqrt(1 + 1 / un_square(f.factor[TERMS * TERMS - 1]));
    for (size_t j = 0; j < CONSTANT; j++) made.gain += un_square(f.weights[j]);
    made.gain = sqrt(made.gain);
    return made;
}

static un_status predict_some(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)err;
    const predictor *p = context;
    for (size_t i = index * PLACES_AT_ONCE; i < un_min(p->count, (index + 1) * PLACES_AT_ONCE); i++)
        p->predictions[p->places[i]] = predict(p, &p->scans[worker], p->places[i]);
    return UN_OK;
}

un_status un_predict(const un_record *record, const double *x, const uint32_t *places, size_t count,
                     size_t neighbours, un_prediction *predictions, un_error *err) {
    un_pool pool = {0};
    size_t frames = record->frames;
    predictor p = {.record = record,
                   .places = places,
                   .count = count,
                   .neighbours = un_min(neighbours, MOST_NEIGHBOURS),
                   .predictions = predictions,
                   .x = x,
                   .padded = un_record_doubles(record, &pool),
                   .guide = un_record_floats(record, &pool),
                   .barred = un_record_floats(record, &pool),
                   .scans = un_pool_take(&pool, record->machine->threads, sizeof *p.scans)};
    for (uint32_t t = 0; !pool.failed && t < record->machine->threads; t++)
        p.scans[t] = un_scan_with_room(&pool, un_min(frames, 2 * REACH));
    if (pool.failed) return un_finish_stage(&pool, UN_OUT_OF_MEMORY(err));

    memcpy(p.padded + SIDE, x, frames * sizeof *x);
    for (size_t j = 1; j <= SIDE; j++)
        p.padded[SIDE - j] = x[j], p.padded[SIDE + frames - 1 + j] = x[frames - 1 - j];
    for (size_t n = 0; n < frames + 2 * SIDE; n++) p.guide[n] = (float)p.padded[n];
    for (size_t n = 0; n < frames; n++)
        p.barred[n] = record->state[n] == UN_SAMPLE_MISSING ? INFINITY : 0;
    return un_finish_stage(&pool, un_parallel(record->machine, un_divide_up(count, PLACES_AT_ONCE),
                                              predict_some, &p, err));
}
