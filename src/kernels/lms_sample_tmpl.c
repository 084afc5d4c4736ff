#include "kernels/lms_sample.h"

static sample_row *row_of(const sample_lms *f, size_t index, size_t *lane) {
    *lane = index % f->taps / f->rows;
    return f->row + index / f->taps * f->rows + index % f->taps % f->rows;
}

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t rows = un_divide_up(plan->taps, LANES);
    sample_lms *f = un_arena_take(arena, 1, sizeof *f);
    sample_row *row = un_arena_take(arena, plan->references * rows, sizeof *row);
    if (!f) return NULL;
    *f = (sample_lms){.row = row,
                      .rows = rows,
                      .taps = plan->taps,
                      .references = plan->references,
                      .normalised = plan->floor != UN_FLOOR_NONE,
                      .bias = plan->bias,
                      .leakage = (real)plan->leakage};
    for (size_t i = 0, lane; i < plan->taps * plan->references; i++) {
        row = row_of(f, i, &lane);
        row->live[lane] = -1;
    }
    return f;
}

static void run(void *state, span *s, size_t from, size_t to) {
    sample_lms *f = state;
    for (size_t t = from; t < to; t++) {
        for (size_t m = 0; f->late_leakage > 0 && m < f->references * f->rows; m++)
            f->row[m].weights -= f->late_leakage * f->row[m].weights;
        sample_sums sum = push_sample(f, 0, s->reference[0][t]);
        for (size_t r = 1; r < f->references; r++)
            sum = add_sums(sum, push_sample(f, r, s->reference[r][t]));
        s->error[t] = settle_sample(f, s, t, sum);
        f->late_leakage = f->leakage;
        if (f->bias)
            f->offset = madd(f->late_gain, s->bias_power, f->offset - f->leakage * f->offset);
    }
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    (void)s, (void)filled;
    const sample_lms *f = state;
    for (size_t i = 0, lane; i < f->references * f->taps; i++) {
        const sample_row *row = row_of(f, i, &lane);
        real kept = row->weights[lane] - f->late_leakage * row->weights[lane];
        *weights++ = madd(f->late_gain, row->taps[lane], kept);
    }
    if (f->bias) *weights = f->offset;
}

static void set_weight(void *state, size_t index, real weight) {
    sample_lms *f = state;
    f->late_gain = f->late_leakage = 0;
    if (index < f->references * f->taps) {
        size_t lane;
        sample_row *row = row_of(f, index, &lane);
        row->weights = vkeep(row->live, row->weights);
        row->weights[lane] = weight;
    } else {
        f->offset = weight;
    }
}

const form UN_TABLE(un_lms_sample) = {lay_out, run, NULL, get_weights, set_weight};
