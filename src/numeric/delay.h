/* The delay between two signals, from the peak of their whitened cross-correlation (GCC-PHAT). */
#ifndef UN_NUMERIC_DELAY_H
#define UN_NUMERIC_DELAY_H

#include "unnoise/base.h"

typedef struct {
    bool found;    /* Whether the peak stands clear of the rest. */
    ptrdiff_t lag; /* primary[n] follows reference[n - lag]. 0 if none was found. */
} un_delay;

/* Looks at lags of either sign up to `reach`. Offsets, scales and gaps do not matter. Time grows as
 * frames log(reach), and memory as reach. */
un_status un_find_delay(const double *primary, const double *reference, size_t frames, size_t reach,
                        un_isa isa, un_delay *delay, un_error *err);

/* For a primary that starts at frame `start` of a longer reference. It looks at every lag at which
 * the two overlap by a good part, and also finds a peak that is spread over about `smear` lags. A
 * clear peak within `smear` of zero wins over one that rests on a single event. */
un_status un_find_delay_around(const double *primary, size_t frames, const double *reference,
                               size_t reference_frames, size_t start, size_t smear, un_isa isa,
                               un_delay *delay, un_error *err);

#endif
