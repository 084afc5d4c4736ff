/* The library calls, which run the job on arrays. */
#include <string.h>

#include "base/cpu.h"
#include "jobs/project.h"

_Static_assert(offsetof(un_project_options, radius) + sizeof(double) == sizeof(un_project_options),
               "a later field could hide in the padding");

static const un_option machine_options[] = {
    UN_ISA_OPTION(un_project_options),
    {.name = "threads",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_project_options, threads),
     .max = UN_MAX_THREADS},
    {0},
};

typedef struct {
    un_task *task;
    un_project_settings *settings;
    un_source *source;
    un_sink *sink;
} call;

void un_project_defaults(un_project_options *opt, size_t sizeof_opt) {
    un_options_start(un_project_method_options, opt, sizeof_opt);
}

static un_status open_call(call *c, const double *samples, size_t frames, uint32_t channels,
                           const un_project_options *opt, un_error *err) {
    UN_TRY(un_task_create(&c->task, &un_project_job.job, err));
    c->settings = c->task->settings;
    un_project_options *own = &c->settings->method;
    if (opt) UN_TRY(un_options_adopt(un_project_method_options, own, sizeof *own, opt, err));
    UN_TRY(un_options_check(machine_options, own, err));
    c->task->common.isa = own->isa;
    c->task->common.threads = own->threads;
    UN_TRY(un_array_source(&c->source, samples, frames, channels, 0, err));
    UN_TRY(un_array_sink(&c->sink, err));
    UN_TRY(un_task_add_input(c->task, c->source, err));
    return un_task_set_sink(c->task, "output", c->sink, err);
}

static un_status run_call(const call *c, bool published, double *cleaned, un_error *err) {
    c->settings->published = published;
    UN_TRY(un_task_run(c->task, err));
    size_t frames;
    uint32_t channels;
    const double *result = un_array_sink_samples(c->sink, &frames, &channels);
    if (frames) memcpy(cleaned, result, frames * channels * sizeof *cleaned);
    return UN_OK;
}

static void close_call(const call *c) {
    un_task_destroy(c->task);
    if (c->source) c->source->close(c->source);
    if (c->sink) c->sink->close(c->sink);
}

un_status un_project_auto(const double *samples, double *cleaned, size_t frames, uint32_t channels,
                          const un_project_options *opt, un_project_findings *findings,
                          un_error *err) {
    call c = {0};
    un_status status = open_call(&c, samples, frames, channels, opt, err);
    if (status == UN_OK) status = run_call(&c, false, cleaned, err);
    if (status == UN_OK && findings)
        memcpy(findings, c.settings->findings, channels * sizeof *findings);
    close_call(&c);
    return status;
}

un_status un_project(const double *samples, double *cleaned, size_t frames, uint32_t channels,
                     const un_project_options *opt, double *corrections, un_error *err) {
    call c = {0};
    un_status status = open_call(&c, samples, frames, channels, opt, err);
    if (status == UN_OK) status = run_call(&c, true, cleaned, err);
    for (uint32_t t = 0; status == UN_OK && corrections && t < channels; t++)
        for (size_t i = 0; i < c.settings->method.iterations; i++)
            *corrections++ = un_rms_correction(&c.settings->corrections[t], i);
    close_call(&c);
    return status;
}
