/* unnoise enhance: the adaptive line enhancer. */
#include <math.h>

#include "adaptive/enhancer.h"
#include "jobs/run_stream.h"
#include "jobs/weights_fact.h"

static const double LITTLE_DB = 0.3, MOSTLY_DB = 20, HARM_DB = 0.1;

typedef struct {
    un_sink *output, *noise;
    un_enhancer_options enhancer;
} enhance_settings;

static const un_option options[] = {
    UN_OUTPUT_OPTION(enhance_settings, "where the part that is kept goes"),
    {.name = "noise-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(enhance_settings, noise),
     .value_name = "FILE",
     .help = "where the other part goes"},
    {0},
};

static un_status process(void *context, const un_block *block, uint32_t target, un_error *err) {
    un_enhancer *const *enhancers = context;
    return un_enhancer_process_f64(enhancers[target], block->targets[target],
                                   block->cleaned[target], block->frames, err);
}

static void say_harm(const un_outlet *outlet, uint32_t target) {
    un_say(
        &outlet->feed->task->verdict,
        "Channel %u was made worse: it has %.1f dB more power than before. The filter found no "
        "steady tone in it, and distorted the signal by trying to predict it. Keep the input, or "
        "try a smaller --step; for hum, use dehum, and for noise on an ECG, project.",
        outlet->feed->channel_of[target] + 1, -un_outlet_channel_removed_db(outlet, target));
}

static un_status give_verdict(const un_outlet *outlet, un_enhancer *first, un_error *err) {
    un_task *task = outlet->feed->task;
    un_verdict *verdict = &task->verdict;
    const un_enhancer_options *used = un_enhancer_settings(first);
    double removed = un_outlet_removed_db(outlet);
    uint32_t worst = un_outlet_extreme_channel(outlet, -1);
    bool is_harmed = un_outlet_channel_removed_db(outlet, worst) < -HARM_DB;
    if (is_harmed)
        say_harm(outlet, worst);
    else if (used->keep == UN_KEEP_TONES && removed > MOSTLY_DB)
        un_say(verdict, "Next to no tones were found: what was kept is %.1f dB below the input.",
               removed);
    else if (used->keep == UN_KEEP_TONES)
        un_say(verdict, "Kept the tones, and removed %.1f dB of the input's power.",
               fmax(0, removed));
    else if (removed < LITTLE_DB)
        un_say(verdict,
               "Almost nothing was removed (%.2f dB): no strong tone was found. For faint "
               "hum or whistles, use dehum.",
               fmax(0, removed));
    else
        un_say(verdict, "Removed the tones: %.1f dB of the input's power.", removed);
    un_say(verdict, "The delay was %u samples, with %u taps and a step of %.3g.", used->delay,
           used->taps, used->step);
    un_outlet_remark(outlet);

    double *weights = un_pool_take(&task->pool, used->taps, sizeof *weights);
    if (!weights) return UN_OUT_OF_MEMORY(err);
    un_enhancer_get_weights(first, weights);
    un_weights_fact(verdict, weights, used->taps);
    un_fact(verdict, "weights_first_lag", cJSON_CreateNumber(used->delay));
    un_fact(verdict, "taps", cJSON_CreateNumber(used->taps));
    un_fact(verdict, "step", cJSON_CreateNumber(used->step));
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    const enhance_settings *settings = values;
    un_feed feed;
    un_outlet outlet;
    UN_TRY(un_feed_open(&feed, task, err));
    bool needs_rate = !un_task_given(task, "delay") || !un_task_given(task, "taps") ||
                      !un_task_given(task, "step");
    if (needs_rate) UN_TRY(un_feed_require_rate(&feed, err));
    un_enhancer_options wanted = settings->enhancer;
    wanted.size = sizeof wanted, wanted.isa = task->machine.isa;
    wanted.rate = needs_rate ? feed.rate : 1;
    size_t bytes = un_enhancer_bytes(&wanted);
    un_enhancer **enhancers = un_pool_take(&task->pool, feed.targets, sizeof *enhancers);
    for (uint32_t t = 0; t < feed.targets; t++) {
        void *memory = un_pool_take(&task->pool, bytes, 1);
        if (task->pool.failed) return UN_OUT_OF_MEMORY(err);
        UN_TRY(un_enhancer_init(&enhancers[t], memory, bytes, &wanted, err));
    }
    UN_TRY(un_outlet_open(&outlet, &feed, settings->output, settings->noise, err));
    un_stream_method method = {.process = process, .context = enhancers, .parts = feed.targets};
    UN_TRY(un_run_stream(&outlet, &method, err));
    UN_TRY(un_outlet_finish(&outlet, err));
    return give_verdict(&outlet, enhancers[0], err);
}

const un_job_definition un_enhance_job = {
    .job = {.name = "enhance",
            .inputs = "INPUT",
            .summary = "split a recording into its tones and the rest",
            .description = "The adaptive line enhancer: a filter predicts each sample from earlier "
                           "ones, which only works for tones. Keep them to lift a tone out of "
                           "noise. To be rid of hum or a whistle, dehum does better.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{options, 0},
               {un_enhancer_table + UN_ENHANCER_OWN_ROWS, offsetof(enhance_settings, enhancer)}},
    .settings_size = sizeof(enhance_settings),
    .run = run,
};
