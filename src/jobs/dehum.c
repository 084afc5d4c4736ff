/* unnoise dehum: subtracts mains hum and whistles. */
#include "jobs/dehum.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/workshops.h"
#include "spectral/dehum/live.h"
#include "spectral/dehum/whole.h"

static const double SEGMENT_SECONDS = 30, MARGIN_SECONDS = 2.5, FADE_SECONDS = 2;
static const double TRACK_SECONDS = 1.5;

typedef struct {
    un_sink *output, *noise;
    double frequency;
    uint32_t lines, stream;
} dehum_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(dehum_settings, "where the cleaned recording goes"),
    UN_HUM_OPTIONS(dehum_settings),
    {.name = "stream",
     .type = UN_OPT_FLAG,
     .offset = offsetof(dehum_settings, stream),
     .help = "run causally and without delay, as for live sound",
     .advice = "Hum passes for the first two or three seconds, and a whistle for five."},
    {.name = "noise-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(dehum_settings, noise),
     .value_name = "FILE",
     .help = "where the lines that were removed go"},
    {0},
};

static size_t frames_in(const un_hum_plan *plan, double seconds) {
    return (size_t)ceil(seconds * plan->rate);
}

/* The first family that is removed sets which one the track follows. */
static void add_to_track(un_dehum_run *run, int64_t frame, double frequency) {
    if (!(frequency > 0)) return;
    if (!run->tracked) run->tracked = frequency;
    if (fabs(frequency / run->tracked - 1) < 0.1) un_timeline_add(&run->track, frame, frequency, 1);
}

static un_status pass_through(void *context, const un_block *block, uint32_t target,
                              un_error *err) {
    (void)context, (void)err;
    memcpy(block->cleaned[target], block->targets[target], block->frames * sizeof(double));
    return UN_OK;
}

typedef struct {
    un_dehum_run *run;
    un_dehummer **dehummers;
    int64_t position; /* Of the first target, which gives the track. */
} live_run;

static un_status process_live(void *context, const un_block *block, uint32_t target,
                              un_error *err) {
    (void)err;
    live_run *live = context;
    un_dehummer *dehummer = live->dehummers[target];
    size_t step = frames_in(&live->run->plan, TRACK_SECONDS);
    for (size_t done = 0, piece; done < block->frames; done += piece) {
        piece = block->frames - done;
        if (target == 0) piece = un_min(piece, step - (size_t)live->position % step);
        un_dehummer_process_f64(dehummer, block->targets[target] + done,
                                block->cleaned[target] + done, piece);
        if (target == 0 && (size_t)(live->position += (int64_t)piece) % step == 0)
            add_to_track(live->run, live->position - 1, un_dehummer_frequency(dehummer, 0));
    }
    return UN_OK;
}

static un_status run_live(un_dehum_run *run, const dehum_settings *settings, un_error *err) {
    const un_feed *feed = run->outlet.feed;
    un_pool *pool = &feed->task->pool;
    un_dehummer_options wanted = {sizeof wanted,   run->plan.isa,
                                  feed->rate,      settings->frequency,
                                  settings->lines, feed->primary->layout.is_audio};
    size_t bytes = un_dehummer_bytes(&wanted);
    live_run live = {run, un_pool_take(pool, feed->targets, sizeof *live.dehummers), 0};
    for (uint32_t t = 0; t < feed->targets; t++) {
        void *memory = un_pool_take(pool, bytes, 1);
        if (pool->failed) return UN_OUT_OF_MEMORY(err);
        UN_TRY(un_dehummer_init(&live.dehummers[t], memory, bytes, &wanted, err));
    }
    un_stream_method method = {.process = process_live, .context = &live, .parts = feed->targets};
    UN_TRY(un_run_stream(&run->outlet, &method, err));
    for (uint32_t t = 0; t < feed->targets; t++)
        un_hum_findings_merge(&run->findings, un_dehummer_findings(live.dehummers[t]));
    return UN_OK;
}

typedef struct {
    un_dehum_run *run;
    size_t most;
    un_workshops workshops;
} whole_run;

static void *lay_out(un_arena *arena, const void *context) {
    const whole_run *whole = context;
    un_whole_dehummer measuring, *made = un_arena_take(arena, 1, sizeof *made);
    un_whole_dehummer_init(made ? made : &measuring, arena, &whole->run->plan,
                           whole->run->outlet.feed->targets, whole->most);
    return made;
}

static un_status process_segment(void *context, const un_segment *segment, uint32_t part,
                                 uint32_t worker, un_error *err) {
    (void)part;
    whole_run *whole = context;
    const un_feed *feed = whole->run->outlet.feed;
    const un_block *block = &segment->block;
    if (block->frames < frames_in(&whole->run->plan, UN_HUM_LEAST_SECONDS)) {
        for (uint32_t t = 0; t < feed->targets; t++) pass_through(NULL, block, t, err);
        return UN_OK;
    }
    un_whole_dehummer *dehummer = un_workshop(&whole->workshops, worker);
    if (!dehummer) return UN_OUT_OF_MEMORY(err);
    return un_whole_dehum(dehummer, block->targets, block->frames, block->cleaned,
                          segment->findings, &feed->task->machine, err);
}

static void gather(void *context, const un_segment *segment) {
    un_dehum_run *run = ((whole_run *)context)->run;
    const un_stretch_findings *found = segment->findings;
    un_hum_findings_merge(&run->findings, &found->lines);
    for (size_t i = 0; i < UN_HUM_TRACK_POINTS; i++) {
        size_t middle = (2 * i + 1) * segment->block.frames / UN_HUM_TRACK_POINTS / 2;
        add_to_track(run, segment->start + (int64_t)middle, found->track[i] / run->plan.speed_up);
    }
}

static un_status run_whole(un_dehum_run *run, un_error *err) {
    const un_feed *feed = run->outlet.feed;
    whole_run whole = {.run = run};
    un_segment_method method = {.length = frames_in(&run->plan, SEGMENT_SECONDS),
                                .margin = frames_in(&run->plan, MARGIN_SECONDS),
                                .fade = frames_in(&run->plan, FADE_SECONDS),
                                .process = process_segment,
                                .gather = gather,
                                .context = &whole,
                                .parts = 1,
                                .findings_size = sizeof(un_stretch_findings)};
    whole.most = un_longest_segment(feed, &method);
    whole.workshops = (un_workshops){.lay_out = lay_out, .context = &whole};
    un_status status = un_run_segments(&run->outlet, &method, err);
    un_workshops_free(&whole.workshops);
    return status;
}

static un_status run_job(un_task *task, void *values, un_error *err) {
    const dehum_settings *settings = values;
    un_feed feed;
    UN_TRY(un_feed_open(&feed, task, err));
    UN_TRY(un_feed_require_rate(&feed, err));
    un_dehum_run run = {.plan = un_hum_plan_for(feed.rate, settings->frequency, settings->lines,
                                                feed.primary->layout.is_audio, task->machine.isa)};
    UN_TRY(un_hum_check_plan(&run.plan, err));
    run.track.step = (int64_t)frames_in(&run.plan, TRACK_SECONDS);
    UN_TRY(un_outlet_open(&run.outlet, &feed, settings->output, settings->noise, err));
    un_stream_method nothing = {.process = pass_through, .parts = feed.targets};
    if (!un_hum_is_possible(&run.plan))
        UN_TRY(un_run_stream(&run.outlet, &nothing, err));
    else
        UN_TRY(settings->stream ? run_live(&run, settings, err) : run_whole(&run, err));
    UN_TRY(un_outlet_finish(&run.outlet, err));
    un_dehum_verdict(&run);
    un_outlet_remark(&run.outlet);
    return UN_OK;
}

const un_job_definition un_dehum_job = {
    .job = {.name = "dehum",
            .inputs = "INPUT",
            .summary = "subtract mains hum, buzz and whistles",
            .description = "Finds 50 or 60 Hz hum with its harmonics, and other steady lines, "
                           "follows their drift and subtracts them. Unlike a notch filter, it "
                           "leaves the spectrum beside them whole. A recording without such lines "
                           "comes back bit for bit.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0}},
    .settings_size = sizeof(dehum_settings),
    .run = run_job,
};
