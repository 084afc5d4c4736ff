/* The hierarchical genetic algorithm. Control genes switch the hidden layer and each of its neurons
 * on or off; parameter genes hold the weights, and lie dormant while their neuron is off. The rates
 * of crossover and mutation adapt to fitness in the manner of Srinivas and Patnaik (1994).
 * Random numbers are drawn on one thread, and only the judging is shared out. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/random.h"
#include "kernels/vector.h"
#include "separation/matrix.h"
#include "separation/refiner/search.h"

enum { SOLVED_PATIENCE = 20, EVOLVED_PATIENCE = 300, EVOLVED_TRIES = 3 };
static const double FIRST_ON = 0.75, FIRST_HIDDEN = 0.5, FIRST_OUTPUT = 0.01, MUTATION = 0.3;
static const double WORTHWHILE = 0.99, SHORTER = 0.2;
static const double EXACT = 1e-10; /* An error that no network need improve on. */

typedef struct {
    uint64_t control; /* Bit 0 for the layer, then a bit for each neuron. */
    double *genes;    /* A for all places, then U if that is evolved. */
} individual;

typedef struct {
    individual *members;
    double *fitness; /* Lower is better. */
    uint32_t *order; /* Fittest first. */
    double mean;
} population;

typedef struct {
    un_workspace work;
    un_network net, slope;
} judge;

typedef struct {
    const un_refiner_options *options;
    const un_examples *examples;
    un_network shape; /* With all places in use. */
    bool evolves_output;
    size_t gene_count;
    double linear_error;
    un_random random;
    population parents, children;
    judge *judges;
} search;

static uint64_t active_places(const individual *one) {
    return one->control & 1 ? one->control >> 1 : 0;
}

static void transfer(double *weights, double *genes, size_t count, bool to_genes) {
    memcpy(to_genes ? genes : weights, to_genes ? weights : genes, count * sizeof(double));
}

/* Copies between an individual's genes and the network of its active neurons. */
static void express(const search *s, const individual *one, un_network *net, bool to_genes) {
    size_t places = s->shape.neurons, inputs = net->inputs, h = 0;
    uint64_t active = active_places(one);
    double *output_genes = one->genes + places * inputs;
    net->neurons = (size_t)__builtin_popcountll(active);
    for (size_t place = 0; place < places + inputs; place++) {
        if (place < places && !(active >> place & 1)) continue;
        if (place < places)
            transfer(net->hidden + h * inputs, one->genes + place * inputs, inputs, to_genes);
        for (size_t k = 0; s->evolves_output && k < net->outputs; k++)
            transfer(net->output + k * un_network_features(net) + h,
                     output_genes + k * (places + inputs) + place, 1, to_genes);
        h++;
    }
}

static double error_of(const search *s, judge *j) {
    return s->evolves_output ? un_network_error(&j->net, s->examples, &j->work, NULL)
                             : un_network_solve(&j->net, s->examples, &j->work);
}

/* Returns the lowest error that a step down the gradient finds, and leaves the network there if
 * that is below `error`. An evolved output layer makes the valley narrow, so shorter steps are
 * tried too. */
static double back_propagate(const search *s, judge *j, double error) {
    const un_vector_kernels_f64 *vector = un_vector_f64(j->work.isa);
    size_t hidden = j->net.neurons * j->net.inputs;
    size_t output = s->evolves_output ? j->net.outputs * un_network_features(&j->net) : 0;
    if (hidden + output == 0 || s->options->backprop_step == 0 || !isfinite(error)) return error;
    un_network_gradient(&j->net, s->examples, &j->work, &j->slope);
    double length = sqrt(vector->dot(j->slope.hidden, j->slope.hidden, hidden) +
                         vector->dot(j->slope.output, j->slope.output, output));
    double step = s->options->backprop_step / length, taken = 0;
    for (int tries = s->evolves_output ? EVOLVED_TRIES : 1; tries > 0 && isfinite(step); tries--) {
        vector->add_scaled(j->net.hidden, taken - step, j->slope.hidden, hidden);
        vector->add_scaled(j->net.output, taken - step, j->slope.output, output);
        double stepped = error_of(s, j);
        if (stepped < error) return stepped;
        taken = step;
        step *= SHORTER;
    }
    return error;
}

/* A child keeps its step of back-propagation if that lowers the error. */
static un_status judge_child(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)err;
    const search *s = context;
    judge *j = &s->judges[worker];
    const individual *child = &s->children.members[index];
    express(s, child, &j->net, false);
    double error = error_of(s, j), stepped = back_propagate(s, j, error);
    if (stepped < error) express(s, child, &j->net, true);
    double active_share = (double)j->net.neurons / (double)s->shape.neurons;
    s->children.fitness[index] =
        (stepped + EXACT) / (s->linear_error + EXACT) + s->options->alpha * active_share;
    return UN_OK;
}

static void rank(population *p, size_t count) {
    un_order_by(p->order, p->fitness, count);
    p->mean = 0;
    for (size_t i = 0; i < count; i++) p->mean += p->fitness[i] / (double)count;
}

static void clone(const search *s, individual *to, const individual *from) {
    to->control = from->control;
    memcpy(to->genes, from->genes, s->gene_count * sizeof(double));
}

static un_status replace_parents(search *s, size_t elite, const un_machine *machine,
                                 un_error *err) {
    size_t count = s->options->population;
    UN_TRY(un_parallel(machine, count, judge_child, s, err));
    rank(&s->children, count);
    for (size_t i = 0; i < elite; i++) {
        uint32_t best = s->parents.order[i], worst = s->children.order[count - 1 - i];
        clone(s, &s->children.members[worst], &s->parents.members[best]);
        s->children.fitness[worst] = s->parents.fitness[best];
    }
    rank(&s->children, count);
    population old = s->parents;
    s->parents = s->children;
    s->children = old;
    return UN_OK;
}

static bool happens(search *s, double chance) { return un_random_uniform(&s->random) < chance; }

/* Evolved output layers start near the linear map, which the first judge holds. */
static void found_population(search *s) {
    size_t places = s->shape.neurons, inputs = s->shape.inputs, hidden = places * inputs;
    for (individual *one = s->children.members; one < s->children.members + s->options->population;
         one++) {
        for (size_t bit = 0; bit <= places; bit++)
            one->control |= (uint64_t)happens(s, FIRST_ON) << bit;
        for (size_t g = 0; g < s->gene_count; g++)
            one->genes[g] =
                (g < hidden ? FIRST_HIDDEN : FIRST_OUTPUT) * un_random_normal(&s->random);
        for (size_t k = 0; s->evolves_output && k < s->shape.outputs; k++)
            memcpy(one->genes + hidden + k * (places + inputs) + places,
                   s->judges->net.output + k * inputs, inputs * sizeof(double));
    }
}

static size_t tournament(search *s) {
    size_t a = un_random_bits(&s->random) % s->options->population;
    size_t b = un_random_bits(&s->random) % s->options->population;
    return s->parents.fitness[a] < s->parents.fitness[b] ? a : b;
}

/* `least` for the fittest parent, and `most` for one that is average or worse. */
static double adapt(const search *s, double fitness, double least, double most) {
    double best = s->parents.fitness[s->parents.order[0]], spread = s->parents.mean - best;
    return least + (most - least) * (spread > 0 ? fmin(1, (fitness - best) / spread) : 0);
}

/* Control genes cross at a single point, and parameter genes are blended. */
static void cross(search *s, individual *a, individual *b) {
    unsigned point = 1 + un_random_bits(&s->random) % s->shape.neurons;
    uint64_t swapped = (a->control ^ b->control) >> point << point;
    a->control ^= swapped;
    b->control ^= swapped;
    double blend = un_random_uniform(&s->random);
    for (size_t g = 0; g < s->gene_count; g++) {
        double move = blend * (b->genes[g] - a->genes[g]);
        a->genes[g] += move;
        b->genes[g] -= move;
    }
}

static void mutate(search *s, individual *one, double fitness) {
    double chance = adapt(s, fitness, s->options->least_mutation, s->options->most_mutation);
    for (size_t bit = 0; bit <= s->shape.neurons; bit++)
        one->control ^= (uint64_t)happens(s, chance) << bit;
    for (size_t g = 0; g < s->gene_count; g++)
        if (happens(s, chance)) one->genes[g] += MUTATION * un_random_normal(&s->random);
}

/* An odd population has a spare member, for the last child's twin. */
static void breed(search *s) {
    const un_refiner_options *o = s->options;
    for (individual *pair = s->children.members; pair < s->children.members + o->population;
         pair += 2) {
        double fitness[2];
        for (size_t i = 0; i < 2; i++) {
            size_t parent = tournament(s);
            clone(s, &pair[i], &s->parents.members[parent]);
            fitness[i] = s->parents.fitness[parent];
        }
        if (happens(s,
                    adapt(s, fmin(fitness[0], fitness[1]), o->least_crossover, o->most_crossover)))
            cross(s, &pair[0], &pair[1]);
        for (size_t i = 0; i < 2; i++) mutate(s, &pair[i], fitness[i]);
    }
}

static population take_population(const search *s, un_pool *pool) {
    size_t count = un_round_up(s->options->population, 2);
    population p = {.members = un_pool_take(pool, count, sizeof *p.members),
                    .fitness = un_pool_take(pool, count, sizeof *p.fitness),
                    .order = un_pool_take(pool, count, sizeof *p.order)};
    double *genes = un_pool_take(pool, count * s->gene_count, sizeof(double));
    for (size_t i = 0; !pool->failed && i < count; i++)
        p.members[i].genes = genes + i * s->gene_count;
    return p;
}

static un_status prepare(search *s, un_pool *pool, const un_machine *machine, un_error *err) {
    const un_network *shape = &s->shape;
    size_t workers = un_min(machine->threads, s->options->population);
    s->gene_count = shape->neurons * shape->inputs +
                    (s->evolves_output ? shape->outputs * un_network_features(shape) : 0);
    s->parents = take_population(s, pool);
    s->children = take_population(s, pool);
    s->judges = un_pool_take(pool, workers, sizeof *s->judges);
    for (size_t w = 0; s->judges && w < workers; w++)
        s->judges[w] =
            (judge){un_workspace_take(pool, shape, 0, machine->isa),
                    un_network_take(pool, shape->inputs, shape->neurons, shape->outputs),
                    un_network_take(pool, shape->inputs, shape->neurons, shape->outputs)};
    if (pool->failed || !s->judges) return UN_OUT_OF_MEMORY(err);
    s->judges->net.neurons = 0;
    s->linear_error = un_network_solve(&s->judges->net, s->examples, &s->judges->work);
    found_population(s);
    return replace_parents(s, 0, machine, err);
}

static un_status run(search *s, un_history *history, const un_effort *effort, un_error *err) {
    const un_refiner_options *o = s->options;
    uint32_t patience = o->patience         ? o->patience
                        : s->evolves_output ? EVOLVED_PATIENCE
                                            : SOLVED_PATIENCE;
    for (uint32_t g = 0;; g++) {
        history->generations = g;
        history->best[g] = s->parents.fitness[s->parents.order[0]];
        history->mean[g] = s->parents.mean;
        if (g == o->generations) return UN_OK;
        if (g >= patience && !(history->best[g] < WORTHWHILE * history->best[g - patience]))
            return UN_OK;
        /* Most runs end after a few times their patience. */
        UN_TRY(un_effort_report(effort, fmax((double)g / o->generations, g / (g + 4.0 * patience)),
                                err));
        breed(s);
        UN_TRY(replace_parents(s, o->elite, &effort->machine, err));
    }
}

un_status un_evolve(un_network *net, un_history *history, const un_examples *examples,
                    const un_refiner_options *options, const un_effort *effort, un_error *err) {
    un_pool pool = {0};
    search s = {
        .options = options,
        .examples = examples,
        .shape = {.inputs = net->inputs, .neurons = options->neurons, .outputs = net->outputs},
        .evolves_output = options->output_weights == UN_OUTPUT_EVOLVED,
        .random = un_random_seeded(options->seed, 0)};
    un_status status = prepare(&s, &pool, &effort->machine, err);
    if (status == UN_OK) status = run(&s, history, effort, err);
    if (status == UN_OK) {
        const individual *winner = &s.parents.members[s.parents.order[0]];
        express(&s, winner, net, false);
        history->active = active_places(winner);
    }
    un_pool_free(&pool);
    return status;
}
