#include "numeric/window.h"

#include <float.h>
#include <math.h>

#include "base/common.h"

double un_hann(size_t n, size_t length) {
    return 0.5 - 0.5 * cos(2 * UN_PI * (double)n / (double)length);
}

double un_bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int k = 1; term > DBL_EPSILON * sum; k++) sum += term *= un_square(x / (2 * k));
    return sum;
}

double un_kaiser(size_t n, size_t length, double beta) {
    double place = 2 * (double)n / (double)length - 1;
    return un_bessel_i0(beta * sqrt(1 - place * place)) / un_bessel_i0(beta);
}
