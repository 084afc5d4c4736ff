/* The refiner's options and public calls. */
#include "separation/refiner/refiner.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/cpu.h"
#include "base/options.h"
#include "kernels/neuron.h"

static const char *const output_weight_names[] = {"solved", "evolved", NULL};

#define FIELD(name) offsetof(un_refiner_options, name)
#define COUNT(field, usual, least, most)                                                           \
    .type = UN_OPT_COUNT, .offset = FIELD(field), .def = (usual), .min = (least), .max = (most),   \
    .value_name = "N"
#define CHANCE(field, usual)                                                                       \
    .type = UN_OPT_REAL, .offset = FIELD(field), .def = (usual), .max = 1, .value_name = "P"

const un_option un_refiner_table[] = {
    UN_ISA_OPTION(un_refiner_options),
    {.name = "threads", COUNT(threads, 0, 1, UN_MAX_THREADS)},
    {.name = "seed", COUNT(seed, 0, 0, UINT32_MAX)},
    {.name = "output-weights",
     .type = UN_OPT_CHOICE,
     .offset = FIELD(output_weights),
     .choices = output_weight_names,
     .help = "how the output layer is found",
     .advice =
         "Solving it by least squares is far more accurate. The published method evolves it."},
    {.name = "neurons",
     COUNT(neurons, 16, 1, UN_REFINER_MAX_NEURONS),
     .help = "the most neurons that the hidden layer may use"},
    {.name = "alpha",
     .type = UN_OPT_REAL,
     .offset = FIELD(alpha),
     .def = 0.01,
     .max = 100,
     .value_name = "A",
     .help = "the price of size: fitness is the error, as a share of the linear map's, plus alpha "
             "times the share of neurons in use",
     .advice = "Raise it for a smaller network."},
    {.name = "population",
     COUNT(population, 120, 4, 10000),
     .help = "how many networks each generation has"},
    {.name = "generations",
     COUNT(generations, 40000, 0, 1000000),
     .help = "the most generations to breed"},
    {.name = "patience",
     COUNT(patience, 0, 1, 1000000),
     .help = "stop once this many generations have gained less than 1%",
     .advice = "It is 20, or 300 if the output weights are evolved."},
    {.name = "elite",
     COUNT(elite, 2, 0, 10000),
     .help = "how many of the best parents replace the worst children"},
    {.name = "least-crossover",
     CHANCE(least_crossover, 0.4),
     .help = "the chance that the fittest parent is crossed"},
    {.name = "most-crossover",
     CHANCE(most_crossover, 0.99),
     .help = "the chance that parents of average fitness, or worse, are crossed"},
    {.name = "least-mutation",
     CHANCE(least_mutation, 0.005),
     .help = "the chance that a gene of the fittest parent mutates"},
    {.name = "most-mutation",
     CHANCE(most_mutation, 0.1),
     .help = "the chance that a gene of an average parent, or a worse one, mutates"},
    {.name = "backprop-step",
     .type = UN_OPT_REAL,
     .offset = FIELD(backprop_step),
     .def = 0.05,
     .max = 10,
     .value_name = "S",
     .help = "how far back-propagation moves each child's weights, or 0 for not at all"},
    {0},
};
_Static_assert(FIELD(backprop_step) + sizeof(double) == sizeof(un_refiner_options), "tail padding");

void un_refiner_defaults(un_refiner_options *options, size_t sizeof_options) {
    un_options_start(un_refiner_table, options, sizeof_options);
}

un_status un_refiner_check(size_t inputs, size_t outputs, const un_refiner_options *o,
                           un_error *err) {
    if (un_min(inputs, outputs) < 1 || un_max(inputs, outputs) > UN_REFINER_MAX_CHANNELS)
        return UN_FAIL(
            err, UN_EINVAL,
            "there are %zu channels of estimates and %zu of targets; use 1 to %d of each", inputs,
            outputs, UN_REFINER_MAX_CHANNELS);
    if (o->elite >= o->population)
        return UN_FAIL(err, UN_EINVAL, "elite is %u; use less than the population, %u", o->elite,
                       o->population);
    if (o->least_crossover > o->most_crossover)
        return UN_FAIL(err, UN_EINVAL, "least-crossover is %g; use no more than most-crossover, %g",
                       o->least_crossover, o->most_crossover);
    if (o->least_mutation > o->most_mutation)
        return UN_FAIL(err, UN_EINVAL, "least-mutation is %g; use no more than most-mutation, %g",
                       o->least_mutation, o->most_mutation);
    return UN_OK;
}

un_status un_refiner_train(un_refiner **refiner, const double *const *estimates, uint32_t inputs,
                           const double *const *targets, uint32_t outputs, size_t frames,
                           const un_refiner_options *options, un_error *err) {
    un_refiner_options own;
    un_effort effort;
    const double *rows[2 * UN_REFINER_MAX_CHANNELS];
    *refiner = NULL;
    UN_TRY(un_options_adopt(un_refiner_table, &own, sizeof own, options, err));
    UN_TRY(un_refiner_check(inputs, outputs, &own, err));
    UN_TRY(un_effort_init(&effort, own.isa, own.threads, err));
    memcpy(rows, estimates, inputs * sizeof *rows);
    memcpy(rows + inputs, targets, outputs * sizeof *rows);
    uint64_t mode = un_flush_subnormals();
    un_recording both = {rows, inputs + outputs, frames};
    un_status status = un_refiner_fit(refiner, &both, inputs, &own, &effort, err);
    un_restore_subnormals(mode);
    return status;
}

void un_refiner_destroy(un_refiner *refiner) {
    if (!refiner) return;
    un_pool_free(&refiner->pool);
    un_free(refiner);
}

const un_refinement *un_refiner_findings(const un_refiner *refiner) { return &refiner->found; }

const char *un_refiner_json(const un_refiner *refiner) { return refiner->json; }

void un_refiner_inputs(const un_refiner *r, const double *const *estimates, size_t first,
                       size_t count, double *centred, double *inputs) {
    const un_mixing_kernels_f64 *mixing = un_mixing_f64(r->isa);
    size_t rank = r->net.inputs - 1, length = un_round_up(count, UN_GRAIN);
    for (size_t c = 0; c < r->found.inputs; c++)
        mixing->load(centred + c * UN_PITCH, estimates[c] + first, r->mean[c], 1, count);
    mixing->mix(inputs, r->whitening, rank, r->found.inputs, centred, UN_PITCH, length);
    for (size_t t = 0; t < length; t++) inputs[rank * UN_PITCH + t] = 1;
}

/* A gap needs no test of its own: even with a weight of 0, it spoils every sum of its frame. */
static void apply_tile(const un_refiner *r, const double *const *estimates, size_t first,
                       size_t count, double *const *refined, double *features) {
    const un_network *net = &r->net;
    size_t length = un_round_up(count, UN_GRAIN);
    double *inputs = features + net->neurons * UN_PITCH, *spare = inputs + net->inputs * UN_PITCH;
    un_refiner_inputs(r, estimates, first, count, spare, inputs);
    un_mixing_f64(r->isa)->mix(features, net->hidden, net->neurons, net->inputs, inputs, UN_PITCH,
                               length);
    for (size_t h = 0; h < net->neurons; h++)
        un_neuron_f64(r->isa)->activate(features + h * UN_PITCH, length);
    un_mixing_f64(r->isa)->mix(spare, net->output, net->outputs, un_network_features(net), features,
                               UN_PITCH, length);
    for (size_t k = 0; k < net->outputs; k++, spare += UN_PITCH)
        for (size_t t = 0; t < count; t++)
            refined[k][first + t] = isfinite(spare[t]) ? spare[t] : NAN;
}

un_status un_refiner_apply(const un_refiner *refiner, const double *const *estimates, size_t frames,
                           double *const *refined, un_error *err) {
    size_t rows =
        un_network_features(&refiner->net) + un_max(refiner->found.inputs, refiner->found.outputs);
    double *scratch = un_alloc(rows * UN_PITCH, sizeof(double));
    if (!scratch) return UN_OUT_OF_MEMORY(err);
    uint64_t mode = un_flush_subnormals();
    for (size_t first = 0; first < frames; first += UN_TILE)
        apply_tile(refiner, estimates, first, un_min(UN_TILE, frames - first), refined, scratch);
    un_restore_subnormals(mode);
    un_free(scratch);
    return UN_OK;
}
