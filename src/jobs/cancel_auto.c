/* cancel with no --method: the default canceller, on segments of a file or as a stream. */
#include "adaptive/canceller/canceller.h"
#include "adaptive/canceller/frames.h"
#include "adaptive/canceller/offline.h"
#include "base/common.h"
#include "jobs/cancel.h"
#include "jobs/cancel_findings.h"
#include "jobs/run_segments.h"

/* In blocks of the canceller. Only the references use the whole margin, to allow a large delay. */
enum { SEGMENT = 2000, MARGIN = 1000, RUN_UP = 64, FADE = 64 };

typedef struct {
    const un_feed *feed;
    un_cancel_findings *findings;
} file_run;

static un_status clean_segment(void *context, const un_segment *segment, uint32_t target,
                               uint32_t worker, un_error *err) {
    (void)worker;
    const un_feed *feed = ((const file_run *)context)->feed;
    size_t run_up = RUN_UP * un_canceller_hop(feed->rate);
    size_t from = segment->from - un_min(segment->from, run_up);
    un_offline_input input = {.primary = segment->block.targets[target] + from,
                              .frames = un_min(segment->block.frames, segment->to + run_up) - from,
                              .references = segment->block.references,
                              .reference_count = feed->references,
                              .reference_frames = segment->reference_frames,
                              .primary_start = from,
                              .rate = feed->rate};
    return un_cancel_offline(&input, segment->block.cleaned[target] + from,
                             (un_offline_findings *)segment->findings + target,
                             &feed->task->machine, err);
}

static void gather(void *context, const un_segment *segment) {
    const file_run *run = context;
    for (uint32_t t = 0; t < run->feed->targets; t++) {
        const un_offline_findings *found = (const un_offline_findings *)segment->findings + t;
        un_cancel_note(run->findings, &found->filters, found->delays,
                       (double)(segment->to - segment->from));
    }
}

static un_status cancel_file(un_outlet *outlet, un_cancel_findings *findings, un_error *err) {
    size_t hop = un_canceller_hop(outlet->feed->rate);
    file_run run = {outlet->feed, findings};
    un_segment_method method = {.length = SEGMENT * hop,
                                .margin = MARGIN * hop,
                                .fade = FADE * hop,
                                .process = clean_segment,
                                .gather = gather,
                                .context = &run,
                                .parts = outlet->feed->targets,
                                .findings_size = sizeof(un_offline_findings)};
    return un_run_segments(outlet, &method, err);
}

static un_status clean_block(void *context, const un_block *block, uint32_t target, un_error *err) {
    (void)err;
    un_canceller_process_f64(((un_canceller **)context)[target], block->targets[target],
                             block->references, block->cleaned[target], block->frames);
    return UN_OK;
}

static un_status run_cancellers(un_outlet *outlet, un_canceller **cancellers,
                                un_cancel_findings *findings, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_canceller_options options;
    un_canceller_defaults(&options, sizeof options);
    options.references = feed->references;
    options.rate = feed->rate;
    options.isa = feed->task->machine.isa;
    for (uint32_t t = 0; t < feed->targets; t++)
        UN_TRY((un_feed_is_piped(feed) ? un_canceller_create : un_canceller_create_unmapped)(
            &cancellers[t], &options, err));
    size_t latency = un_canceller_latency(cancellers[0]);
    un_stream_method method = {
        .process = clean_block, .context = cancellers, .parts = feed->targets, .latency = latency};
    UN_TRY(un_run_stream(outlet, &method, err));

    for (uint32_t t = 0; t < feed->targets; t++) {
        un_delay delays[UN_CANCELLER_MAX_REFERENCES];
        for (uint32_t r = 0; r < feed->references; r++)
            delays[r].found = un_canceller_delay(cancellers[t], r, &delays[r].lag);
        un_canceller_findings found = un_canceller_found(cancellers[t]);
        un_cancel_note(findings, &found, delays, 1);
    }
    un_fact(&feed->task->verdict, "latency_samples", cJSON_CreateNumber((double)latency));
    return UN_OK;
}

static un_status cancel_stream(un_outlet *outlet, un_cancel_findings *findings, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_canceller **cancellers = un_pool_take(&feed->task->pool, feed->targets, sizeof *cancellers);
    if (!cancellers) return UN_OUT_OF_MEMORY(err);
    un_status status = run_cancellers(outlet, cancellers, findings, err);
    for (uint32_t t = 0; t < feed->targets; t++) un_canceller_destroy(cancellers[t]);
    return status;
}

un_status un_cancel_auto(un_outlet *outlet, bool stream, un_error *err) {
    const un_feed *feed = outlet->feed;
    UN_TRY(un_feed_require_rate(feed, err));
    if (feed->references > UN_CANCELLER_MAX_REFERENCES)
        return UN_FAIL(err, UN_EINVAL, "there are %u references; the default canceller takes %d",
                       feed->references, UN_CANCELLER_MAX_REFERENCES);
    un_cancel_findings findings = {.references = feed->references};
    UN_TRY((stream ? cancel_stream : cancel_file)(outlet, &findings, err));
    UN_TRY(un_outlet_finish(outlet, err));
    un_cancel_tell(&findings, outlet, stream);
    return UN_OK;
}
