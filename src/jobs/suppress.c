/* unnoise suppress: lowers steady noise under speech. */
#include "unnoise/suppress.h"

#include <math.h>

#include "base/common.h"
#include "jobs/suppress_floor.h"
#include "jobs/suppressors.h"
#include "jobs/workshops.h"
#include "spectral/suppress/whole.h"

enum { SEGMENT_HOPS = 1875, MARGIN_HOPS = 125, FADE_HOPS = 16 }; /* 15 s, 1 s and 128 ms. */
static const double FAINT_DB = 0.05, FAINT_FALL_DB = 1;

typedef struct {
    un_sink *output, *noise;
    uint32_t stream;
    double depth;
} suppress_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(suppress_settings, "where the cleaned recording goes"),
    UN_DEPTH_OPTION(suppress_settings),
    {.name = "stream",
     .type = UN_OPT_FLAG,
     .offset = offsetof(suppress_settings, stream),
     .help = "run causally, as for live sound",
     .advice = "It lags by 32 ms, and noise passes until a fifth of a second of it was heard."},
    {.name = "noise-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(suppress_settings, noise),
     .value_name = "FILE",
     .help = "where what was removed goes"},
    {0},
};

typedef struct {
    un_floor_meter before, after;
} channel_meters;

static void measure(channel_meters *meters, const un_feed *feed, const double *samples,
                    const double *cleaned, size_t count) {
    size_t frame_size = un_suppress_frame_size(feed->rate);
    un_floor_meter_hear(&meters->before, samples, count, frame_size, feed->task->machine.isa);
    un_floor_meter_hear(&meters->after, cleaned, count, frame_size, feed->task->machine.isa);
}

typedef struct {
    const un_feed *feed;
    un_suppressor **suppressors;
    channel_meters *meters;
} live_run;

static un_status process_live(void *context, const un_block *block, uint32_t target,
                              un_error *err) {
    (void)err;
    const live_run *run = context;
    un_suppressor_process_f64(run->suppressors[target], block->targets[target],
                              block->cleaned[target], block->frames);
    measure(&run->meters[target], run->feed, block->targets[target], block->cleaned[target],
            block->frames);
    return UN_OK;
}

static un_status run_live(un_outlet *outlet, double depth, channel_meters *meters, un_error *err) {
    const un_feed *feed = outlet->feed;
    un_suppressor **suppressors;
    UN_TRY(un_take_suppressors(&suppressors, feed, depth, err));
    live_run run = {feed, suppressors, meters};
    un_stream_method method = {.process = process_live,
                               .context = &run,
                               .parts = feed->targets,
                               .latency = un_suppressor_latency(suppressors[0])};
    return un_run_stream(outlet, &method, err);
}

typedef struct {
    const un_feed *feed;
    double depth;
    size_t most, fade;
    un_workshops workshops;
    channel_meters *meters;
} whole_run;

static void *lay_out(un_arena *arena, const void *context) {
    const whole_run *run = context;
    un_whole_suppressor measuring, *made = un_arena_take(arena, 1, sizeof *made);
    un_whole_suppressor_init(made ? made : &measuring, arena, run->most, run->feed->rate,
                             run->depth, run->feed->task->machine.isa);
    return made;
}

static un_status process_segment(void *context, const un_segment *segment, uint32_t target,
                                 uint32_t worker, un_error *err) {
    whole_run *run = context;
    const un_block *block = &segment->block;
    un_whole_suppressor *suppressor = un_workshop(&run->workshops, worker);
    if (!suppressor) return UN_OUT_OF_MEMORY(err);
    un_whole_suppress(suppressor, block->targets[target], block->frames,
                      segment->from - un_min(segment->from, run->fade),
                      un_min(block->frames, segment->to + run->fade), block->cleaned[target]);
    measure((channel_meters *)segment->findings + target, run->feed,
            block->targets[target] + segment->from, block->cleaned[target] + segment->from,
            segment->to - segment->from);
    return UN_OK;
}

static void gather(void *context, const un_segment *segment) {
    const whole_run *run = context;
    const channel_meters *found = segment->findings;
    for (uint32_t t = 0; t < run->feed->targets; t++) {
        un_floor_meter_merge(&run->meters[t].before, &found[t].before);
        un_floor_meter_merge(&run->meters[t].after, &found[t].after);
    }
}

static un_status run_whole(un_outlet *outlet, double depth, channel_meters *meters, un_error *err) {
    const un_feed *feed = outlet->feed;
    size_t hop = un_suppress_frame_size(feed->rate) / UN_SUPPRESS_OVERLAP;
    whole_run run = {.feed = feed, .depth = depth, .fade = FADE_HOPS * hop, .meters = meters};
    un_segment_method method = {.length = SEGMENT_HOPS * hop,
                                .margin = MARGIN_HOPS * hop,
                                .fade = run.fade,
                                .process = process_segment,
                                .gather = gather,
                                .context = &run,
                                .parts = feed->targets,
                                .findings_size = sizeof *meters};
    run.most = un_longest_segment(feed, &method);
    run.workshops = (un_workshops){.lay_out = lay_out, .context = &run};
    un_status status = un_run_segments(outlet, &method, err);
    un_workshops_free(&run.workshops);
    return status;
}

typedef struct {
    double level_db; /* Against the whole channel. */
    double fall_db;
} noise_findings;

/* The mean over the channels that changed; NaN if there is none. */
static noise_findings judge_noise(const un_outlet *outlet, const channel_meters *meters) {
    double level = 0, fall = 0, count = 0;
    for (uint32_t t = 0; t < outlet->feed->targets; t++) {
        size_t pauses = un_floor_meter_pauses(&meters[t].before);
        double before = un_floor_meter_level_db(&meters[t].before, pauses);
        double after = un_floor_meter_level_db(&meters[t].after, pauses);
        if (!outlet->tally[t].changed || isnan(before - after)) continue;
        level += before - un_floor_meter_level_db(&meters[t].before, SIZE_MAX);
        fall += before - after, count++;
    }
    return count ? (noise_findings){level / count, fall / count} : (noise_findings){NAN, NAN};
}

static void give_verdict(const un_outlet *outlet, double depth, noise_findings noise) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    double removed = un_outlet_removed_db(outlet);
    bool changed = un_outlet_changed(outlet);
    un_fact(verdict, "depth_db", cJSON_CreateNumber(depth));
    un_fact(verdict, "found_noise", cJSON_CreateBool(changed));
    un_fact(verdict, "noise_level_db", cJSON_CreateNumber(noise.level_db));
    un_fact(verdict, "noise_fall_db", cJSON_CreateNumber(noise.fall_db));
    if (depth == 0)
        un_say(verdict, "Nothing was removed, since the depth is 0.");
    else if (!changed)
        un_say(verdict, "Nothing was removed: the output is the input, unchanged.\n"
                        "No steady noise was heard. Hiss or a fan must be alone for a fifth of a "
                        "second, in some part of the spectrum; notes and voices do not count. For "
                        "hum or a whistle, use dehum.");
    else if (noise.fall_db >= FAINT_FALL_DB)
        un_say(verdict,
               "Lowered steady noise by %.0f dB in the quietest moments, where it was %.0f dB "
               "below the recording's mean level.",
               noise.fall_db, fabs(noise.level_db));
    else if (removed < FAINT_DB)
        un_say(verdict,
               "Almost nothing was removed: even the quietest moments fell by less than %g dB.",
               FAINT_FALL_DB);
    else
        un_say(verdict,
               "Removed %.1f dB of the input's power, by lowering steady noise by up to "
               "%g dB.",
               removed, depth);
    un_outlet_remark(outlet);
}

static un_status run(un_task *task, void *values, un_error *err) {
    const suppress_settings *settings = values;
    un_feed feed;
    un_outlet outlet;
    UN_TRY(un_feed_open(&feed, task, err));
    UN_TRY(un_feed_require_rate(&feed, err));
    if (feed.rate < 1 || feed.rate > UN_SUPPRESS_HIGHEST_RATE)
        return UN_FAIL(err, UN_EDATA, "%s is at %g Hz; suppress works from 1 Hz to 1 MHz",
                       feed.primary->name, feed.rate);
    UN_TRY(un_outlet_open(&outlet, &feed, settings->output, settings->noise, err));
    channel_meters *meters = un_pool_take(&task->pool, feed.targets, sizeof *meters);
    if (!meters) return UN_OUT_OF_MEMORY(err);
    UN_TRY((settings->stream ? run_live : run_whole)(&outlet, settings->depth, meters, err));
    UN_TRY(un_outlet_finish(&outlet, err));
    give_verdict(&outlet, settings->depth, judge_noise(&outlet, meters));
    return UN_OK;
}

const un_job_definition un_suppress_job = {
    .job = {.name = "suppress",
            .inputs = "INPUT",
            .summary = "lower steady noise, such as hiss or a fan, under speech",
            .description = "Learns the noise's spectrum from the pauses, and turns each frequency "
                           "down while it holds little else. A recording without steady noise "
                           "comes back as it is. If there is hum as well, run dehum first.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0}},
    .settings_size = sizeof(suppress_settings),
    .run = run,
};
