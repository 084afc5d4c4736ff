/* The two searches for a network's hidden layer. */
#ifndef UN_SEPARATION_REFINER_SEARCH_H
#define UN_SEPARATION_REFINER_SEARCH_H

#include "separation/effort.h"
#include "separation/refiner/network.h"
#include "unnoise/refine.h"

typedef struct {
    uint32_t generations;
    double *best, *mean; /* The caller's: options->generations + 1 each. */
    uint64_t active;     /* Bit h is set if the winner uses place h of the hidden layer. */
} un_history;

/* The hierarchical genetic algorithm. `net` comes with room for options->neurons, and leaves as the
 * winner's active neurons. */
un_status un_evolve(un_network *net, un_history *history, const un_examples *examples,
                    const un_refiner_options *options, const un_effort *effort, un_error *err);

/* Levenberg-Marquardt steps on the hidden layer, with the output layer solved at each. */
un_status un_polish(un_network *net, const un_examples *examples, unsigned steps,
                    const un_effort *effort, un_error *err);

#endif
