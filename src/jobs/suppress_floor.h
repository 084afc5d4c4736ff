/* The level of a channel in its quietest moments, where steady noise is alone. */
#ifndef UN_JOBS_SUPPRESS_FLOOR_H
#define UN_JOBS_SUPPRESS_FLOOR_H

#include "unnoise/base.h"

enum { UN_FLOOR_STEPS = 2400 };

/* Starts zeroed. Gaps and digital silence do not count. */
typedef struct {
    uint32_t frames_at[UN_FLOOR_STEPS]; /* For each level. */
    size_t frames, filled;
    double energy; /* Of the frame being filled. */
} un_floor_meter;

void un_floor_meter_hear(un_floor_meter *meter, const double *samples, size_t count,
                         size_t frame_size, un_isa isa);
/* Adds the whole frames of another. */
void un_floor_meter_merge(un_floor_meter *meter, const un_floor_meter *other);
/* How many frames are about as quiet as the quietest. */
size_t un_floor_meter_pauses(const un_floor_meter *meter);
/* The mean power of so many of the quietest frames, or NaN if there is none. */
double un_floor_meter_level_db(const un_floor_meter *meter, size_t frames);

#endif
