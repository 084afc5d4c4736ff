#include "jobs/suppressors.h"

#include <math.h>

un_status un_take_suppressors(un_suppressor ***all, const un_feed *feed, double depth,
                              un_error *err) {
    un_pool *pool = &feed->task->pool;
    un_suppressor_options options;
    un_suppressor_defaults(&options, sizeof options);
    options.rate = feed->rate, options.isa = feed->task->machine.isa;
    if (!isnan(depth)) options.depth = depth;
    size_t bytes = un_suppressor_bytes(&options);
    *all = un_pool_take(pool, feed->targets, sizeof **all);
    if (!*all) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < feed->targets; t++) {
        void *memory = un_pool_take(pool, bytes, 1);
        if (!memory) return UN_OUT_OF_MEMORY(err);
        UN_TRY(un_suppressor_init(*all + t, memory, bytes, &options, err));
    }
    return UN_OK;
}
