/* Feeds a form of filter span by span, and does what all forms need: it sets gaps aside, follows
 * the levels, and watches the result for bursts. Each step exists for single samples, and for
 * whole vectors in which nothing unusual happens. */
#include <float.h>

#include "kernels/lms_sample.h"
#include "kernels/lms_tiny.h"

/* In multiples of the primary's peak so far. */
static const real BURST = 2, DIVERGENCE = 32;
/* NLMS's floor is this share of the energy that its taps are expected to hold. */
static const real EXPECTED_SHARE = (real)0.5;
/* It is at least this share of one sample's, which bounds the step at an onset. */
static const real OUTLIER_SHARE = (real)0.125;

#define LARGEST BY_PRECISION(FLT_MAX, DBL_MAX)
#define MAGNITUDE BY_PRECISION(fabsf, fabs)

typedef struct {
    un_filter_state shared;
    const form *form;
    void *form_state;
    size_t filled;        /* Samples in the span. */
    size_t past, runway;  /* A reference's buffer holds `past` samples, then spans until... */
    size_t travelled;     /* ... this many have filled the runway and the past moves back. */
    size_t held;          /* Samples until the last gap in a reference has left the taps. */
    uint64_t elapsed;     /* Samples before the span. */
    real pace;            /* See level_update. */
    real peak, limit;     /* An error above limit * peak is a burst. */
    real starting_gain;   /* Starting weights may make this much of the reference. */
    bool muted, has_gaps; /* Both hold until the span ends. */
    span span;
} filter;

typedef real sampler(un_filter_state *state, real primary, const real *references);
static sampler *sampler_of(const un_filter_plan *plan);

static const form *form_of(const un_filter_plan *plan) {
    static const form *const forms[] = {[UN_FORM_LMS_BLOCK] = &UN_TABLE(un_lms_block),
                                        [UN_FORM_LMS_SAMPLE] = &UN_TABLE(un_lms_sample),
                                        [UN_FORM_LMS_TINY] = &UN_TABLE(un_lms_tiny),
                                        [UN_FORM_APA] = &UN_TABLE(un_apa),
                                        [UN_FORM_RLS_LATTICE] = &UN_TABLE(un_rls_lattice),
                                        [UN_FORM_RLS_MATRIX] = &UN_TABLE(un_rls_matrix)};
    return forms[plan->form];
}

static void fill_steps(filter *f) {
    const un_filter_plan *plan = &f->shared.plan;
    real decay = plan->step_decay > 0 ? lesser((real)(1 / plan->step_decay), LARGEST) : 0;
    for (int t = 0; t < SPAN; t += LANES) {
        vec time = vlanes() + (real)(f->elapsed + t);
        vstore(f->span.step + t, (real)plan->step / (1 + time * decay));
    }
}

static void set_floors(filter *f) {
    const un_filter_plan *plan = &f->shared.plan;
    real usual = 0, recent = LEAST_ENERGY, expected = 0, peak = 0, ratio = 0,
         taps = (real)plan->taps;
    for (size_t r = 0; r < plan->references; r++) {
        const level *l = &f->span.level[r];
        usual += l->usual, recent += l->recent, peak += l->peak;
        expected += level_expected(l), ratio += level_ratio(l);
    }
    f->span.bias_power = plan->bias ? usual : 0;
    if (usual == 0) {
        f->span.floor = INFINITY;
    } else if (plan->floor == UN_FLOOR_PEAK) {
        f->span.floor = taps * peak + f->span.bias_power;
    } else {
        f->span.floor = EXPECTED_SHARE * taps * expected * greater(1, FALLEN * expected / recent);
        f->span.outlier_floor = lesser(OUTLIER_SHARE * ratio, LARGEST);
    }
}

static un_filter_state *lay_out(un_arena *arena, const un_filter_plan *plan) {
    bool follows = un_plan_follows_levels(plan);
    size_t past = un_round_up(plan->taps + plan->order + 2 * BLOCK, BLOCK);
    size_t runway = un_round_up(past, SPAN), length = past + runway + BLOCK;
    filter *f = un_arena_take(arena, 1, sizeof *f);
    real **reference = un_arena_take(arena, plan->references, sizeof *reference);
    real *history = un_arena_take(arena, plan->references * length, sizeof *history);
    level *levels = un_arena_take(arena, follows ? plan->references : 0, sizeof *levels);
    un_curve_point *points = un_arena_take(arena, plan->curve_points, sizeof *points);
    void *form_state = form_of(plan)->lay_out(arena, plan);
    if (!f) return NULL;

    f->shared.plan = *plan;
    f->shared.curve =
        (un_curve){.points = points, .capacity = plan->curve_points, .interval = SPAN};
    f->form = form_of(plan), f->form_state = form_state;
    f->shared.UN_PRECISION(sample) = sampler_of(plan);
    f->past = past, f->runway = runway;
    f->pace = (real)SPAN / (real)un_max(plan->taps, SPAN);
    f->limit = follows ? BURST : LARGEST;
    if (plan->floor == UN_FLOOR_NONE && plan->step > 0) f->limit = DIVERGENCE;
    for (size_t r = 0; r < plan->references; r++) reference[r] = history + r * length + past;
    f->span.reference = reference, f->span.level = levels;
    f->span.epsilon = (real)plan->epsilon, f->span.bias_power = plan->bias;
    fill_steps(f);
    if (follows) set_floors(f);
    return &f->shared;
}

/* ---- Between spans ---- */

UN_INLINE real span_energy(const real *x) {
    vec even = {0}, odd = {0};
    for (int t = 0; t < SPAN; t += 2 * LANES) {
        even = vmadd(vload(x + t), vload(x + t), even);
        odd = vmadd(vload(x + t + LANES), vload(x + t + LANES), odd);
    }
    return vsum(even + odd);
}

static void follow_levels(filter *f) {
    real primary_power = span_energy(f->span.primary) / SPAN;
    for (size_t r = 0; r < f->shared.plan.references; r++)
        level_update(&f->span.level[r], span_energy(f->span.reference[r]) / SPAN, primary_power,
                     f->pace);
    set_floors(f);
}

static void move_references_on(filter *f) {
    f->travelled = f->travelled + SPAN < f->runway ? f->travelled + SPAN : 0;
    for (size_t r = 0; r < f->shared.plan.references; r++) {
        real *next = f->span.reference[r] += SPAN;
        if (f->travelled) continue;
        real *first = f->span.reference[r] -= f->runway;
        for (ptrdiff_t t = -(ptrdiff_t)f->past; t < 0; t += LANES)
            vstore(first + t, vload(next + t));
    }
}

/* Weights that burst were fitted to something else. RLS mends its own within a few samples. */
static void drop_weights(filter *f) {
    const un_filter_plan *plan = &f->shared.plan;
    if (plan->form == UN_FORM_RLS_LATTICE || plan->form == UN_FORM_RLS_MATRIX) return;
    for (size_t i = 0; i < un_plan_weights(plan); i++) f->form->set_weight(f->form_state, i, 0);
}

static void end_span(filter *f) {
    const un_filter_plan *plan = &f->shared.plan;
    if (plan->curve_points)
        un_curve_add(&f->shared.curve, span_energy(f->span.primary), span_energy(f->span.error),
                     SPAN);
    if (un_plan_follows_levels(plan)) follow_levels(f);
    if (f->muted && !f->shared.diverged) drop_weights(f);
    if (f->form->end_span) f->form->end_span(f->form_state, &f->span);
    move_references_on(f);
    f->elapsed += SPAN;
    if (f->has_gaps || plan->step_decay > 0) fill_steps(f);
    f->filled = 0, f->has_gaps = false, f->muted = f->shared.diverged;
}

/* ---- Single samples ---- */

UN_INLINE void take_reference(filter *f, size_t r, size_t t, real value) {
    if (!isfinite(value)) value = 0, f->held = f->shared.plan.taps;
    f->span.reference[r][t] = value;
}

/* After the references of the same sample. */
UN_INLINE void take_primary(filter *f, size_t t, real value) {
    if (!isfinite(value) || f->held) {
        f->span.step[t] = 0, f->has_gaps = true;
        f->held -= f->held > 0;
        if (!isfinite(value)) value = 0;
    }
    f->span.primary[t] = value;
}

static double energy_bound(const filter *f, size_t t) {
    const un_filter_plan *plan = &f->shared.plan;
    double energy = 0;
    for (size_t r = 0; r < plan->references; r++) {
        const real *x = f->span.reference[r] + t;
        real peak = 0;
        for (size_t age = 0; age < f->past; age++) peak = greater(peak, MAGNITUDE(*(x - age)));
        energy += (double)plan->taps * peak * peak;
    }
    return energy + plan->bias;
}

static void mute(filter *f, size_t t) {
    f->muted = true;
    if (un_plan_follows_levels(&f->shared.plan)) return;
    f->shared.diverged = true;
    f->shared.energy_bound = energy_bound(f, t);
}

UN_INLINE real largest_error(const filter *f) { return lesser(f->limit * f->peak, LARGEST); }

UN_INLINE real give_sample(filter *f, size_t t, real primary) {
    real *error = &f->span.error[t];
    for (size_t r = 0; f->starting_gain > 0 && r < f->shared.plan.references; r++)
        f->peak = greater(f->peak, f->starting_gain * MAGNITUDE(f->span.reference[r][t]));
    if (!isfinite(primary)) return *error = 0, primary;
    f->peak = greater(f->peak, MAGNITUDE(primary));
    if (!(MAGNITUDE(*error) <= largest_error(f)) && !f->muted) mute(f, t);
    if (f->muted) *error = primary;
    return *error;
}

__attribute__((noinline)) static real finish_sample(filter *f, size_t t, real primary) {
    real cleaned = give_sample(f, t, primary);
    if (f->filled == SPAN) end_span(f);
    return cleaned;
}

__attribute__((noinline)) static real any_sample(un_filter_state *state, real primary,
                                                 const real *references) {
    filter *f = (filter *)state;
    size_t t = f->filled++;
    for (size_t r = 0; r < f->shared.plan.references; r++) take_reference(f, r, t, references[r]);
    take_primary(f, t, primary);
    f->form->run(f->form_state, &f->span, t, t + 1);
    return finish_sample(f, t, primary);
}

/* The usual sample of a plain filter makes no further call. `tiny_taps` is 0 if it is not tiny. */
UN_INLINE real plain_sample(un_filter_state *state, real primary, const real *references,
                            ptrdiff_t tiny_taps) {
    filter *f = (filter *)state;
    real newest = *references;
    size_t t = f->filled;
    bool usual = MAGNITUDE(primary) <= f->peak && f->starting_gain * MAGNITUDE(newest) <= f->peak;
    if (!usual || (f->held | f->muted)) return any_sample(state, primary, references);
    real *x = f->span.reference[0] + t;
    *x = newest, f->span.primary[t] = primary, f->filled++;
    real error = f->span.error[t] =
        tiny_taps
            ? tiny_sample(f->form_state, tiny_taps, &f->span, t, x)
            : settle_sample(f->form_state, &f->span, t, push_sample(f->form_state, 0, newest));
    return MAGNITUDE(error) <= largest_error(f) && t < SPAN - 1 ? error
                                                                : finish_sample(f, t, primary);
}

#define PLAIN_SAMPLER(tiny_taps)                                                                   \
    static real plain_sample_##tiny_taps(un_filter_state *state, real d, const real *x) {          \
        return plain_sample(state, d, x, tiny_taps);                                               \
    }
PLAIN_SAMPLER(0)
PLAIN_SAMPLER(1)
PLAIN_SAMPLER(2)
PLAIN_SAMPLER(3)
PLAIN_SAMPLER(4)

static sampler *sampler_of(const un_filter_plan *plan) {
    static sampler *const tiny[UN_MOST_TINY_TAPS] = {plain_sample_1, plain_sample_2, plain_sample_3,
                                                     plain_sample_4};
    if (plan->form == UN_FORM_LMS_TINY) return tiny[plan->taps - 1];
    return plan->form == UN_FORM_LMS_SAMPLE && un_plan_is_plain(plan) ? plain_sample_0 : any_sample;
}

/* ---- Whole vectors: these return how many samples they have dealt with, all or none ---- */

UN_INLINE bool all_lanes(mask where) { return vsum(vkeep(~where, vsplat(1))) == 0; }

UN_INLINE mask copy_finite(real *to, const real *from, size_t count, mask finite) {
    for (size_t i = 0; i < count; i += LANES) {
        vec v = vload(from + i);
        vstore(to + i, v);
        finite &= vabs(v) <= LARGEST;
    }
    return finite;
}

UN_INLINE size_t take_vectors(filter *f, const real *primary, const real *const *references,
                              size_t at, size_t count) {
    if (f->held) return 0;
    mask finite = copy_finite(f->span.primary + f->filled, primary + at, count, ~(mask){0});
    for (size_t r = 0; r < f->shared.plan.references; r++)
        finite = copy_finite(f->span.reference[r] + f->filled, references[r] + at, count, finite);
    return all_lanes(finite) ? count : 0;
}

/* `cleaned` is overwritten in any case, so there must be no gap to remember. */
UN_INLINE size_t give_vectors(const filter *f, real *cleaned, size_t count) {
    if (f->muted) return 0;
    real peak = f->peak, largest = largest_error(f);
    const real *error = f->span.error + f->filled, *primary = f->span.primary + f->filled;
    mask usual = ~(mask){0};
    for (size_t i = 0; i < count; i += LANES) {
        vec e = vload(error + i);
        usual &= (vabs(e) <= largest) & (vabs(vload(primary + i)) <= peak);
        vstore(cleaned + i, e);
    }
    for (size_t r = 0; f->starting_gain > 0 && r < f->shared.plan.references; r++)
        for (size_t i = 0; i < count; i += LANES)
            usual &= f->starting_gain * vabs(vload(f->span.reference[r] + f->filled + i)) <= peak;
    return all_lanes(usual) ? count : 0;
}

/* `count` samples from `at`, which fit in the span. */
UN_INLINE void process_piece(filter *f, const real *primary, const real *const *references,
                             real *cleaned, size_t at, size_t count) {
    size_t from = f->filled;
    size_t whole = take_vectors(f, primary, references, at, count / LANES * LANES);
    for (size_t i = whole; i < count; i++) {
        for (size_t r = 0; r < f->shared.plan.references; r++)
            take_reference(f, r, from + i, references[r][at + i]);
        take_primary(f, from + i, primary[at + i]);
    }
    f->form->run(f->form_state, &f->span, from, from + count);
    for (size_t i = give_vectors(f, cleaned + at, whole); i < count; i++)
        cleaned[at + i] =
            give_sample(f, from + i, i < whole ? f->span.primary[from + i] : primary[at + i]);
    f->filled += count;
}

static void process(un_filter_state *state, const void *primary, const void *references,
                    void *cleaned, size_t count) {
    filter *f = (filter *)state;
    for (size_t at = 0, piece; at < count; at += piece) {
        piece = un_min(count - at, SPAN - f->filled);
        if (piece == SPAN) /* Known lengths let the compiler unroll the usual case. */
            process_piece(f, primary, references, cleaned, at, SPAN);
        else
            process_piece(f, primary, references, cleaned, at, piece);
        if (f->filled == SPAN) end_span(f);
    }
}

static void get_weights(un_filter_state *state, double *weights) {
    filter *f = (filter *)state;
    f->form->get_weights(f->form_state, &f->span, f->filled, weights);
}

static void set_weight(un_filter_state *state, size_t index, double weight) {
    filter *f = (filter *)state;
    f->form->set_weight(f->form_state, index, (real)weight);
    if (index < state->plan.taps * state->plan.references)
        f->starting_gain += MAGNITUDE((real)weight);
    else
        f->peak = MAGNITUDE((real)weight);
}

const un_filter_kernels UN_TABLE(un_filter) = {
    .lay_out = lay_out, .process = process, .get_weights = get_weights, .set_weight = set_weight};
