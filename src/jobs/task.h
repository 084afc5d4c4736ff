/* What a job is, and what it sees of the task that runs it. */
#ifndef UN_JOBS_TASK_H
#define UN_JOBS_TASK_H

#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"
#include "base/threads.h"
#include "jobs/verdict.h"
#include "unnoise/job.h"

/* A table of options, and where the struct that it describes lies in the job's settings. */
typedef struct {
    const un_option *table;
    size_t offset;
} un_option_group;

enum { UN_MAX_OPTION_GROUPS = 4, UN_MAX_OPTIONS = 64 };

typedef struct {
    un_job job;
    un_option_group groups[UN_MAX_OPTION_GROUPS];
    size_t settings_size;
    un_status (*run)(un_task *task, void *settings, un_error *err);
    bool one_rate; /* Its options mean something else at another rate, so it runs at one only. */
} un_job_definition;

/* The row for -o, whose field is a `un_sink *output`. */
#define UN_OUTPUT_OPTION(owner, what)                                                              \
    {                                                                                              \
        .name = "output", .letter = 'o', .type = UN_OPT_SINK, .offset = offsetof(owner, output),   \
        .required = true, .value_name = "FILE", .help = (what)                                     \
    }

typedef struct {
    un_list channels;
    double rate;
    uint32_t threads, seed, isa;
} un_common_settings;

struct un_task {
    const un_job_definition *definition;
    void *settings;
    un_common_settings common;
    bool given[UN_MAX_OPTIONS];
    un_source **inputs;
    uint32_t input_count;
    un_machine machine;
    un_pool pool; /* Freed with the task. For the thread that runs the task only. */
    un_verdict verdict;
    un_progress_fn *progress;
    void *progress_context;
    atomic_bool stop;
    bool has_run;
};

/* The field that option `index` of un_job_option is stored in. */
void *un_task_field(const un_task *task, size_t index);
/* Whether the user set the option, even if to its default. */
bool un_task_given(const un_task *task, const char *name);
/* Reports progress, and fails once the task has been asked to stop. */
un_status un_task_progress(un_task *task, double share, double seconds_done, un_error *err);

#endif
