/* The principal components of each bin. A source in a room fills one of them, and the others hold
 * only noise and the echo that outlasts the frame. `levels` gives the deviation that each input had
 * before it was whitened. */
#ifndef UN_SEPARATION_ROOM_PRINCIPAL_H
#define UN_SEPARATION_ROOM_PRINCIPAL_H

#include "separation/room/iva.h"

/* Counts the sources by comparing frames of `size` with frames a quarter as long. */
un_status un_count_by_bins(size_t *count, const un_signals *input, const double *levels,
                           size_t size, const un_machine *machine, un_error *err);

/* Replaces the sources of a new `iva` by the strongest `count` components of each bin. */
un_status un_iva_reduce(un_iva *iva, size_t count, const double *levels, un_error *err);

#endif
