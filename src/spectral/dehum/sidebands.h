/* Tells a stream's mains hum from a harmonic of a machine that turns too slowly to be followed. The
 * harmonics on both sides of such a line show in its envelope, and keep in step with its phase. */
#ifndef UN_SPECTRAL_DEHUM_SIDEBANDS_H
#define UN_SPECTRAL_DEHUM_SIDEBANDS_H

#include <stddef.h>

enum { UN_LOWEST_SLOW_ORDER = 4, UN_SLOW_ORDERS = 12 };

/* It starts at zero. */
typedef struct {
    double sums[UN_SLOW_ORDERS][2][2]; /* For each order and side: the real and imaginary part. */
    double energy, rows;
} un_sidebands;

/* Takes what a line's envelope leaves of a row, at which the line has made so many turns. */
void un_sidebands_hear(un_sidebands *sidebands, double re, double im, double turns);
/* Which harmonic of a machine the line seems to be, or 0. `power` is that of its envelope. */
size_t un_sidebands_order(const un_sidebands *sidebands, double power);

#endif
