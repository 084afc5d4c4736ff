/* Runs a job on arrays through the C interface, for bench_sweep.py. */
#include "timing.h"
#include "unnoise/job.h"

enum { MOST_STREAMS = 8 };

/* An option's text, or a recording: an input if it has no name, and the output if no samples. */
typedef struct {
    const char *name, *text;
    const double *samples;
    size_t frames, channels;
} argument;

UN_API void bench_task(const char *job, double rate, const argument *arguments, size_t count);

void bench_task(const char *job, double rate, const argument *arguments, size_t count) {
    un_error err;
    un_task *task;
    un_source *sources[MOST_STREAMS], **next = sources;
    un_sink *sink = NULL;
    bench_check(un_task_create(&task, un_job_find(job), &err), &err);
    for (const argument *a = arguments; a < arguments + count; a++) {
        if (a->text) {
            bench_check(un_task_set(task, a->name, a->text, &err), &err);
        } else if (a->samples) {
            un_source **made = next++;
            bench_check(
                un_array_source(made, a->samples, a->frames, (uint32_t)a->channels, rate, &err),
                &err);
            bench_check(a->name ? un_task_set_source(task, a->name, *made, &err)
                                : un_task_add_input(task, *made, &err),
                        &err);
        } else {
            bench_check(un_array_sink(&sink, &err), &err);
            bench_check(un_task_set_sink(task, a->name, sink, &err), &err);
        }
    }
    bench_check(un_task_run(task, &err), &err);
    un_task_destroy(task);
    for (un_source **source = sources; source < next; source++) (*source)->close(*source);
    if (sink) sink->close(sink);
}
