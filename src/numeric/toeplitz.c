#include "numeric/toeplitz.h"

#include <string.h>

#include "kernels/vector.h"

/* The prediction error filter is kept both ways round, so that every step is a plain vector sum:
 * `forward` grows from the start of its array, and `backward` from the end of its own. */
size_t un_toeplitz_solve(const double *column, const double *b, size_t n, double *x, double *work,
                         un_isa isa) {
    const un_vector_kernels_f64 *vector = un_vector_f64(isa);
    double *forward = work, *backward_end = work + 2 * n, *spare = work + 2 * n;
    memset(work, 0, 2 * n * sizeof *work);
    memset(x, 0, n * sizeof *x);
    double error = n ? column[0] : 0;
    for (size_t order = 0; order < n; order++) {
        double *backward = backward_end - order - 1;
        if (order == 0) {
            forward[0] = backward[0] = 1;
        } else {
            double reflection = -vector->dot(backward + 1, column + 1, order) / error;
            memcpy(spare, forward, order * sizeof *spare);
            vector->add_scaled(forward + 1, reflection, backward + 1, order);
            vector->add_scaled(backward, reflection, spare, order);
            error *= 1 - reflection * reflection;
        }
        if (!(error > 0)) return order;
        vector->add_scaled(x, vector->dot(backward, b, order + 1) / error, backward, order + 1);
    }
    return n;
}
