#include "spectral/dehum/sidebands.h"

#include <math.h>

#include "base/common.h"

/* The least power of each side: over the line's, and over all that lies beside the line. */
static const double LIKE_LINE = 0.1, CLEAR_SHARE = 0.06;

void un_sidebands_hear(un_sidebands *s, double re, double im, double turns) {
    for (size_t i = 0; i < UN_SLOW_ORDERS; i++) {
        double angle = 2 * UN_PI * turns / (double)(UN_LOWEST_SLOW_ORDER + i);
        double cosine = cos(angle), sines[2] = {sin(angle), -sin(angle)};
        for (size_t side = 0; side < 2; side++) {
            s->sums[i][side][0] += re * cosine - im * sines[side];
            s->sums[i][side][1] += im * cosine + re * sines[side];
        }
    }
    s->energy += re * re + im * im, s->rows++;
}

size_t un_sidebands_order(const un_sidebands *s, double power) {
    double least = s->rows * fmax(LIKE_LINE * power * s->rows, CLEAR_SHARE * s->energy);
    for (size_t i = 0; i < UN_SLOW_ORDERS; i++) {
        const double *below = s->sums[i][0], *above = s->sums[i][1];
        if (un_square(below[0]) + un_square(below[1]) > least &&
            un_square(above[0]) + un_square(above[1]) > least)
            return UN_LOWEST_SLOW_ORDER + i;
    }
    return 0;
}
