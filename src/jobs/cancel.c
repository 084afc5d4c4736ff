/* unnoise cancel: its options, and the choice between the default and a named method. */
#include "jobs/cancel.h"

#include <math.h>
#include <string.h>

#include "adaptive/filter.h"
#include "base/common.h"
#include "jobs/cancel_stages.h"

static const double NEARLY_ALL_DB = 30;

const char *const un_cancel_methods[] = {"auto", "adaline", "lms",    "nlms",
                                         "apa",  "rls",     "wiener", NULL};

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
    {.name = "suppress",
     .type = UN_OPT_FLAG,
     .offset = offsetof(un_cancel_settings, suppress),
     .help = "afterwards, lower the steady noise that is left, as the suppress command does"},
    {.name = "lowpass",
     .off_by_default = true,
     .type = UN_OPT_REAL,
     .offset = offsetof(un_cancel_settings, lowpass),
     .def = NAN,
     .min = 1e-9,
     .max = 1e12,
     .value_name = "HZ",
     .help = "afterwards, remove all above this frequency, without shifting the signal",
     .advice = "Without it, nothing is filtered out."},
    {.name = "method",
     .type = UN_OPT_CHOICE,
     .offset = offsetof(un_cancel_settings, method),
     .choices = un_cancel_methods,
     .help = "the default canceller, or a textbook filter"},
    {0},
};

static const un_option textbook_options[] = {
    {.name = "taps",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_cancel_settings, taps),
     .min = 1,
     .max = 65536,
     .value_name = "N",
     .help = "the length of a textbook filter, in samples of each reference"},
    {.name = "load-weights",
     .type = UN_OPT_DOCUMENT_IN,
     .offset = offsetof(un_cancel_settings, load_weights),
     .value_name = "FILE",
     .help = "weights for a textbook filter to start from"},
    {.name = "save-weights",
     .type = UN_OPT_DOCUMENT_OUT,
     .offset = offsetof(un_cancel_settings, save_weights),
     .value_name = "FILE",
     .help = "where a textbook filter's final weights go, as JSON"},
    {0},
};

/* The methods that an option means something to, where that is not every textbook method. */
enum {
    APA = 1 << UN_CANCEL_APA,
    RLS = 1 << UN_CANCEL_RLS,
    NORMALISED = 1 << UN_CANCEL_NLMS | APA,
    STEPPED = 1 << UN_CANCEL_ADALINE | 1 << UN_CANCEL_LMS | NORMALISED
};
static const struct {
    const char *option;
    unsigned methods;
} uses[] = {{"step", STEPPED | RLS},
            {"step-decay", STEPPED},
            {"leakage", STEPPED},
            {"order", APA},
            {"forgetting", RLS},
            {"epsilon", NORMALISED | RLS},
            {"random-start", STEPPED | RLS},
            {"load-weights", STEPPED | RLS}};

static un_status check_uses(const un_task *task, const un_option *table, uint32_t method,
                            un_error *err) {
    for (const un_option *row = table; row->name; row++) {
        if (!un_task_given(task, row->name)) continue;
        if (method == UN_CANCEL_AUTO)
            return UN_FAIL(err, UN_EINVAL,
                           "--%s is for a textbook filter: name one with --method, or leave it "
                           "out and the default canceller sets itself",
                           row->name);
        for (size_t i = 0; i < UN_COUNT(uses); i++)
            if (strcmp(uses[i].option, row->name) == 0 && !(uses[i].methods >> method & 1))
                return UN_FAIL(err, UN_EINVAL, "--%s means nothing to %s; leave it out", row->name,
                               un_cancel_methods[method]);
    }
    return UN_OK;
}

bool un_cancel_say_removed(const un_outlet *outlet) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    double removed = un_outlet_removed_db(outlet);
    bool changed = un_outlet_changed(outlet);
    if (!changed)
        un_say(verdict, "Nothing was removed: the output is the primary, unchanged.");
    else if (removed <= -UN_CANCEL_LITTLE_DB)
        un_say(verdict, "Nothing was removed: the output is %.1f dB louder than the primary.",
               -removed);
    else if (removed < UN_CANCEL_LITTLE_DB)
        un_say(verdict, "Almost nothing was removed (%.2f dB of the primary's power).",
               fmax(removed, 0));
    else
        un_say(verdict, "Removed %.1f dB of the primary's power.", removed);
    uint32_t worst = un_outlet_extreme_channel(outlet, -1),
             best = un_outlet_extreme_channel(outlet, 1);
    double least = un_outlet_channel_removed_db(outlet, worst),
           most = un_outlet_channel_removed_db(outlet, best);
    if (most - least >= UN_CANCEL_LITTLE_DB)
        un_say(verdict,
               "That is the mean of the channels, from %.1f dB in channel %u to %.1f dB in channel "
               "%u.",
               least, outlet->feed->channel_of[worst] + 1, most,
               outlet->feed->channel_of[best] + 1);
    if (most > NEARLY_ALL_DB)
        un_say(verdict, "That is nearly everything. If the reference also hears the wanted signal, "
                        "that was cancelled with the noise.");
    return most < UN_CANCEL_LITTLE_DB;
}

static un_status run(un_task *task, void *values, un_error *err) {
    un_cancel_settings *settings = values;
    un_feed feed;
    un_outlet outlet;
    un_cancel_stages stages;
    UN_TRY(check_uses(task, textbook_options, settings->method, err));
    UN_TRY(check_uses(task, un_filter_tuning, settings->method, err));
    UN_TRY(un_feed_open(&feed, task, err));
    if (feed.references == 0)
        return UN_FAIL(err, UN_EINVAL,
                       "cancel needs a reference that hears the noise: give a second file, or "
                       "--reference-channel");
    UN_TRY(un_outlet_open(&outlet, &feed, settings->output, settings->noise, err));
    UN_TRY(un_cancel_add_stages(&stages, &outlet, settings->suppress, settings->lowpass, err));
    un_fact(&task->verdict, "method", cJSON_CreateString(un_cancel_methods[settings->method]));
    if (settings->method == UN_CANCEL_AUTO)
        UN_TRY(un_cancel_auto(&outlet, settings->stream, err));
    else
        UN_TRY(un_cancel_classic(&outlet, settings, err));
    un_cancel_say_stages(&stages, &outlet);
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
    .groups = {{options, 0},
               {textbook_options, 0},
               {un_filter_tuning, offsetof(un_cancel_settings, tuning)}},
    .settings_size = sizeof(un_cancel_settings),
    .run = run,
};
