/* What jobs need of the Wiener filter, beyond its public interface. */
#ifndef UN_ADAPTIVE_WIENER_H
#define UN_ADAPTIVE_WIENER_H

#include "base/threads.h"
#include "unnoise/wiener.h"

/* As un_wiener_solve, but it can be stopped. */
un_status un_wiener_solve_on(const un_machine *machine, un_wiener *wiener, double *weights,
                             un_wiener_fit *fit, un_error *err);

#endif
