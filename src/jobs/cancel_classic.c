/* cancel --method: a textbook filter for each target, with no alignment. */
#include "jobs/cancel_classic.h"

#include <math.h>

#include "adaptive/filter.h"
#include "base/common.h"

typedef struct {
    un_classic_run run;
    un_classic_channel *channels;
} classic;

static un_status process(void *context, const un_block *block, uint32_t target, un_error *err) {
    classic *c = context;
    if (target == 0) un_opening_add(&c->run.opening, block, &(bool){false});
    return un_classic_channel_process(&c->channels[target], block, target, err);
}

static un_filter_options options_from(const un_cancel_settings *settings, const un_feed *feed) {
    un_filter_options options = settings->tuning;
    bool fixed = settings->method == UN_CANCEL_WIENER;
    options.size = sizeof options;
    options.isa = feed->task->machine.isa, options.seed = feed->task->common.seed;
    options.method = fixed ? UN_FILTER_LMS : settings->method - UN_CANCEL_ADALINE;
    options.taps = settings->taps, options.references = feed->references;
    options.bias |= settings->method == UN_CANCEL_ADALINE;
    options.exact_weights = settings->load_weights || settings->save_weights.wanted;
    if (fixed) options.step = 0;
    return options;
}

static un_status prepare(classic *c, const un_cancel_settings *settings, un_error *err) {
    un_classic_run *run = &c->run;
    un_feed *feed = run->feed;
    bool is_causal = settings->stream || un_feed_is_piped(feed);
    if (run->method == UN_CANCEL_WIENER && is_causal)
        return UN_FAIL(
            err, UN_EINVAL,
            "wiener reads its input twice, so it takes no pipe and no --stream; use rls");
    if (settings->load_weights && run->options.random_start)
        return UN_FAIL(err, UN_EINVAL, "give --load-weights or --random-start, not both");
    if (settings->load_weights) UN_TRY(un_classic_load(run, settings->load_weights, err));
    UN_TRY(un_opening_take(&run->opening, feed, 1, UN_OPENING_FRAMES, err));
    UN_TRY(un_classic_choose(run, is_causal, err));
    if (run->method == UN_CANCEL_WIENER) UN_TRY(un_classic_fit(run, err));

    c->channels = un_pool_take(&feed->task->pool, feed->targets, sizeof *c->channels);
    if (!c->channels) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < feed->targets; t++)
        UN_TRY(un_classic_channel_init(&c->channels[t], run, t, err));
    return UN_OK;
}

/* Any `taps` samples in a row lie within two neighbouring stretches of that length. */
typedef struct {
    const un_filter_options *options;
    size_t filled;
    double last, current, highest;
} energy_watch;

static void watch_energy(void *context, const un_block *block, bool *enough) {
    (void)enough;
    energy_watch *w = context;
    for (size_t n = 0; n < block->frames; n++) {
        for (uint32_t r = 0; r < w->options->references; r++)
            if (isfinite(block->references[r][n])) w->current += un_square(block->references[r][n]);
        w->highest = fmax(w->highest, w->last + w->current);
        if (++w->filled == w->options->taps) w->last = w->current, w->current = 0, w->filled = 0;
    }
}

/* The filter knows only the reference so far. A file can be read to its end. */
static un_status name_a_stable_step(const un_classic_run *run, un_error *err) {
    if (un_feed_is_piped(run->feed) || run->method > UN_CANCEL_LMS || !(run->options.step > 0))
        return UN_EDIVERGED;
    energy_watch watch = {.options = &run->options};
    UN_TRY(un_feed_rewind(run->feed, err));
    UN_TRY(un_classic_scan(run->feed, watch_energy, &watch, err));
    return un_filter_blame_step(&run->options, watch.highest + run->options.bias, err);
}

static un_status save_weights(classic *c, un_document *document, un_error *err) {
    un_classic_run *run = &c->run;
    run->weights =
        un_pool_rows(&run->feed->task->pool, run->feed->targets, un_classic_weight_count(run));
    if (!run->weights) return UN_OUT_OF_MEMORY(err);
    for (uint32_t t = 0; t < run->feed->targets; t++)
        un_filter_get_weights(c->channels[t].filter, run->weights[t]);
    return un_classic_save(run, document, err);
}

un_status un_cancel_classic(un_outlet *outlet, un_cancel_settings *settings, un_error *err) {
    un_feed *feed = outlet->feed;
    classic c = {
        .run = {.feed = feed, .method = settings->method, .options = options_from(settings, feed)}};
    UN_TRY(prepare(&c, settings, err));
    outlet->counts_offset = c.run.options.bias;
    un_stream_method method = {.process = process, .context = &c, .parts = feed->targets};
    un_status status = un_run_stream(outlet, &method, err);
    UN_TRY(status == UN_EDIVERGED ? name_a_stable_step(&c.run, err) : status);
    if (settings->save_weights.wanted) UN_TRY(save_weights(&c, &settings->save_weights, err));
    UN_TRY(un_outlet_finish(outlet, err));
    return un_classic_verdict(&c.run, outlet, c.channels->filter, err);
}
