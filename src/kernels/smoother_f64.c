/* The Whittaker smoother, by a banded L D L' solve in each lane. Stiff fits need double. */
#include "kernels/cvec.h"
#include "kernels/lines.h"
#include "kernels/vfloats.h"

enum { VECTORS = UN_BANK / LANES, MOST_ORDER = 3, EVERY_FOLD = -1 };

/* With too few weights the system is singular, and a pivot is then all rounding error. */
static const double LEAST_PIVOT = 1e-14;

typedef struct {
    vec factor[MOST_ORDER]; /* L[t + 1 + i][t] */
    cvec value;
} solved_row;

_Static_assert(VECTORS * sizeof(solved_row) == UN_SMOOTHER_WORK * sizeof(double), "work size");

/* What the rows eliminated so far have taken from the rows to come. */
typedef struct {
    vec band[MOST_ORDER][MOST_ORDER]; /* [i][j], j >= i, is element [t + i][t + j]. */
    cvec value[MOST_ORDER];
} frontier;

/* Element [t + i][t + j], with the differences that start at row t. */
UN_INLINE vec element(const frontier *f, vec stiffness, int order, int i, int j) {
    static const double taps[][MOST_ORDER + 1] = {[2] = {1, -2, 1}, [3] = {1, -3, 3, -1}};
    vec product = vsplat(taps[order][i] * taps[order][j]);
    return j < order ? vmadd(stiffness, product, f->band[i][j]) : stiffness * product;
}

/* Stores set the pace, so each part of the frontier is written once. */
UN_INLINE void eliminate(frontier *f, vec stiffness, vec least_pivot, vec w, cvec z, int order,
                         solved_row *row) {
    vec inverse = 1 / vmax(element(f, stiffness, order, 0, 0) + w, least_pivot), top[MOST_ORDER];
    cvec value = cmadd_real(z, w, f->value[0]);
    row->value = cscale(value, inverse);
    UNROLL for (int i = 0; i < order; i++) top[i] = element(f, stiffness, order, 0, i + 1);
    UNROLL for (int i = 0; i < order; i++) {
        vec factor = row->factor[i] = top[i] * inverse;
        f->value[i] =
            i + 1 < order ? cmadd_real(value, -factor, f->value[i + 1]) : cscale(value, -factor);
        UNROLL for (int j = i; j < order; j++) {
            f->band[i][j] = vmsub(factor, top[j], element(f, stiffness, order, i + 1, j + 1));
        }
    }
}

/* Counts rows through blocks and folds without dividing. */
typedef struct {
    size_t period, first, length, place;
} fold_walk;

UN_INLINE bool is_left_out(const fold_walk *walk) {
    return walk->place - walk->first < walk->length;
}

UN_INLINE void solve(un_phasors *a, const un_smoothing *p, int order, size_t block, int fold) {
    solved_row *solved = (solved_row *)p->work;
    fold_walk walk = {UN_FOLDS * block, fold == EVERY_FOLD ? 0 : (size_t)fold * block, block, 0};
    frontier fronts[VECTORS] = {0};
    const un_smoothing own = *p; /* Stores cannot alias a local. */
    for (size_t t = 0; t < own.rows; t++) {
        vec heeded = vsplat(!is_left_out(&walk)), has_room = vsplat(t + (size_t)order < own.rows);
        walk.place = walk.place + 1 == walk.period ? 0 : walk.place + 1;
        UNROLL for (int v = 0; v < VECTORS; v++) {
            vec stiffness = load_floats(own.stiffness.lane + v * LANES);
            vec w = heeded * load_floats(own.w[t].lane + v * LANES);
            cvec z = {load_floats(own.z[t].re + v * LANES), load_floats(own.z[t].im + v * LANES)};
            eliminate(&fronts[v], has_room * stiffness, LEAST_PIVOT * stiffness, w, z, order,
                      &solved[t * VECTORS + v]);
        }
    }
    for (size_t t = own.rows; t-- > 0;) {
        walk.place = (walk.place ? walk.place : walk.period) - 1;
        bool is_wanted = fold == EVERY_FOLD || is_left_out(&walk);
        UNROLL for (int v = 0; v < VECTORS; v++) {
            solved_row *row = &solved[t * VECTORS + v];
            cvec value = row->value;
            UNROLL for (int i = order; i > 0; i--) {
                if (t + (size_t)i < own.rows)
                    value = cmadd_real(row[i * VECTORS].value, -row->factor[i - 1], value);
            }
            row->value = value;
            if (!is_wanted) continue;
            store_floats(a[t].re + v * LANES, value.re);
            store_floats(a[t].im + v * LANES, value.im);
        }
    }
}

static void solve_fold(un_phasors *a, const un_smoothing *problem, size_t block, int fold) {
    if (problem->order == 2)
        solve(a, problem, 2, block, fold);
    else
        solve(a, problem, 3, block, fold);
}

static void smooth(un_phasors *a, const un_smoothing *problem) {
    solve_fold(a, problem, 0, EVERY_FOLD);
}

static void predict(un_phasors *a, const un_smoothing *problem, size_t block) {
    for (int fold = 0; fold < UN_FOLDS; fold++) solve_fold(a, problem, block, fold);
}

const un_smoother_kernels UN_TABLE(un_smoother) = {.smooth = smooth, .predict = predict};
