/* Memory for a search for neighbours. */
#ifndef UN_PROJECTIVE_SCAN_H
#define UN_PROJECTIVE_SCAN_H

#include "base/common.h"
#include "base/memory.h"
#include "kernels/neighbours.h"

/* Room for `most` candidates. Check pool->failed afterwards. */
static inline un_scan un_scan_with_room(un_pool *pool, size_t most) {
    size_t room = un_round_up(most, UN_SCAN_UNIT);
    return (un_scan){.distance = un_pool_take(pool, room, sizeof(float)),
                     .least = un_pool_take(pool, room / UN_BUCKET, sizeof(float)),
                     .found = un_pool_take(pool, room, sizeof(uint32_t)),
                     .near = un_pool_take(pool, room, sizeof(float)),
                     .buckets = un_pool_take(pool, room / UN_BUCKET, sizeof(uint32_t))};
}

#endif
