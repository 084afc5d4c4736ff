/* RLS for any taps, on half of the inverse correlation matrix P:
 *
 *     u = P x,    c = 1 / (lambda + x.u),    w += c e u,    P = (P - c u u') / lambda
 *
 * P is kept as scale times Q, so forgetting costs no pass. Only the LANES by LANES tiles of Q up to
 * the diagonal exist, and one pass makes the last sample's change and the next sample's u.
 * The taps run from the oldest to the newest, with the references interleaved, then the bias. */
#include "kernels/filter_form.h"

/* The scale goes back into Q when it passes this power of two, which is exact. */
static const real LARGEST_SCALE = 0x1p16;
/* A tap whose information falls under the floor is lifted to this many times the floor. */
static const real LIFT = 4;

typedef struct {
    vec *tiles, *weights;
    vec *x, *u, *change; /* Q -= change_gain change change' is still to be made. */
    mask *is_tap;
    vec *constant;     /* 1 for the bias. */
    real *line;        /* The references, interleaved: the past that the taps need, then a span. */
    real *information; /* For each reference, the least that a tap must have. */
    size_t taps, references, size; /* The size is in vectors. */
    bool bias, follows_levels, started;
    real lambda, scale, change_gain;
    real span_decay, span_weight; /* lambda^SPAN, and the sum of the powers below that. */
} rls;

static size_t tile_vectors(size_t size) { return size * (size + 1) / 2 * LANES; }

static real *entry(const rls *f, size_t i, size_t j) {
    if (j / LANES > i / LANES) {
        size_t row = j;
        j = i, i = row;
    }
    return (real *)(f->tiles + tile_vectors(i / LANES) + j / LANES * LANES + i % LANES) + j % LANES;
}

static size_t place_of(const rls *f, size_t r, size_t tap) {
    return r < f->references ? (f->taps - 1 - tap) * f->references + r : f->taps * f->references;
}

/* A reference that has not been started has zeros in Q, and so stays out. r may be the bias's. */
static void start_reference(rls *f, size_t r, real information) {
    real variance = 1 / (information * f->scale);
    for (size_t tap = 0; tap < (r < f->references ? f->taps : 1); tap++) {
        *entry(f, place_of(f, r, tap), place_of(f, r, tap)) = variance;
        variance = greater(variance * f->lambda, LEAST_ENERGY);
    }
}

static void *lay_out(un_arena *arena, const un_filter_plan *plan) {
    size_t size = un_divide_up(un_plan_weights(plan), LANES), references = plan->references;
    rls *f = un_arena_take(arena, 1, sizeof *f);
    vec *tiles = un_arena_take(arena, tile_vectors(size), sizeof(vec));
    vec *vectors = un_arena_take(arena, 5 * size, sizeof(vec));
    mask *is_tap = un_arena_take(arena, size, sizeof(mask));
    real *line = un_arena_take(arena, (plan->taps + SPAN) * references + LANES, sizeof(real));
    real *information = un_arena_take(arena, references, sizeof(real));
    if (!f) return NULL;
    *f = (rls){.tiles = tiles,
               .weights = vectors,
               .x = vectors + size,
               .u = vectors + 2 * size,
               .change = vectors + 3 * size,
               .constant = vectors + 4 * size,
               .is_tap = is_tap,
               .line = line,
               .information = information,
               .taps = plan->taps,
               .references = references,
               .size = size,
               .bias = plan->bias,
               .follows_levels = un_plan_follows_levels(plan),
               .lambda = (real)plan->forgetting,
               .scale = 1,
               .span_decay = 1};
    for (int t = 0; t < SPAN; t++) f->span_weight += f->span_decay, f->span_decay *= f->lambda;
    for (size_t i = 0; i < plan->taps * references; i++) ((real_bits *)is_tap)[i] = -1;
    if (f->bias) ((real *)f->constant)[place_of(f, references, 0)] = 1;
    for (size_t r = 0; !f->follows_levels && r < references + f->bias; r++)
        start_reference(f, r, (real)plan->epsilon);
    return f;
}

UN_INLINE real inner(const vec *a, const vec *b, size_t size) {
    vec sum = a[0] * b[0];
    for (size_t m = 1; m < size; m++) sum = vmadd(a[m], b[m], sum);
    return vsum(sum);
}

/* Makes the pending change, sets u = Q x, and returns x.u. A tile on the diagonal holds both of its
 * halves, which must stay equal to the bit, or the recursion drifts apart.
 *
 * With few taps the time goes in waiting for the last sample's division. The product is then taken
 * `early`, before the change, and corrected afterwards. */
UN_INLINE real sweep(const rls *f, size_t size, bool early, const vec *x, vec *restrict u) {
    vec *restrict tile = f->tiles;
    const vec *change = f->change;
    vec gain = vsplat(f->change_gain);
    for (size_t row = 0; row < size; row++) {
        const real *own_change = (const real *)(change + row), *own_x = (const real *)(x + row);
        vec across[LANES] = {0};
        for (size_t column = 0; column < row; column++, tile += LANES) {
            vec scaled = gain * change[column], down = u[column];
            UNROLL for (int i = 0; i < LANES; i++) {
                vec old = tile[i], changed = tile[i] = vmsub(vsplat(own_change[i]), scaled, old);
                vec q = early ? old : changed;
                across[i] = vmadd(q, x[column], across[i]);
                down = vmadd(q, vsplat(own_x[i]), down);
            }
            u[column] = down;
        }
        vec down[2] = {0};
        UNROLL for (int i = 0; i < LANES; i++) {
            vec old = tile[i], changed = tile[i] = vmsub(own_change[i] * change[row], gain, old);
            vec q = early ? old : changed;
            down[i % 2] = i < 2 ? q * own_x[i] : vmadd(q, vsplat(own_x[i]), down[i % 2]);
        }
        u[row] = row ? down[0] + down[1] + vsum_each(across) : down[0] + down[1];
        tile += LANES;
    }
    real spread = inner(u, x, size);
    if (!early) return spread;
    real along = inner(change, x, size);
    for (size_t m = 0; m < size; m++) u[m] = vmsub(gain * change[m], vsplat(along), u[m]);
    return madd(-f->change_gain, along * along, spread);
}

/* Learns from u that the weights miss by `error`, and leaves the change of Q pending. */
UN_INLINE void learn(rls *f, size_t size, const vec *u, real gain, real error) {
    vec *weights = f->weights, *change = f->change;
    for (size_t m = 0; m < size; m++) {
        weights[m] = vmadd(vsplat(gain * error), u[m], weights[m]);
        change[m] = u[m];
    }
    f->change_gain = gain;
}

UN_INLINE void fold_scale(rls *f, size_t size) {
    for (size_t i = 0; i < tile_vectors(size); i++) f->tiles[i] *= LARGEST_SCALE;
    f->change_gain *= LARGEST_SCALE;
    f->scale /= LARGEST_SCALE;
}

UN_INLINE void run_size(rls *f, span *s, size_t from, size_t to, size_t size, bool early, vec *x,
                        vec *u) {
    real growth = 1 / f->lambda;
    for (size_t t = from; t < to; t++) {
        const real *taps = f->line + (t + 1) * f->references;
        for (size_t m = 0; m < size; m++)
            x[m] = vselect(f->is_tap[m], vload(taps + m * LANES), f->constant[m]);
        real spread = sweep(f, size, early, x, u);
        real error = s->error[t] = s->primary[t] - inner(f->weights, x, size);
        learn(f, size, u, 1 / (f->lambda / f->scale + spread), s->step[t] > 0 ? error : 0);
        /* Taps that hold only zeros teach nothing, and forgetting through them would overflow. */
        if (spread != 0 && (f->scale *= growth) > LARGEST_SCALE) fold_scale(f, size);
    }
}

/* A single tile fits in registers, if no store can be taken to change it. */
UN_INLINE void run_one_tile(rls *f, span *s, size_t from, size_t to) {
    vec tiles[LANES], weights = *f->weights, change = *f->change, x, u;
    UNROLL for (int i = 0; i < LANES; i++) tiles[i] = f->tiles[i];
    rls own = *f;
    own.tiles = tiles, own.weights = &weights, own.change = &change;
    run_size(&own, s, from, to, 1, true, &x, &u);
    UNROLL for (int i = 0; i < LANES; i++) f->tiles[i] = tiles[i];
    *f->weights = weights, *f->change = change;
    f->scale = own.scale, f->change_gain = own.change_gain;
}

/* Small sizes are known to the compiler, which then keeps x and u in registers. */
static void run(void *state, span *s, size_t from, size_t to) {
    rls *f = state;
    for (size_t r = 0; r < f->references; r++)
        for (size_t t = from; t < to; t++)
            f->line[(f->taps + t) * f->references + r] = s->reference[r][t];
    vec x[4], u[4];
    switch (f->size) {
    case 1: run_one_tile(f, s, from, to); break;
    case 2: run_size(f, s, from, to, 2, true, x, u); break;
    case 3: run_size(f, s, from, to, 3, false, x, u); break;
    case 4: run_size(f, s, from, to, 4, false, x, u); break;
    default: run_size(f, s, from, to, f->size, false, f->x, f->u);
    }
}

/* ---- The floor that follows the levels ---- */

/* Q[i][i], with the pending change. */
static real variance_of(const rls *f, size_t i) {
    real change = ((const real *)f->change)[i];
    return *entry(f, i, i) - f->change_gain * (change * change);
}

/* Learns that weight i is zero, just firmly enough to bring its information up to `wanted`. */
static void pin(rls *f, size_t i, real wanted) {
    for (size_t m = 0; m < f->size; m++) f->x[m] = (vec){0};
    ((real *)f->x)[i] = 1;
    real variance = sweep(f, f->size, false, f->x, f->u), added = wanted * f->scale - 1 / variance;
    learn(f, f->size, f->u, 1 / (1 / added + variance), -((const real *)f->weights)[i]);
}

static void keep_floor(rls *f, size_t r, const level *l) {
    real least = f->information[r] =
        f->span_decay * f->information[r] + f->span_weight * level_rls_floor(l);
    for (size_t tap = 0; tap < f->taps; tap++) {
        size_t i = place_of(f, r, tap);
        if (variance_of(f, i) * f->scale * least > 1) pin(f, i, LIFT * least);
    }
}

/* Rounding can take a variance below zero when the level leaps. Then P starts afresh. */
static void clear_if_unsound(rls *f) {
    real *weights = (real *)f->weights;
    bool sound = true, finite = true;
    for (size_t i = 0; i < f->taps * f->references + f->bias; i++) {
        sound &= variance_of(f, i) >= 0;
        finite &= isfinite(weights[i]) != 0;
    }
    if (sound && finite) return;
    for (size_t i = 0; i < tile_vectors(f->size); i++) f->tiles[i] = (vec){0};
    for (size_t m = 0; m < f->size; m++) f->change[m] = f->weights[m] = (vec){0};
    f->change_gain = 0, f->scale = 1;
}

static bool is_started(const rls *f, size_t r) {
    return *entry(f, place_of(f, r, 0), place_of(f, r, 0)) != 0;
}

/* An offset may be of any size, so unless weights were given it is first taken to be the span's. */
static void start_bias(rls *f, const span *s) {
    start_reference(f, f->references, level_rls_start(&(level){.usual = 1}));
    real *weights = (real *)f->weights, sum = 0;
    size_t place = place_of(f, f->references, 0);
    for (size_t i = 0; i <= place; i++)
        if (weights[i] != 0) return;
    for (size_t t = 0; t < SPAN; t++)
        if (s->step[t] > 0) sum += s->primary[t];
    weights[place] = sum / (real)un_max(1, count_teaching(s));
}

/* The first span with a signal gives the level to start from, and is then learnt from too. */
static void follow_levels(rls *f, span *s) {
    if (!f->started && count_teaching(s) == 0) return;
    clear_if_unsound(f);
    bool heard = false;
    for (size_t r = 0; r < f->references; r++) {
        if (s->level[r].usual == 0) continue;
        heard = true;
        if (!is_started(f, r)) start_reference(f, r, level_rls_start(&s->level[r]));
        keep_floor(f, r, &s->level[r]);
    }
    if (heard && f->bias && !is_started(f, f->references)) start_bias(f, s);
    if (heard && !f->started) run(f, s, 0, SPAN);
    f->started = heard;
}

static void end_span(void *state, span *s) {
    rls *f = state;
    if (f->follows_levels) follow_levels(f, s);
    const real *newest = f->line + SPAN * f->references;
    for (size_t i = 0; i < f->taps * f->references; i++) f->line[i] = newest[i];
}

static real *weight_at(const rls *f, size_t index) {
    return (real *)f->weights + place_of(f, index / f->taps, index % f->taps);
}

static void get_weights(void *state, const span *s, size_t filled, double *weights) {
    (void)s, (void)filled;
    const rls *f = state;
    for (size_t i = 0; i < f->taps * f->references + f->bias; i++) weights[i] = *weight_at(f, i);
}

static void set_weight(void *state, size_t index, real weight) {
    *weight_at(state, index) = weight;
}

const form UN_TABLE(un_rls_matrix) = {lay_out, run, end_span, get_weights, set_weight};
