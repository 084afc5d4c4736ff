#include "numeric/quantile.h"

#include <math.h>

#include "base/common.h"

/* Moves the values below `bound` to the front, with no branch that depends on them. */
static size_t partition(double *values, size_t count, double bound) {
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        values[i] = values[below];
        values[below] = value;
        below += value < bound;
    }
    return below;
}

double un_take_quantile(double *values, size_t count, double share) {
    if (count == 0) return 0;
    size_t rank = un_min((size_t)(share * (double)count), count - 1);
    while (count > 1) {
        double pivot = values[count / 2];
        size_t below = partition(values, count, pivot);
        if (below == 0) { /* The pivot is the least, so its equals come off instead. */
            below = partition(values, count, nextafter(pivot, INFINITY));
            if (rank < below || below == 0) return pivot;
        }
        if (rank < below)
            count = below;
        else
            values += below, count -= below, rank -= below;
    }
    return values[0];
}
