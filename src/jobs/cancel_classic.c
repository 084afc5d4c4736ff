/* cancel --method: the textbook filters. */
#include "adaptive/nlms.h"
#include "jobs/cancel.h"
#include "jobs/run_stream.h"

static un_status process(void *context, const un_block *block, uint32_t target, un_error *err) {
    (void)err;
    un_nlms_process((un_nlms *)context + target, block->targets[target], block->references[0],
                    block->cleaned[target], block->frames);
    return UN_OK;
}

un_status un_cancel_classic(un_outlet *outlet, const un_cancel_settings *settings, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_pool *pool = &feed->task->pool;
    if (feed->references != 1) return UN_FAIL(err, UN_EINVAL, "nlms takes one reference");
    un_nlms *filters = un_pool_take(pool, feed->targets, sizeof *filters);
    for (uint32_t t = 0; filters && t < feed->targets; t++)
        un_nlms_init(&filters[t], pool, settings->taps, settings->step, feed->task->machine.isa);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    un_stream_method method = {.process = process, .context = filters, .parts = feed->targets};
    UN_TRY(un_run_stream(outlet, &method, err));
    UN_TRY(un_outlet_finish(outlet, err));
    un_cancel_say_removed(outlet);
    return UN_OK;
}
