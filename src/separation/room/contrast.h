/* A blind measure of how mixed some signals still are, to choose between separations of one input:
 * their mutual information, if each is Gaussian with a variance that moves in time and frequency.
 */
#ifndef UN_SEPARATION_ROOM_CONTRAST_H
#define UN_SEPARATION_ROOM_CONTRAST_H

#include "separation/room/iva.h"

typedef struct {
    size_t size;
    float
        *relevance; /* For each bin: near 0 where the first signals that were measured are empty. */
    bool is_calibrated;
} un_contrast;

/* Test pool->failed afterwards. */
un_contrast un_contrast_take(un_pool *pool, size_t size);
/* In nats for each point of the spectrogram, less a constant. Filtering a signal does not change
 * it. */
un_status un_measure_contrast(un_contrast *contrast, const un_signals *signals,
                              const un_machine *machine, double *nats, un_error *err);

#endif
