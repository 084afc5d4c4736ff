/* What jobs need of the Wiener filter, beyond its public interface. */
#ifndef UN_ADAPTIVE_WIENER_H
#define UN_ADAPTIVE_WIENER_H

#include <stdatomic.h>

#include "unnoise/wiener.h"

/* As un_wiener_solve, but it gives up once *stop is set. */
un_status un_wiener_solve_unless(const atomic_bool *stop, un_wiener *wiener, double *weights,
                                 un_wiener_fit *fit, un_error *err);

#endif
