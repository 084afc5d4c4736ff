/* The refiner's neurons, on rows whose length is a multiple of the grain of mixing.h. */
#ifndef UN_KERNELS_NEURON_H
#define UN_KERNELS_NEURON_H

#include "kernels/mixing.h"

typedef struct {
    /* x = tanh x, within 1e-15. */
    void (*activate)(double *x, size_t length);
    /* out = x (1 - h^2): x times the slope of tanh, where it has the value h. out may be x. */
    void (*times_slope)(double *out, const double *x, const double *h, size_t length);
} un_neuron_kernels;

UN_KERNELS(un_neuron_kernels, un_neuron_f64)

#endif
