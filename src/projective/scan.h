/* Memory for a search for neighbours. */
#ifndef UN_PROJECTIVE_SCAN_H
#define UN_PROJECTIVE_SCAN_H

#include "base/common.h"
#include "base/memory.h"
#include "kernels/neighbours.h"

/* Gives a scan of either precision room for `most` candidates. Check pool->failed afterwards. */
#define UN_SCAN_ALLOCATE(scan, pool, most)                                                         \
    do {                                                                                           \
        size_t room_ = un_round_up(most, UN_SCAN_UNIT);                                            \
        (scan)->distance = un_pool_take(pool, room_, sizeof *(scan)->distance);                    \
        (scan)->least = un_pool_take(pool, room_ / UN_BUCKET, sizeof *(scan)->least);              \
        (scan)->near = un_pool_take(pool, room_, sizeof *(scan)->near);                            \
        (scan)->found = un_pool_take(pool, room_, sizeof *(scan)->found);                          \
        (scan)->buckets = un_pool_take(pool, room_ / UN_BUCKET, sizeof *(scan)->buckets);          \
    } while (0)

#endif
