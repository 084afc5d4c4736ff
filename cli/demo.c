#include "demo.h"

#include "demo/demo.h"
#include "run.h"

typedef struct {
    const char *signal, *folder;
    const char *name, *report; /* These and the files are not options. */
    un_files *files;
} demo_settings;

static const un_option options[] = {
    {.name = "signal",
     .type = UN_OPT_TEXT,
     .offset = offsetof(demo_settings, signal),
     .value_name = "FILE",
     .help = "a clean recording to use in place of the built-in signal",
     .advice = "Its first seconds are taken."},
    {.name = "out-dir",
     .type = UN_OPT_TEXT,
     .offset = offsetof(demo_settings, folder),
     .value_name = "DIR",
     .help = "the folder for the sounds and the report (default unnoise-demo)"},
    {0},
};

static un_status write_sound(un_files *files, const char *path, const un_demo *demo,
                             const double *samples, un_error *err) {
    static const un_channel channel = {.per_frame = 1, .origin = -1};
    un_layout layout = {.rate = demo->rate,
                        .frames = (int64_t)demo->count,
                        .channels = 1,
                        .channel = &channel,
                        .bits = 24,
                        .is_audio = true};
    un_sink *sink;
    UN_TRY(un_files_open_sink(files, path, &sink, err));
    UN_TRY(sink->begin(sink, &layout, NULL, err));
    UN_TRY(sink->write(sink, &samples, demo->count, err));
    return sink->finish(sink, err);
}

static un_status write_results(un_demo *demo, const demo_settings *settings, un_error *err) {
    un_page *page = &demo->page;
    un_verdict *verdict = &demo->task->verdict;
    const char *folder = settings->folder ? settings->folder : "unnoise-demo";
    const char *stem = un_page_format(page, "%s/%s", folder, demo->name);
    const char *report =
        settings->report ? settings->report : un_page_format(page, "%s.html", stem);
    UN_TRY(cli_make_folder(&page->pool, folder, err));
    un_say(verdict, "\nTo listen to:");
    cJSON *sounds = un_fact(verdict, "sounds", cJSON_CreateArray());
    for (const un_demo_sound *sound = demo->sounds; sound->file; sound++) {
        const char *path = un_page_format(page, "%s-%s.wav", stem, sound->file);
        if (page->pool.failed) return UN_OUT_OF_MEMORY(err);
        UN_TRY(write_sound(settings->files, path, demo, sound->samples, err));
        un_say(verdict, "  %s", path);
        un_fact_in(verdict, sounds, NULL, cJSON_CreateString(path));
    }
    un_say(verdict, "To open in a browser:\n  %s", report);
    un_fact(verdict, "report", cJSON_CreateString(report));
    return un_files_write_text(settings->files, report, page->html.data, err);
}

static un_status run(un_task *task, void *values, un_error *err) {
    const demo_settings *settings = values;
    un_demo demo;
    un_status status = un_demo_run(&demo, task, settings->name, err);
    if (status == UN_OK) status = write_results(&demo, settings, err);
    un_demo_free(&demo);
    return status;
}

static const un_job_definition definition = {
    .job = {.name = "demo",
            .inputs = "[NAME]",
            .summary = "run an experiment on built-in signals, to see and hear it work",
            .description =
                "Makes a signal, spoils it, and runs the published method beside our default. It "
                "prints a table, and writes the sounds and a report. NAME is one of these:\n\n"
                "room: a talker under noise in a room (the default)\n"
                "song: ADALINE on music, at five step sizes\n"
                "telephone: ADALINE on speech under noise of twice its peak\n"
                "whistle: the line enhancer, dehum and suppress on a tone over speech\n"
                "projective: the tables of the projective filtering paper\n"
                "separation: FastICA and the refiner on two mixed talkers\n"
                "anc: active control of engine noise in a duct",
            .max_inputs = 1},
    .groups = {{options, 0}},
    .settings_size = sizeof(demo_settings),
    .run = run,
};
const un_job *const cli_demo_job = &definition.job;

un_status cli_run_demo(un_task *task, un_files *files, const cli_arguments *arguments,
                       un_error *err) {
    UN_TRY(cli_configure(task, files, arguments, err));
    demo_settings *settings = task->settings;
    settings->name = arguments->input_count ? arguments->inputs[0] : "room";
    settings->report = arguments->report;
    settings->files = files;
    if (settings->signal) {
        un_source *source;
        UN_TRY(un_files_open_source(files, settings->signal, &source, err));
        UN_TRY(un_task_add_input(task, source, err));
    }
    UN_TRY(un_task_run(task, err));
    return un_files_commit(files, err);
}
