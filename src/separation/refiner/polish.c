/* Levenberg-Marquardt with variable projection: the output layer is a function of the hidden one,
 * so each hidden weight's effect counts only as far as the output layer cannot imitate it. */
#include <math.h>
#include <string.h>

#include "kernels/neuron.h"
#include "kernels/vector.h"
#include "numeric/cholesky.h"
#include "separation/refiner/search.h"

static const double FIRST_DAMPING = 1e-3, HOPELESS_DAMPING = 1e6, BOLDER = 0.25, WARIER = 8;

typedef struct {
    un_network *net, trial;
    const un_examples *examples;
    un_workspace work;
    size_t count; /* Of hidden weights. */
    double *curvature, *descent, *damped;
} polisher;

/* Sums the products of the features, the errors, and each neuron's derivative by each weight. */
static void sum_products(const polisher *p, size_t size) {
    const un_network *net = p->net;
    const un_workspace *work = &p->work;
    memset(work->gram, 0, size * size * sizeof(double));
    for (size_t first = 0; first < p->examples->count; first += UN_TILE) {
        size_t length = un_network_errors(net, p->examples, first, work);
        for (size_t w = 0; w < p->count; w++)
            un_neuron_f64(work->isa)->times_slope(
                work->rows + (size - p->count + w) * UN_PITCH,
                work->rows + (net->neurons + w % net->inputs) * UN_PITCH,
                work->activity + w / net->inputs * UN_PITCH, length);
        un_mixing_f64(work->isa)->gram(work->gram, work->rows, size, length);
    }
}

static bool linearise(const polisher *p) {
    const un_network *net = p->net;
    size_t features = un_network_features(net), first = features + net->outputs,
           size = first + p->count;
    sum_products(p, size);
    if (!un_factor_features(net, &p->work, size, p->examples->count)) return false;
    for (size_t a = 0; a < p->count; a++) {
        double *row = p->work.gram + (first + a) * size;
        const double *leads_to = net->output + a / net->inputs;
        un_cholesky_forward(p->work.factor, features, row);
        p->descent[a] = 0;
        for (size_t k = 0; k < net->outputs; k++)
            p->descent[a] += leads_to[k * features] * row[features + k];
        for (size_t b = 0; b <= a; b++) {
            double shared = 0;
            for (size_t k = 0; k < net->outputs * features; k += features)
                shared += leads_to[k] * net->output[k + b / net->inputs];
            double imitated =
                un_vector_f64(p->work.isa)->dot(row, p->work.gram + (first + b) * size, features);
            p->curvature[a * p->count + b] = shared * (row[first + b] - imitated);
        }
    }
    return true;
}

/* Returns the error of the trial network. */
static double try_step(polisher *p, double damping) {
    size_t n = p->count;
    double trace = 0, *step = p->trial.hidden;
    memcpy(p->damped, p->curvature, n * n * sizeof(double));
    for (size_t a = 0; a < n; a++) trace += p->curvature[a * n + a];
    for (size_t a = 0; a < n; a++) p->damped[a * n + a] += damping * trace / (double)n;
    if (!un_cholesky(p->damped, n)) return INFINITY;
    un_cholesky_solve(p->damped, n, memcpy(step, p->descent, n * sizeof(double)));
    for (size_t a = 0; a < n; a++) p->trial.hidden[a] = p->net->hidden[a] + step[a];
    return un_network_solve(&p->trial, p->examples, &p->work);
}

static un_status descend(polisher *p, unsigned steps, const un_effort *effort, un_error *err) {
    un_network *net = p->net;
    double error = un_network_solve(net, p->examples, &p->work), damping = FIRST_DAMPING;
    bool moved = true;
    for (unsigned step = 0; p->count && step < steps && damping < HOPELESS_DAMPING; step++) {
        UN_TRY(un_effort_report(effort, (double)step / steps, err));
        if (moved && !linearise(p)) break;
        double trial_error = try_step(p, damping);
        moved = trial_error < error;
        damping *= moved ? BOLDER : WARIER;
        if (!moved) continue;
        error = trial_error;
        memcpy(net->hidden, p->trial.hidden, p->count * sizeof(double));
        memcpy(net->output, p->trial.output,
               net->outputs * un_network_features(net) * sizeof(double));
    }
    return UN_OK;
}

un_status un_polish(un_network *net, const un_examples *examples, unsigned steps,
                    const un_effort *effort, un_error *err) {
    un_pool pool = {0};
    size_t count = net->neurons * net->inputs;
    polisher p = {.net = net,
                  .trial = un_network_take(&pool, net->inputs, net->neurons, net->outputs),
                  .examples = examples,
                  .work = un_workspace_take(&pool, net, count, effort->machine.isa),
                  .count = count,
                  .curvature = un_pool_take(&pool, count * count, sizeof(double)),
                  .descent = un_pool_take(&pool, count, sizeof(double)),
                  .damped = un_pool_take(&pool, count * count, sizeof(double))};
    un_status status = pool.failed ? UN_OUT_OF_MEMORY(err) : descend(&p, steps, effort, err);
    un_pool_free(&pool);
    return status;
}
