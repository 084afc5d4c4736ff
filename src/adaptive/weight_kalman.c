#include "adaptive/weight_kalman.h"

#include <math.h>
#include <string.h>

#include "kernels/covariance.h"
#include "kernels/vector.h"

static size_t covariance_size(size_t count) { return count * (count + UN_MAX_LANES) / 2; }

un_weight_kalman un_weight_kalman_take(un_arena *arena, size_t count, un_isa isa) {
    un_weight_kalman kalman = {.isa = isa, .count = count};
    kalman.prior = un_arena_take(arena, count, sizeof(double));
    kalman.correction = un_arena_take(arena, count, sizeof(double));
    kalman.gain = un_arena_take(arena, count, sizeof(double));
    kalman.covariance = un_arena_take(arena, covariance_size(count), sizeof(double));
    return kalman;
}

void un_weight_kalman_restart(un_weight_kalman *kalman) {
    memset(kalman->correction, 0, kalman->count * sizeof(double));
    memset(kalman->covariance, 0, covariance_size(kalman->count) * sizeof(double));
    kalman->diffusion = 1;
}

/* g = C u, t = u . g + noise, w += miss g / t, C += diffusion prior - g g' / t. The last step waits
 * for the next sample's pass over C. */
void un_weight_kalman_learn(un_weight_kalman *k, double *weights, const double *inputs, double miss,
                            double noise) {
    const un_vector_kernels_f64 *vector = un_vector_f64(k->isa);
    un_covariance_f64(k->isa)->update(k->covariance, k->prior, k->diffusion, k->correction, inputs,
                                      k->gain, k->count);
    double total = vector->dot(inputs, k->gain, k->count) + noise;
    vector->add_scaled(weights, miss / total, k->gain, k->count);
    memset(k->correction, 0, k->count * sizeof(double));
    vector->add_scaled(k->correction, 1 / sqrt(total), k->gain, k->count);
    k->diffusion = 0;
}
