#include "numeric/toeplitz.h"

#include <string.h>

#include "kernels/vector.h"

/* The prediction error filter is kept both ways round, so that every step is a plain vector sum:
 * `forward` grows from the start of its array, and `backward` from the end of its own. */
typedef struct {
    const un_vector_kernels_f64 *vector;
    const double *column;
    double *forward, *backward, *spare;
    size_t length;
    double error;
} predictor;

static predictor start(const double *column, size_t n, double *work, un_isa isa) {
    memset(work, 0, 2 * n * sizeof *work);
    return (predictor){un_vector_f64(isa), column, work, work + 2 * n, work + 2 * n, 0, 0};
}

/* False once the leading block is no longer positive definite. */
static bool lengthen(predictor *p) {
    size_t order = p->length++;
    p->backward--;
    if (order == 0) {
        p->forward[0] = p->backward[0] = 1, p->error = p->column[0];
    } else {
        double reflection = -p->vector->dot(p->backward + 1, p->column + 1, order) / p->error;
        memcpy(p->spare, p->forward, order * sizeof *p->spare);
        p->vector->add_scaled(p->forward + 1, reflection, p->backward + 1, order);
        p->vector->add_scaled(p->backward, reflection, p->spare, order);
        p->error *= 1 - reflection * reflection;
    }
    return p->error > 0;
}

size_t un_toeplitz_solve(const double *column, const double *b, size_t n, double *x, double *work,
                         un_isa isa) {
    predictor p = start(column, n, work, isa);
    memset(x, 0, n * sizeof *x);
    for (size_t order = 0; order < n; order++) {
        if (!lengthen(&p)) return order;
        double gain = p.vector->dot(p.backward, b, p.length) / p.error;
        p.vector->add_scaled(x, gain, p.backward, p.length);
    }
    return n;
}

void un_toeplitz_explain(const double *column, const double *b, size_t count, size_t n,
                         double *explained, double *work, un_isa isa) {
    predictor p = start(column, n, work, isa);
    bool definite = true;
    for (size_t order = 0; order < n; order++) {
        definite = definite && lengthen(&p);
        for (size_t at = 0; at < count * n; at += n) {
            double fresh = definite ? p.vector->dot(p.backward, b + at, p.length) : 0;
            explained[at + order] =
                (order ? explained[at + order - 1] : 0) + (definite ? fresh * fresh / p.error : 0);
        }
    }
}
