/* Periodic windows, as spectral analysis uses them: sample n of `length`. */
#ifndef UN_NUMERIC_WINDOW_H
#define UN_NUMERIC_WINDOW_H

#include <stddef.h>

double un_hann(size_t n, size_t length);
double un_kaiser(size_t n, size_t length, double beta);

#define UN_HANN_POWER 0.375    /* Its mean square. */
double un_bessel_i0(double x); /* Of which Kaiser's window is made. */

#endif
