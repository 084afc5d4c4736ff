#include "separation/refiner/network.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/neuron.h"
#include "kernels/vector.h"
#include "numeric/cholesky.h"
#include "unnoise/refine.h"

/* Inputs and targets are near unit size. The direct path's ridge only keeps the system solvable. */
static const double HIDDEN_RIDGE = 1e-8, DIRECT_RIDGE = 1e-13;

un_network un_network_take(un_pool *pool, size_t inputs, size_t neurons, size_t outputs) {
    return (un_network){inputs, neurons, outputs,
                        un_pool_take(pool, neurons * inputs, sizeof(double)),
                        un_pool_take(pool, outputs * (neurons + inputs), sizeof(double))};
}

un_examples un_examples_take(un_pool *pool, const un_network *net, size_t count) {
    size_t stride = un_round_up(count, UN_GRAIN) + UN_MAX_LANES;
    return (un_examples){count, stride, un_pool_take(pool, net->inputs * stride, sizeof(double)),
                         un_pool_take(pool, net->outputs * stride, sizeof(double)),
                         un_pool_take(pool, stride, sizeof(double))};
}

void un_examples_copy(const un_examples *part, size_t to, const un_examples *all, size_t from,
                      const un_network *net, double weight) {
    for (size_t i = 0; i < net->inputs; i++)
        part->inputs[i * part->stride + to] = all->inputs[i * all->stride + from];
    for (size_t k = 0; k < net->outputs; k++)
        part->targets[k * part->stride + to] = all->targets[k * all->stride + from];
    part->weights[to] = weight;
}

un_workspace un_workspace_take(un_pool *pool, const un_network *largest, size_t extra_rows,
                               un_isa isa) {
    size_t features = un_network_features(largest), rows = features + largest->outputs + extra_rows;
    size_t back_rows = un_max(largest->neurons, largest->outputs);
    return (un_workspace){isa,
                          un_pool_take(pool, largest->neurons * UN_PITCH, sizeof(double)),
                          un_pool_take(pool, rows * UN_PITCH, sizeof(double)),
                          un_pool_take(pool, back_rows * UN_PITCH, sizeof(double)),
                          un_pool_take(pool, rows * rows, sizeof(double)),
                          un_pool_take(pool, features * features, sizeof(double))};
}

/* Fills the activity, and the rows of features and targets. */
static size_t forward(const un_network *net, const un_examples *e, size_t first,
                      const un_workspace *work) {
    const un_vector_kernels_f64 *vector = un_vector_f64(work->isa);
    size_t length = un_round_up(un_min(UN_TILE, e->count - first), UN_GRAIN);
    const double *weights = e->weights + first;
    double *row = work->rows;
    un_mixing_f64(work->isa)->mix(work->activity, net->hidden, net->neurons, net->inputs,
                                  e->inputs + first, e->stride, length);
    for (size_t h = 0; h < net->neurons; h++, row += UN_PITCH) {
        un_neuron_f64(work->isa)->activate(work->activity + h * UN_PITCH, length);
        vector->multiply(row, work->activity + h * UN_PITCH, weights, length);
    }
    for (size_t i = 0; i < net->inputs; i++, row += UN_PITCH)
        vector->multiply(row, e->inputs + i * e->stride + first, weights, length);
    for (size_t k = 0; k < net->outputs; k++, row += UN_PITCH)
        vector->multiply(row, e->targets + k * e->stride + first, weights, length);
    return length;
}

size_t un_network_errors(const un_network *net, const un_examples *examples, size_t first,
                         const un_workspace *work) {
    size_t length = forward(net, examples, first, work), features = un_network_features(net);
    un_mixing_f64(work->isa)->mix(work->back, net->output, net->outputs, features, work->rows,
                                  UN_PITCH, length);
    for (size_t k = 0; k < net->outputs; k++)
        un_vector_f64(work->isa)->add_scaled(work->rows + (features + k) * UN_PITCH, -1,
                                             work->back + k * UN_PITCH, length);
    return length;
}

bool un_factor_features(const un_network *net, const un_workspace *work, size_t size,
                        size_t count) {
    size_t features = un_network_features(net);
    for (size_t i = 0; i < features; i++) {
        memcpy(work->factor + i * features, work->gram + i * size, (i + 1) * sizeof(double));
        work->factor[i * features + i] +=
            (double)count * (i < net->neurons ? HIDDEN_RIDGE : DIRECT_RIDGE);
    }
    return un_cholesky(work->factor, features);
}

double un_network_solve(un_network *net, const un_examples *examples, const un_workspace *work) {
    size_t features = un_network_features(net), size = features + net->outputs;
    memset(work->gram, 0, size * size * sizeof(double));
    for (size_t first = 0; first < examples->count; first += UN_TILE)
        un_mixing_f64(work->isa)->gram(work->gram, work->rows, size,
                                       forward(net, examples, first, work));
    if (!un_factor_features(net, work, size, examples->count)) return INFINITY;
    double unexplained = 0;
    for (size_t k = 0; k < net->outputs; k++) {
        const double *products = work->gram + (features + k) * size;
        double *weights = memcpy(net->output + k * features, products, features * sizeof(double));
        un_cholesky_solve(work->factor, features, weights);
        unexplained +=
            products[features + k] - un_vector_f64(work->isa)->dot(weights, products, features);
    }
    return fmax(unexplained, 0) / (double)examples->count;
}

static double sum_errors(const un_network *net, const un_workspace *work, size_t length,
                         double scale, double *by_output) {
    const double *errors = work->rows + un_network_features(net) * UN_PITCH;
    double sum = 0;
    for (size_t k = 0; k < net->outputs; k++, errors += UN_PITCH) {
        double squares = scale * un_vector_f64(work->isa)->dot(errors, errors, length);
        if (by_output) by_output[k] += squares;
        sum += squares;
    }
    return sum;
}

double un_network_error(const un_network *net, const un_examples *examples,
                        const un_workspace *work, double *by_output) {
    double sum = 0;
    if (by_output) memset(by_output, 0, net->outputs * sizeof *by_output);
    for (size_t first = 0; first < examples->count; first += UN_TILE)
        sum += sum_errors(net, work, un_network_errors(net, examples, first, work),
                          1 / (double)examples->count, by_output);
    return sum;
}

double un_network_gradient(const un_network *net, const un_examples *examples,
                           const un_workspace *work, const un_network *gradient) {
    const un_mixing_kernels_f64 *mixing = un_mixing_f64(work->isa);
    size_t features = un_network_features(net);
    const double *errors = work->rows + features * UN_PITCH;
    double backwards[UN_REFINER_MAX_NEURONS * UN_REFINER_MAX_CHANNELS], sum = 0;
    double scale = 1 / (double)examples->count;
    for (size_t h = 0; h < net->neurons; h++)
        for (size_t k = 0; k < net->outputs; k++)
            backwards[h * net->outputs + k] = net->output[k * features + h];
    memset(gradient->hidden, 0, net->neurons * net->inputs * sizeof(double));
    memset(gradient->output, 0, net->outputs * features * sizeof(double));

    for (size_t first = 0; first < examples->count; first += UN_TILE) {
        size_t length = un_network_errors(net, examples, first, work);
        sum += sum_errors(net, work, length, scale, NULL);
        mixing->cross(gradient->output, errors, net->outputs, work->rows, features, UN_PITCH,
                      length);
        mixing->mix(work->back, backwards, net->neurons, net->outputs, errors, UN_PITCH, length);
        for (size_t at = 0; at < net->neurons * UN_PITCH; at += UN_PITCH)
            un_neuron_f64(work->isa)->times_slope(work->back + at, work->back + at,
                                                  work->activity + at, length);
        mixing->cross(gradient->hidden, work->back, net->neurons,
                      work->rows + net->neurons * UN_PITCH, net->inputs, UN_PITCH, length);
    }
    for (size_t i = 0; i < net->neurons * net->inputs; i++) gradient->hidden[i] *= -2 * scale;
    for (size_t i = 0; i < net->outputs * features; i++) gradient->output[i] *= -2 * scale;
    return sum;
}
