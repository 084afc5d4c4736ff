/* Unmixing whitened components that are an instantaneous mixture of sources. */
#ifndef UN_SEPARATION_ICA_H
#define UN_SEPARATION_ICA_H

#include "separation/whiten.h"

typedef struct {
    double *matrix; /* count by count, with rows of length 1: sources = matrix components. */
    uint32_t iterations;
    bool converged;
    uint32_t gaussian; /* As in un_separation. */
} un_unmixing;

/* Hyvarinen's symmetric fixed point with g = tanh, from the identity. It has converged when
 * 1 - |cos| of each row's turn is below `tolerance`. */
un_status un_fastica(un_unmixing *result, const un_components *z, double tolerance,
                     uint32_t most_iterations, un_pool *pool, const un_effort *effort,
                     un_error *err);

/* Maximum likelihood, with each source under the model that tells it best from the others. */
un_status un_newton_ica(un_unmixing *result, const un_components *z, double rate,
                        uint32_t most_iterations, un_pool *pool, const un_effort *effort,
                        un_error *err);

/* Whether the components lag each other, as no instantaneous mixture's do. */
un_status un_find_lag(bool *lags, const un_components *z, double rate, un_pool *pool,
                      const un_machine *machine, un_error *err);

/* The power of two nearest to `seconds`, if the recording holds enough such frames. */
size_t un_frame_length(double seconds, double rate, size_t frames);
/* Speech is steady for about this long. */
#define UN_STEADY_SECONDS 0.064

#endif
