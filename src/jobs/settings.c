/* A task's options: finding them by name, and setting them from text. */
#include <math.h>
#include <string.h>

#include "base/cpu.h"
#include "base/option_text.h"
#include "jobs/settings.h"

static const un_option common_options[] = {
    {.name = "channel",
     .type = UN_OPT_LIST,
     .offset = offsetof(un_common_settings, channels),
     .value_name = "C",
     .help = "a channel to work on: its number from 1, or its label",
     .advice = "Give it again for more channels. The others pass unchanged."},
    {.name = "rate",
     .off_by_default = true,
     .type = UN_OPT_REAL,
     .offset = offsetof(un_common_settings, rate),
     .def = NAN,
     .min = 1e-9,
     .max = 1e12,
     .value_name = "HZ",
     .help = "samples a second, for input that states no rate or a wrong one"},
    {.name = "threads",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_common_settings, threads),
     .min = 1,
     .max = UN_MAX_THREADS,
     .value_name = "N",
     .help = "how many threads to use",
     .advice = "The result is the same for any number."},
    {.name = "seed",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_common_settings, seed),
     .max = UINT32_MAX,
     .value_name = "N",
     .help = "the seed of any random numbers that the job draws"},
    UN_ISA_OPTION(un_common_settings),
    {0},
};

/* *group is NULL for a common option. */
static const un_option *locate(const un_job_definition *definition, size_t index,
                               const un_option_group **group) {
    for (size_t g = 0; g < UN_MAX_OPTION_GROUPS && definition->groups[g].table; g++) {
        *group = &definition->groups[g];
        for (const un_option *row = (*group)->table; row->name; row++)
            if (index-- == 0) return row;
    }
    *group = NULL;
    for (const un_option *row = common_options; row->name; row++)
        if (index-- == 0) return row;
    return NULL;
}

const un_option *un_job_option(const un_job *job, size_t index) {
    const un_option_group *group;
    return locate((const un_job_definition *)job, index, &group);
}

void *un_task_field(const un_task *task, size_t index) {
    const un_option_group *group;
    const un_option *row = locate(task->definition, index, &group);
    return (group ? (char *)task->settings + group->offset : (char *)&task->common) + row->offset;
}

static const un_option *find(const un_task *task, const char *name, size_t *index) {
    const un_option *row;
    for (*index = 0; (row = un_job_option(&task->definition->job, *index)); ++*index)
        if (strcmp(row->name, name) == 0) break;
    return row;
}

bool un_task_given(const un_task *task, const char *name) {
    size_t index;
    return find(task, name, &index) && task->given[index];
}

void un_settings_defaults(un_task *task) {
    const un_option_group *groups = task->definition->groups;
    for (size_t g = 0; g < UN_MAX_OPTION_GROUPS && groups[g].table; g++)
        un_options_defaults(groups[g].table, (char *)task->settings + groups[g].offset, SIZE_MAX);
    un_options_defaults(common_options, &task->common, SIZE_MAX);
}

un_status un_settings_check_required(const un_task *task, un_error *err) {
    const un_job *job = &task->definition->job;
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++)
        if (row->required && !task->given[i])
            return UN_FAIL(err, UN_EINVAL, "%s needs --%s: %s", job->name, row->name, row->help);
    return UN_OK;
}

static un_status append(un_task *task, un_list *list, const char *value, un_error *err) {
    if (!list->items) list->items = un_pool_take(&task->pool, UN_MAX_CHANNELS, sizeof(char *));
    if (list->count == UN_MAX_CHANNELS)
        return UN_FAIL(err, UN_EINVAL, "a list holds at most %d items", UN_MAX_CHANNELS);
    const char *copy = un_pool_copy(&task->pool, value);
    if (!list->items || !copy) return UN_OUT_OF_MEMORY(err);
    list->items[list->count++] = copy;
    return UN_OK;
}

static un_status set_from_text(un_task *task, const un_option *row, void *field, const char *value,
                               un_error *err) {
    switch (row->type) {
    case UN_OPT_FLAG:
    case UN_OPT_CHOICE:
    case UN_OPT_COUNT:
    case UN_OPT_REAL: return un_option_parse(row, field, value, err);
    case UN_OPT_LIST: return append(task, field, value, err);
    case UN_OPT_TEXT:
    case UN_OPT_DOCUMENT_IN:
        *(const char **)field = un_pool_copy(&task->pool, value);
        return task->pool.failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
    case UN_OPT_DOCUMENT_OUT: ((un_document *)field)->wanted = true; return UN_OK;
    default: return UN_FAIL(err, UN_EINVAL, "%s takes samples, not text", row->name);
    }
}

un_status un_task_set(un_task *task, const char *name, const char *value, un_error *err) {
    size_t index;
    const un_option *row = find(task, name, &index);
    if (!row)
        return UN_FAIL(err, UN_EINVAL, "%s has no option \"%s\"", task->definition->job.name, name);
    UN_TRY(set_from_text(task, row, un_task_field(task, index), value, err));
    task->given[index] = true;
    return UN_OK;
}

static un_status set_stream(un_task *task, const char *name, un_option_type type, void *stream,
                            un_error *err) {
    size_t index;
    const un_option *row = find(task, name, &index);
    if (!row || row->type != type)
        return UN_FAIL(err, UN_EINVAL, "%s has no %s \"%s\"", task->definition->job.name,
                       type == UN_OPT_SINK ? "sink" : "source", name);
    memcpy(un_task_field(task, index), &stream, sizeof stream);
    task->given[index] = stream != NULL;
    return UN_OK;
}

un_status un_task_set_source(un_task *task, const char *name, un_source *source, un_error *err) {
    return set_stream(task, name, UN_OPT_SOURCE, source, err);
}

un_status un_task_set_sink(un_task *task, const char *name, un_sink *sink, un_error *err) {
    return set_stream(task, name, UN_OPT_SINK, sink, err);
}

const char *un_task_document(const un_task *task, const char *name) {
    size_t index;
    const un_option *row = find(task, name, &index);
    if (!row || row->type != UN_OPT_DOCUMENT_OUT) return NULL;
    return ((const un_document *)un_task_field(task, index))->text;
}
