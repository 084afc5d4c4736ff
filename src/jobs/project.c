/* unnoise project: its options, and the choice between the default and the published method. */
#include "jobs/project.h"

#include "base/common.h"

static const char *const norms[] = {"l2", "l1", NULL};
static const char *const combinations[] = {"mean", "median", NULL};

static const un_option outputs[] = {
    UN_OUTPUT_OPTION(un_project_settings, "where the cleaned series goes"),
    {.name = "noise-out",
     .type = UN_OPT_SINK,
     .offset = offsetof(un_project_settings, noise),
     .value_name = "FILE",
     .help = "where the noise estimate goes: the input minus the cleaned series"},
    {0},
};

#define FIELD(field, kind)                                                                         \
    .name = #field, .type = (kind), .offset = offsetof(un_project_options, field)

const un_option un_project_method_options[] = {
    {FIELD(embedding, UN_OPT_COUNT), .def = 51, .min = 1, .max = 512, .value_name = "M",
     .help = "the samples in a delay vector",
     .advice = "Let a vector span about one oscillation, or more if the noise is strong."},
    {FIELD(delay, UN_OPT_COUNT), .def = 1, .min = 1, .max = 4096, .value_name = "T",
     .help = "the step between the samples of a vector"},
    {FIELD(neighbours, UN_OPT_COUNT), .def = 51, .min = 2, .max = 4096, .value_name = "K",
     .help = "the nearest vectors that make a neighbourhood, the vector itself included"},
    {FIELD(radius, UN_OPT_REAL), .max = 1e300, .value_name = "R",
     .help = "also take every vector within this Euclidean distance, in the input's units"},
    {FIELD(rank, UN_OPT_COUNT), .def = 2, .max = 256, .value_name = "D",
     .help = "the axes of each neighbourhood that are kept",
     .advice = "More axes keep more of the signal, and more of the noise."},
    {FIELD(norm, UN_OPT_CHOICE), .choices = norms, .help = "the norm that the axes maximise",
     .advice = "Outliers pull less at l1 axes."},
    {FIELD(combine, UN_OPT_CHOICE), .choices = combinations,
     .help = "how the projected copies of a sample are joined"},
    {FIELD(iterations, UN_OPT_COUNT), .def = 1, .min = 1, .max = UN_MOST_ITERATIONS,
     .value_name = "I", .help = "how often the filter runs, each time on its last result"},
    {FIELD(window, UN_OPT_COUNT), .def = 8192, .max = 1 << 24, .value_name = "N",
     .help = "how many samples to either side neighbours are sought",
     .advice = "0 searches the whole series, in time that grows as the square of its length."},
    {FIELD(joint, UN_OPT_FLAG), .help = "put all the chosen channels in one vector",
     .advice = "Use it for channels that observe one system. Without it each is filtered alone."},
    {0},
};

static _Thread_local un_task *own_task; /* Only a task's own thread may report its progress. */

static void show_progress(void *task, double share) {
    (void)un_task_progress(task, share, NAN, NULL); /* The method looks at the stop flag itself. */
}

un_series un_project_series(un_feed *feed, const un_segment_method *method,
                            const un_segment *segment, uint32_t part) {
    size_t channels = feed->targets / method->parts, threads = feed->task->machine.threads;
    int64_t length = feed->ended_at[0] >= 0 ? feed->ended_at[0] : feed->primary->layout.frames;
    bool is_whole = segment->from == 0 && segment->to == segment->block.frames;
    size_t segments = is_whole ? 1 : length < 0 ? threads : (size_t)length / method->length + 1;
    un_series series = {.samples = segment->block.targets + part * channels,
                        .cleaned = segment->block.cleaned + part * channels,
                        .channels = channels,
                        .frames = segment->block.frames,
                        .from = segment->from,
                        .to = segment->to,
                        .machine = feed->task->machine};
    series.machine.threads = (uint32_t)un_divide_up(threads, segments * method->parts);
    /* Long series of one channel show enough progress as their segments are written. */
    if (own_task != feed->task || length <= 0 || !(is_whole || method->parts > 1)) return series;
    double first = (double)segment->start + (double)segment->from;
    double each = (double)(segment->to - segment->from) / method->parts;
    series.progress = show_progress, series.progress_context = feed->task;
    series.share_before = (first + each * part) / (double)length;
    series.share_after = (first + each * (part + 1)) / (double)length;
    return series;
}

static const double LEAST_TOLD_DB = 0.01;

un_status un_project_finish(un_outlet *outlet, const char *method, un_error *err) {
    un_verdict *verdict = &outlet->feed->task->verdict;
    UN_TRY(un_outlet_finish(outlet, err));
    un_fact(verdict, "method", cJSON_CreateString(method));
    double removed = un_outlet_removed_db(outlet);
    if (!un_outlet_changed(outlet))
        un_say(verdict, "Nothing was removed: the output is the input, unchanged.");
    else if (fabs(removed) < LEAST_TOLD_DB)
        un_say(verdict, "The input's power changed by less than %g dB.", LEAST_TOLD_DB);
    else if (removed < 0)
        un_say(verdict, "The output has %.3g dB more power than the input.", -removed);
    else
        un_say(verdict, "Removed %.3g dB of the input's power.", removed);
    return UN_OK;
}

cJSON *un_project_channel_facts(const un_outlet *outlet, uint32_t target) {
    const cJSON *channels = cJSON_GetObjectItem(outlet->feed->task->verdict.facts, "channels");
    return cJSON_GetArrayItem(channels, (int)target);
}

static un_status run(un_task *task, void *values, un_error *err) {
    un_project_settings *settings = values;
    un_feed feed;
    un_outlet outlet;
    own_task = task;
    UN_TRY(un_feed_open(&feed, task, err));
    UN_TRY(un_outlet_open(&outlet, &feed, settings->output, settings->noise, err));
    for (const un_option *row = un_project_method_options; row->name; row++)
        settings->published = settings->published || un_task_given(task, row->name);
    UN_TRY((settings->published ? un_project_published : un_project_automatic)(&outlet, settings,
                                                                               err));
    un_outlet_remark(&outlet);
    return UN_OK;
}

const un_job_definition un_project_job = {
    .job = {.name = "project",
            .inputs = "IN",
            .summary = "clean a series that repeats itself: ECG, vibration, chaos",
            .description =
                "Each stretch of the series is corrected by the stretches most like it. By default "
                "the noise's level and colour, its impulses and the scales to work at are found "
                "from the data. Any of the options from --embedding to --joint chooses the "
                "published method instead, with the other ones at their defaults.",
            .min_inputs = 1,
            .max_inputs = 1},
    .groups = {{outputs, 0}, {un_project_method_options, offsetof(un_project_settings, method)}},
    .settings_size = sizeof(un_project_settings),
    .run = run,
};
