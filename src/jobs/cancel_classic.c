/* cancel --method: the textbook filters. */
#include "jobs/cancel.h"
#include "jobs/run_stream.h"
#include "unnoise/filter.h"

static un_status process(void *context, const un_block *block, uint32_t target, un_error *err) {
    return un_filter_process_f64(((un_filter **)context)[target], block->targets[target],
                                 block->references, block->cleaned[target], block->frames, err);
}

un_status un_cancel_classic(un_outlet *outlet, const un_cancel_settings *settings, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_pool *pool = &feed->task->pool;
    un_filter_options options;
    un_filter_defaults(&options, sizeof options);
    options.bits = 64, options.isa = feed->task->machine.isa;
    options.taps = settings->taps, options.references = feed->references;
    options.step = settings->step;
    size_t bytes = un_filter_bytes(&options);
    un_filter **filters = un_pool_take(pool, feed->targets, sizeof *filters);
    if (!filters) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < feed->targets; t++)
        UN_TRY(un_filter_init(&filters[t], un_pool_take(pool, bytes, 1), bytes, &options, err));
    un_stream_method method = {.process = process, .context = filters, .parts = feed->targets};
    UN_TRY(un_run_stream(outlet, &method, err));
    UN_TRY(un_outlet_finish(outlet, err));
    un_cancel_say_removed(outlet);
    return UN_OK;
}
