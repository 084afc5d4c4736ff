#include "jobs/cancel_stages.h"

#include <math.h>

#include "jobs/outlet_stage.h"
#include "jobs/suppressors.h"
#include "numeric/lowpass.h"

static un_status suppress_target(void *context, const un_block *block, uint32_t t, un_error *err) {
    (void)err;
    un_suppressor_process_f64(((un_suppressor **)context)[t], block->targets[t], block->cleaned[t],
                              block->frames);
    return UN_OK;
}

static un_status add_suppressor(un_cancel_stages *stages, un_outlet *outlet, un_error *err) {
    const un_feed *feed = outlet->feed;
    UN_TRY(un_take_suppressors(&stages->suppressors, feed, NAN, err));
    un_suppressor **all = stages->suppressors;
    un_stream_method method = {suppress_target, all, feed->targets, un_suppressor_latency(all[0])};
    return un_outlet_add_stage(outlet, &method, err);
}

static un_status lowpass_target(void *context, const un_block *block, uint32_t t, un_error *err) {
    (void)err;
    un_lowpass_process((un_lowpass *)context + t, block->targets[t], block->cleaned[t],
                       block->frames);
    return UN_OK;
}

static un_status add_lowpass(un_outlet *outlet, double hz, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_pool *pool = &feed->task->pool;
    double lowest = UN_LOWEST_CUTOFF * feed->rate, highest = feed->rate / 2 - lowest;
    if (hz < lowest || hz > highest)
        return UN_FAIL(err, UN_EINVAL, "lowpass is %g; at a rate of %g Hz, use %g to %g", hz,
                       feed->rate, lowest, highest);
    un_lowpass *all = un_pool_take(pool, feed->targets, sizeof *all);
    if (!all) return UN_OUT_OF_MEMORY(err);
    un_arena measured = {0};
    un_lowpass_init(all, &measured, hz / feed->rate, feed->task->machine.isa);
    for (uint32_t t = 0; t < feed->targets; t++) {
        un_arena arena = un_pool_arena(pool, &measured);
        if (pool->failed) return UN_OUT_OF_MEMORY(err);
        un_lowpass_init(&all[t], &arena, hz / feed->rate, feed->task->machine.isa);
    }
    un_stream_method method = {lowpass_target, all, feed->targets, un_lowpass_latency(all)};
    return un_outlet_add_stage(outlet, &method, err);
}

un_status un_cancel_add_stages(un_cancel_stages *stages, un_outlet *outlet, bool suppress,
                               double cutoff, un_error *err) {
    *stages = (un_cancel_stages){.cutoff = cutoff};
    if (suppress || !isnan(cutoff)) UN_TRY(un_feed_require_rate(outlet->feed, err));
    if (suppress) UN_TRY(add_suppressor(stages, outlet, err));
    return isnan(cutoff) ? UN_OK : add_lowpass(outlet, cutoff, err);
}

void un_cancel_say_stages(const un_cancel_stages *stages, const un_outlet *outlet) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    if (stages->suppressors) {
        bool acted = false;
        for (uint32_t t = 0; t < outlet->feed->targets; t++)
            acted |= un_suppressor_has_acted(stages->suppressors[t]);
        un_fact(verdict, "suppressed", cJSON_CreateBool(acted));
        un_say(verdict, acted ? "Steady noise that was left was lowered too."
                              : "No steady noise was left to suppress.");
    }
    if (isnan(stages->cutoff)) return;
    un_fact(verdict, "lowpass_hz", cJSON_CreateNumber(stages->cutoff));
    un_say(verdict, "All above %g Hz was filtered out, and counts as removed.", stages->cutoff);
}
