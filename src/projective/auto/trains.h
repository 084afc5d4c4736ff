/* Tells a train of pulses, such as a tachometer's or a pacemaker's, from impulses at random. */
#ifndef UN_PROJECTIVE_TRAINS_H
#define UN_PROJECTIVE_TRAINS_H

#include <stdbool.h>
#include <stddef.h>

/* `heights` is 0 where there is no spike. Marks the spikes that recur at regular intervals with a
 * like sign and height. */
void un_mark_trains(const double *heights, size_t frames, bool *is_in_train);

#endif
