/* cancel --method wiener: the pass that finds the weights. */
#include "adaptive/wiener.h"
#include "base/common.h"
#include "jobs/cancel_classic.h"

enum { MOST_BYTES = 256 << 20 }; /* Targets beyond what fits in this wait for another pass. */

typedef struct {
    un_classic_run *run;
    un_wiener **wieners;
    uint32_t first, count; /* The targets of this pass. */
} pass;

static un_status add_target(void *context, const un_block *block, uint32_t index, un_error *err) {
    (void)err;
    const pass *p = context;
    un_wiener_add_f64(p->wieners[index], block->targets[p->first + index], block->references,
                      block->frames);
    return UN_OK;
}

/* It fails only if the task is stopped, which the scan's next read notices. */
static void add_block(void *context, const un_block *block, bool *enough) {
    (void)enough;
    pass *p = context;
    un_stream_method method = {.process = add_target, .context = p, .parts = p->count};
    un_process_block(p->run->feed, &method, block, NULL);
}

static un_status solve(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker;
    const pass *p = context;
    size_t target = p->first + index;
    return un_wiener_solve_unless(p->run->feed->task->machine.stop, p->wieners[index],
                                  p->run->weights[target], &p->run->fits[target], err);
}

un_status un_classic_fit(un_classic_run *run, un_error *err) {
    un_feed *feed = run->feed;
    un_pool *pool = &feed->task->pool;
    const un_filter_options *o = &run->options;
    if ((size_t)o->taps * o->references > UN_WIENER_MOST_TAPS)
        return UN_FAIL(err, UN_EINVAL, "wiener takes up to %d taps in all; use fewer, or nlms",
                       UN_WIENER_MOST_TAPS);
    un_wiener_options options = {sizeof options, o->isa, o->taps, o->references, o->bias};
    size_t bytes = un_wiener_bytes(&options);
    uint32_t at_once = un_min(feed->targets, un_max(MOST_BYTES / bytes, 1));
    pass p = {.run = run, .wieners = un_pool_take(pool, at_once, sizeof *p.wieners)};
    run->weights = un_pool_rows(pool, feed->targets, un_classic_weight_count(run));
    run->fits = un_pool_take(pool, feed->targets, sizeof *run->fits);
    for (uint32_t i = 0; i < at_once; i++) {
        void *memory = un_pool_take(pool, bytes, 1);
        if (pool->failed) return UN_OUT_OF_MEMORY(err);
        UN_TRY(un_wiener_init(&p.wieners[i], memory, bytes, &options, err));
    }
    for (; p.first < feed->targets; p.first += at_once) {
        p.count = un_min(at_once, feed->targets - p.first);
        UN_TRY(un_classic_scan(feed, add_block, &p, err));
        UN_TRY(un_parallel(&feed->task->machine, p.count, solve, &p, err));
    }
    return UN_OK;
}
