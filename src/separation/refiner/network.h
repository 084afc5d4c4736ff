/* The refiner's network, and its fit to examples. The output is U (tanh(A x); x), where the last
 * element of x is 1: a hidden layer beside a direct linear path. */
#ifndef UN_SEPARATION_REFINER_NETWORK_H
#define UN_SEPARATION_REFINER_NETWORK_H

#include "base/memory.h"
#include "kernels/mixing.h"

typedef struct {
    size_t inputs; /* With the constant. */
    size_t neurons, outputs;
    double *hidden; /* A: neurons by inputs. */
    double *output; /* U: outputs by (neurons + inputs). */
} un_network;

static inline size_t un_network_features(const un_network *net) {
    return net->neurons + net->inputs;
}

/* Test pool->failed afterwards. `neurons` may be lowered later. */
un_network un_network_take(un_pool *pool, size_t inputs, size_t neurons, size_t outputs);

/* Rows `stride` apart, which go on to a whole grain with a weight of zero. */
typedef struct {
    size_t count, stride;
    double *inputs, *targets;
    double *weights; /* Each error is multiplied by its weight before it is squared. */
} un_examples;

un_examples un_examples_take(un_pool *pool, const un_network *net, size_t count);
/* Copies example `from` of `all` to place `to`. */
void un_examples_copy(const un_examples *part, size_t to, const un_examples *all, size_t from,
                      const un_network *net, double weight);

/* Memory to evaluate networks in, for one thread. Rows hold a tile and lie a pitch apart. */
typedef struct {
    un_isa isa;
    double *activity; /* tanh(A x) */
    double *rows;     /* The weighted features, then targets or errors, then `extra_rows`. */
    double *back;
    double *gram, *factor;
} un_workspace;

un_workspace un_workspace_take(un_pool *pool, const un_network *largest, size_t extra_rows,
                               un_isa isa);

/* Fills the activity, and the rows of features and errors (target less output), for the tile from
 * `first`. Returns its length, padded to a whole grain. */
size_t un_network_errors(const un_network *net, const un_examples *examples, size_t first,
                         const un_workspace *work);
/* Factors work->factor from the leading rows of work->gram, which has `size` rows of sums over
 * `count` examples. */
bool un_factor_features(const un_network *net, const un_workspace *work, size_t size, size_t count);

/* These return the mean square of the weighted errors, summed over the outputs. */

/* Sets U by least squares. The result includes the ridge's penalty, and is infinite on failure. */
double un_network_solve(un_network *net, const un_examples *examples, const un_workspace *work);
/* `by_output`, if not NULL, gets each output's share. */
double un_network_error(const un_network *net, const un_examples *examples,
                        const un_workspace *work, double *by_output);
/* Back-propagation: `gradient` gets the derivative by each weight. */
double un_network_gradient(const un_network *net, const un_examples *examples,
                           const un_workspace *work, const un_network *gradient);

#endif
