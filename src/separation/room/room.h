/* Unmixing whitened components whose sources came through delays or a room. */
#ifndef UN_SEPARATION_ROOM_ROOM_H
#define UN_SEPARATION_ROOM_ROOM_H

#include "separation/room/filters.h"
#include "separation/whiten.h"

typedef struct {
    un_filters unmixing; /* Filter (k, i) takes component i to source k. */
    un_filters mixing;   /* Filter (k, i) takes source k to component i. */
    float *power;        /* For each source: `stride` bins, which add up to its mean square. */
    uint32_t iterations;
    bool converged;
} un_room;

/* How many sources the components hold, if they were recorded in a room. */
un_status un_count_in_room(size_t *count, const un_components *z, const un_whitening *whitening,
                           double rate, const un_machine *machine, un_error *err);

/* Sources are judged as the `listener` channel, from 0, hears them. The result lives in `pool`. */
un_status un_learn_room(un_room *room, size_t sources, const un_components *z,
                        const un_whitening *whitening, size_t listener, double rate, un_pool *pool,
                        const un_effort *effort, un_error *err);

#endif
