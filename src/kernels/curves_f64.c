#include "kernels/curves.h"
#include "kernels/vmath.h"

static void sinusoid(double frequency, const double *weight, size_t count, double *cosine,
                     double *sine) {
    for (size_t n = 0; n < count; n += LANES) {
        cvec turned = vturn((vlanes() + ((double)n - (double)count / 2)) * frequency);
        vstore(cosine + n, turned.re * vload(weight + n));
        vstore(sine + n, turned.im * vload(weight + n));
    }
}

static void exponentials(double *row, const double *offsets, double offset, size_t count) {
    for (size_t i = 0; i < count; i += LANES)
        vstore(row + i, vexp(vload(row + i) + vload(offsets + i) + offset));
}

const un_curve_kernels UN_TABLE(un_curves) = {.sinusoid = sinusoid, .exponentials = exponentials};
