#include "kernels/neuron.h"
#include "kernels/vmath.h"

enum { CHAINS = 4 }; /* The exponential is one long chain of multiply-adds. */

static void activate(double *x, size_t length) {
    for (size_t t = 0; t < length; t += CHAINS * LANES) {
        UNROLL for (int c = 0; c < CHAINS; c++) {
            double *at = x + t + c * LANES;
            vstore(at, 1 - 2 / (vexp(2 * vload(at)) + 1));
        }
    }
}

static void times_slope(double *out, const double *x, const double *h, size_t length) {
    for (size_t t = 0; t < length; t += LANES)
        vstore(out + t, vload(x + t) * vmsub(vload(h + t), vload(h + t), vsplat(1)));
}

const un_neuron_kernels UN_TABLE(un_neuron) = {.activate = activate, .times_slope = times_slope};
