/* Training a refiner. Of every ten blocks of frames, seven teach the networks, one decides whether
 * the hidden layer earns its place and then teaches too, and two serve only to score the result. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/vector.h"
#include "numeric/level.h"
#include "separation/refiner/refiner.h"
#include "separation/refiner/search.h"

enum { CYCLE = 10, LONGEST_BLOCK = 64, FRAMES_PER_INPUT = 50, EVOLUTION_FRAMES = UN_TILE };
enum { POLISH_STEPS = 50, FINAL_STEPS = 10 };
static const double INPUT_SCALE = 0.5; /* So that most of the inputs fall where tanh is not flat. */
static const double EARNS_PLACE = 0.8, EXACT = 1e-14, HIGHEST_SNR_DB = 300;

typedef enum { TEACH = 1, DECIDE = 2, SCORE = 4 } purpose;
static const purpose PURPOSES[CYCLE] = {TEACH, TEACH,  TEACH, TEACH, SCORE,
                                        TEACH, DECIDE, TEACH, TEACH, SCORE};

typedef struct {
    un_refiner *r;
    const un_refiner_options *options;
    const un_effort *effort;
    un_pool pool;
    size_t frames, block;
    double **rows; /* The usable frames of the estimates, then of the targets. */
    un_level target[UN_REFINER_MAX_CHANNELS];
    un_examples teach, decide, learn, score; /* `learn` is the first two together. */
    un_network linear;
    un_workspace work;
    double share_done, share_now; /* Of all the work, for progress. */
} trainer;

static bool is_complete(const un_recording *both, size_t t) {
    for (size_t c = 0; c < both->channels; c++)
        if (!isfinite(both->rows[c][t])) return false;
    return true;
}

static un_status choose_frames(trainer *t, const un_recording *both, un_error *err) {
    size_t usable = 0, needed = FRAMES_PER_INPUT * (t->r->found.inputs + 1);
    for (size_t n = 0; n < both->frames; n++) usable += is_complete(both, n);
    if (usable < needed)
        return UN_FAIL(err, UN_EDATA,
                       "the estimates and the targets are both known in %zu samples; training "
                       "needs at least %zu",
                       usable, needed);
    t->frames = un_min(usable, UN_REFINER_MOST_FRAMES);
    t->block = un_min(LONGEST_BLOCK, t->frames / (2 * CYCLE));
    t->rows = un_pool_rows(&t->pool, both->channels, t->frames);
    if (!t->rows) return UN_OUT_OF_MEMORY(err);
    for (size_t n = 0, seen = 0, kept = 0; kept < t->frames; n++) {
        if (!is_complete(both, n) || (uint64_t)seen++ * t->frames < (uint64_t)kept * usable)
            continue;
        for (size_t c = 0; c < both->channels; c++) t->rows[c][kept] = both->rows[c][n];
        kept++;
    }
    return UN_OK;
}

/* The frames that have one of the purposes. The rows are NULL if memory runs out. */
static un_recording pick_frames(trainer *t, unsigned purposes) {
    size_t channels = t->r->found.inputs + t->r->found.outputs, kept = 0;
    double **rows = un_pool_rows(&t->pool, channels, t->frames);
    for (size_t n = 0; rows && n < t->frames; n++) {
        if (!(PURPOSES[n / t->block % CYCLE] & purposes)) continue;
        for (size_t c = 0; c < channels; c++) rows[c][kept] = t->rows[c][n];
        kept++;
    }
    return (un_recording){(const double *const *)rows, channels, kept};
}

static un_status standardise(trainer *t, un_error *err) {
    un_refiner *r = t->r;
    size_t inputs = r->found.inputs, outputs = r->found.outputs;
    un_recording learnt = pick_frames(t, TEACH | DECIDE);
    if (!learnt.rows) return UN_OUT_OF_MEMORY(err);
    un_whitening w;
    UN_TRY(un_whiten(&w, &(un_recording){learnt.rows, inputs, learnt.frames}, &t->pool,
                     &t->effort->machine, err));
    if (w.rank == 0)
        return UN_FAIL(err, UN_EDATA, "the estimates are constant where the targets are known");
    for (size_t i = 0; i < w.rank * inputs; i++) r->whitening[i] = INPUT_SCALE * w.white[i];
    for (size_t c = 0; c < inputs; c++) {
        r->least[c] = r->most[c] = r->mean[c] = w.mean[c];
        for (const double *x = learnt.rows[c]; x < learnt.rows[c] + learnt.frames; x++)
            r->least[c] = fmin(r->least[c], *x), r->most[c] = fmax(r->most[c], *x);
    }
    for (size_t k = 0; k < outputs; k++) {
        t->target[k] = un_measure_level(learnt.rows[inputs + k], learnt.frames, r->isa);
        if (!(t->target[k].deviation > 0))
            return UN_FAIL(err, UN_EDATA,
                           "target %zu is constant, so there is nothing to learn from it", k + 1);
    }
    r->net = un_network_take(&r->pool, w.rank + 1, t->options->neurons, outputs);
    t->linear = un_network_take(&t->pool, w.rank + 1, 0, outputs);
    t->work = un_workspace_take(&t->pool, &r->net, 0, r->isa);
    return r->pool.failed || t->pool.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static un_status make_examples(trainer *t, un_examples *e, unsigned purposes, un_error *err) {
    const un_refiner *r = t->r;
    un_recording part = pick_frames(t, purposes);
    double *centred = un_pool_take(&t->pool, r->found.inputs * UN_PITCH, sizeof(double));
    *e = un_examples_take(&t->pool, &r->net, part.frames);
    if (!part.rows || t->pool.failed) return UN_OUT_OF_MEMORY(err);
    for (size_t first = 0; first < e->count; first += UN_TILE) {
        size_t count = un_min(UN_TILE, e->count - first);
        un_refiner_inputs(r, part.rows, first, count, centred, t->work.rows);
        for (size_t i = 0; i < r->net.inputs; i++)
            memcpy(e->inputs + i * e->stride + first, t->work.rows + i * UN_PITCH,
                   count * sizeof(double));
    }
    for (size_t k = 0; k < r->net.outputs; k++)
        un_mixing_f64(r->isa)->load(e->targets + k * e->stride, part.rows[r->found.inputs + k],
                                    t->target[k].mean, 1 / t->target[k].deviation, e->count);
    for (size_t n = 0; n < e->count; n++) e->weights[n] = 1;
    return UN_OK;
}

/* Evolution sees a few examples: half spread evenly, and half where the linear map errs, with
 * weights that undo this preference. */
static un_status sample_for_evolution(trainer *t, un_examples *few, un_error *err) {
    const un_examples *all = &t->teach;
    double *chance = un_pool_take(&t->pool, all->count + UN_GRAIN, sizeof(double));
    *few = un_examples_take(&t->pool, &t->linear, EVOLUTION_FRAMES);
    if (t->pool.failed) return UN_OUT_OF_MEMORY(err);
    un_network_solve(&t->linear, all, &t->work);
    double mean = un_network_error(&t->linear, all, &t->work, NULL) + EXACT;
    for (size_t first = 0; first < all->count; first += UN_TILE) {
        size_t length = un_network_errors(&t->linear, all, first, &t->work);
        const double *errors = t->work.rows + t->linear.inputs * UN_PITCH;
        for (size_t n = 0; n < length; n++) {
            double squares = EXACT;
            for (size_t k = 0; k < t->linear.outputs; k++)
                squares += un_square(errors[k * UN_PITCH + n]);
            chance[first + n] = (1 + squares / mean) / 2;
        }
    }
    double passed = chance[0];
    for (size_t i = 0, n = 0; i < few->count; i++) {
        double goal = ((double)i + 0.5) / (double)few->count * (double)all->count;
        while (passed < goal && n + 1 < all->count) passed += chance[++n];
        un_examples_copy(few, i, all, n, &t->linear, 1 / sqrt(chance[n]));
    }
    return UN_OK;
}

static void report_part(void *context, double share) {
    const trainer *t = context;
    if (t->effort->progress)
        t->effort->progress(t->effort->context, t->share_done + share * t->share_now);
}

/* The effort for the next part of the work, which takes this share of the whole. */
static const un_effort *next_part(trainer *t, un_effort *part, double share) {
    t->share_done += t->share_now;
    t->share_now = share;
    *part = (un_effort){t->effort->machine, report_part, t};
    return part;
}

static un_status find_network(trainer *t, un_error *err) {
    un_refiner *r = t->r;
    size_t records = (size_t)t->options->generations + 1;
    un_history history = {.best = un_pool_take(&r->pool, records, sizeof(double)),
                          .mean = un_pool_take(&r->pool, records, sizeof(double))};
    if (r->pool.failed) return UN_OUT_OF_MEMORY(err);
    un_examples few;
    un_effort part;
    bool solves = t->options->output_weights == UN_OUTPUT_SOLVED;
    UN_TRY(sample_for_evolution(t, &few, err));
    UN_TRY(
        un_evolve(&r->net, &history, &few, t->options, next_part(t, &part, solves ? 0.7 : 1), err));
    r->found.generations = history.generations;
    r->found.best_fitness = history.best;
    r->found.mean_fitness = history.mean;
    if (solves) UN_TRY(un_polish(&r->net, &t->teach, POLISH_STEPS, next_part(t, &part, 0.25), err));

    double linear_error = un_network_error(&t->linear, &t->decide, &t->work, NULL);
    if (!(un_network_error(&r->net, &t->decide, &t->work, NULL) + EXACT <
          EARNS_PLACE * linear_error))
        r->net.neurons = 0;
    r->active = r->net.neurons ? history.active : 0;
    r->found.active_neurons = (uint32_t)r->net.neurons;
    if (!solves && r->net.neurons) return UN_OK;
    return un_polish(&r->net, &t->learn, FINAL_STEPS, next_part(t, &part, 0.05), err);
}

static void score(const trainer *t, const un_network *net, double *snr_db) {
    un_network_error(net, &t->score, &t->work, snr_db);
    for (size_t k = 0; k < net->outputs; k++) {
        double sums[2];
        un_vector_f64(t->r->isa)->moments(t->score.targets + k * t->score.stride, 0, t->score.count,
                                          sums);
        snr_db[k] = fmin(10 * log10(sums[1] / (double)t->score.count / snr_db[k]), HIGHEST_SNR_DB);
    }
}

static void restore_units(const trainer *t) {
    const un_network *net = &t->r->net;
    size_t features = un_network_features(net);
    for (size_t k = 0; k < net->outputs; k++) {
        double *weights = net->output + k * features;
        for (size_t i = 0; i < features; i++) weights[i] *= t->target[k].deviation;
        weights[features - 1] += t->target[k].mean;
    }
}

static un_status train(trainer *t, const un_recording *both, un_error *err) {
    un_refiner *r = t->r;
    UN_TRY(choose_frames(t, both, err));
    UN_TRY(standardise(t, err));
    UN_TRY(make_examples(t, &t->teach, TEACH, err));
    UN_TRY(make_examples(t, &t->decide, DECIDE, err));
    UN_TRY(make_examples(t, &t->learn, TEACH | DECIDE, err));
    UN_TRY(make_examples(t, &t->score, SCORE, err));
    UN_TRY(find_network(t, err));
    un_network_solve(&t->linear, &t->learn, &t->work);
    score(t, &r->net, r->snr_db);
    score(t, &t->linear, r->linear_snr_db);
    r->found.snr_db = r->snr_db;
    r->found.linear_snr_db = r->linear_snr_db;
    r->found.trained_frames = t->learn.count;
    r->found.held_out_frames = t->score.count;
    restore_units(t);
    return un_refiner_describe(r, err);
}

un_status un_refiner_fit(un_refiner **refiner, const un_recording *both, size_t inputs,
                         const un_refiner_options *options, const un_effort *effort,
                         un_error *err) {
    trainer t = {.r = un_alloc(1, sizeof *t.r), .options = options, .effort = effort};
    if (!t.r) return UN_OUT_OF_MEMORY(err);
    t.r->isa = effort->machine.isa;
    t.r->found = (un_refinement){.inputs = (uint32_t)inputs,
                                 .outputs = (uint32_t)(both->channels - inputs),
                                 .neurons = options->neurons};
    un_status status = train(&t, both, err);
    un_pool_free(&t.pool);
    if (status == UN_OK)
        *refiner = t.r;
    else
        un_refiner_destroy(t.r);
    return status;
}
