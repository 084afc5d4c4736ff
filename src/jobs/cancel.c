/* unnoise cancel: its options, and the choice between the default and a named method. */
#include "jobs/cancel.h"

static const double LITTLE_DB = 0.5, NEARLY_ALL_DB = 30;

static const char *const methods[] = {"auto", "nlms", NULL};

static const un_option options[] = {
    UN_OUTPUT_OPTION(un_cancel_settings, "where the cleaned recording goes"),
    {.name = "reference-channel",
     .type = UN_OPT_LIST,
     .offset = offsetof(un_cancel_settings, reference_channels),
     .value_name = "C",
     .help = "a channel of the primary's file that is a reference",
     .advice = "Give it again for more references. Sound files are written without them."},
    {.name = "stream",
     .type = UN_OPT_FLAG,
     .offset = offsetof(un_cancel_settings, stream),
     .help = "run causally, as for live sound",
     .advice = "Noise passes until the filter has learnt, and the reference must not come late."},
    {.name = "noise-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(un_cancel_settings, noise),
     .value_name = "FILE",
     .help = "where the noise estimate goes: the primary minus the cleaned recording"},
    {.name = "method",
     .type = UN_OPT_CHOICE,
     .offset = offsetof(un_cancel_settings, method),
     .choices = methods,
     .help = "the default canceller, or a textbook filter"},
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_cancel_settings, taps),
     .def = 64,
     .min = 1,
     .max = 65536,
     .value_name = "N",
     .help = "the length of a textbook filter, in samples"},
    {.name = "step",
     .type = UN_OPT_REAL,
     .offset = offsetof(un_cancel_settings, step),
     .def = 0.1,
     .max = 1.99,
     .value_name = "S",
     .help = "how fast a textbook filter adapts"},
    {0},
};

bool un_cancel_say_removed(const un_outlet *outlet) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    double removed = un_outlet_removed_db(outlet);
    bool changed = un_outlet_changed(outlet);
    if (!changed)
        un_say(verdict, "Nothing was removed: the output is the primary, unchanged.");
    else if (removed <= -LITTLE_DB)
        un_say(verdict, "Nothing was removed: the output is %.1f dB louder than the primary.",
               -removed);
    else if (removed < LITTLE_DB)
        un_say(verdict, "Almost nothing was removed (%.2f dB of the primary's power).", removed);
    else
        un_say(verdict, "Removed %.1f dB of the primary's power.", removed);
    if (removed > NEARLY_ALL_DB)
        un_say(verdict, "That is nearly everything. If the reference also hears the wanted signal, "
                        "that was cancelled with the noise.");
    return removed < LITTLE_DB;
}

static un_status run(un_task *task, void *values, un_error *err) {
    const un_cancel_settings *settings = values;
    un_feed feed;
    un_outlet outlet;
    UN_TRY(un_feed_open(&feed, task, &settings->reference_channels, err));
    if (feed.references == 0)
        return UN_FAIL(err, UN_EINVAL,
                       "cancel needs a reference that hears the noise: give a second file, or "
                       "--reference-channel");
    UN_TRY(un_outlet_open(&outlet, &feed, settings->output, settings->noise, err));
    un_fact(&task->verdict, "method", cJSON_CreateString(methods[settings->method]));
    if (settings->method == UN_CANCEL_AUTO)
        UN_TRY(un_cancel_auto(&outlet, settings->stream, err));
    else
        UN_TRY(un_cancel_classic(&outlet, settings, err));
    un_outlet_remark(&outlet);
    return UN_OK;
}

const un_job_definition un_cancel_job = {
    .job = {.name = "cancel",
            .inputs = "PRIMARY [REFERENCE...]",
            .summary = "subtract from a recording whatever a noise reference explains",
            .description = "PRIMARY holds the wanted signal and the noise. A reference hears the "
                           "noise, and as little as possible of the wanted signal. By default the "
                           "delay between them, their clocks' drift and the length of the echo are "
                           "found from the data.",
            .min_inputs = 1,
            .max_inputs = 65},
    .groups = {{options, 0}},
    .settings_size = sizeof(un_cancel_settings),
    .run = run,
};
