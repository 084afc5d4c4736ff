/* Mending the order of the sources where it is wrong for a whole run of bins. */
#ifndef UN_SEPARATION_ROOM_MEND_H
#define UN_SEPARATION_ROOM_MEND_H

#include "separation/room/iva.h"

/* Each array has an entry for each bin. */
typedef struct {
    const float *shares;    /* Each source's share of the power over time, centred, of length 1. */
    const double *likeness; /* A row for each place: how well each source suits it. */
    uint32_t *order;        /* The source in each place. */
} un_alignment;

un_status un_mend_order(const un_iva *iva, const un_alignment *alignment, un_error *err);

#endif
