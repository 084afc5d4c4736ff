#include "run.h"

#include <string.h>
#include <sys/stat.h>

#include "base/status.h"

static bool same_file(const char *first, const char *second) {
    struct stat a, b;
    if (strcmp(first, second) == 0) return true;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static un_status check_inputs(const cli_arguments *arguments, un_error *err) {
    const un_job *job = arguments->job;
    if (arguments->input_count < job->min_inputs || arguments->input_count > job->max_inputs)
        return UN_FAIL(err, UN_EINVAL, "%s takes %s, but got %zu input%s", job->name, job->inputs,
                       arguments->input_count, arguments->input_count == 1 ? "" : "s");
    for (size_t i = 0; i < arguments->input_count; i++)
        for (size_t k = 0; k < i; k++)
            if (same_file(arguments->inputs[k], arguments->inputs[i]))
                return UN_FAIL(err, UN_EINVAL, "%s and %s are the same file; %s takes %s",
                               arguments->inputs[k], arguments->inputs[i], job->name, job->inputs);
    return UN_OK;
}

/* Plain settings come first, so that a mistake in one is told before a pipe is waited for, and
 * outputs last, so that they can be checked against every input. */
typedef enum { PLAIN, READ, WRITTEN } stage;

static stage stage_of(un_option_type type) {
    if (type == UN_OPT_SOURCE || type == UN_OPT_DOCUMENT_IN) return READ;
    return type == UN_OPT_SINK || type == UN_OPT_DOCUMENT_OUT ? WRITTEN : PLAIN;
}

static un_status apply(un_task *task, un_files *files, const cli_setting *setting, un_error *err) {
    const char *name = setting->option->name, *value = setting->value;
    un_source *source;
    un_sink *sink;
    if (setting->for_files) return un_files_set(files, name, value, err);
    switch (setting->option->type) {
    case UN_OPT_SOURCE:
        UN_TRY(un_files_open_source(files, value, &source, err));
        return un_task_set_source(task, name, source, err);
    case UN_OPT_SINK:
        UN_TRY(un_files_open_sink(files, value, &sink, err));
        return un_task_set_sink(task, name, sink, err);
    case UN_OPT_DOCUMENT_IN: UN_TRY(un_files_read_text(files, setting->value, &value, err)); break;
    case UN_OPT_DOCUMENT_OUT: UN_TRY(un_files_check_output(files, value, err)); break;
    default: break;
    }
    UN_TRY(un_task_set(task, name, value, err));
    return un_files_set(files, name, value, err);
}

static un_status apply_stage(un_task *task, un_files *files, const cli_arguments *arguments,
                             stage now, un_error *err) {
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const cli_setting *setting = &arguments->settings[i];
        if (stage_of(setting->option->type) != now) continue;
        for (size_t k = 0; now != PLAIN && k < i; k++)
            if (arguments->settings[k].option == setting->option)
                return UN_FAIL(err, UN_EINVAL, "--%s is given twice", setting->option->name);
        if (now == WRITTEN && arguments->json && strcmp(setting->value, "-") == 0)
            return UN_FAIL(err, UN_EINVAL, "--json and --%s cannot share standard output",
                           setting->option->name);
        UN_TRY(apply(task, files, setting, err));
    }
    return UN_OK;
}

static un_status write_documents(const un_task *task, un_files *files,
                                 const cli_arguments *arguments, un_error *err) {
    for (size_t i = 0; i < arguments->setting_count; i++) {
        const cli_setting *setting = &arguments->settings[i];
        const char *text = un_task_document(task, setting->option->name);
        if (text) UN_TRY(un_files_write_text(files, setting->value, text, err));
    }
    return UN_OK;
}

un_status cli_run(un_task *task, un_files *files, const cli_arguments *arguments, un_error *err) {
    UN_TRY(check_inputs(arguments, err));
    UN_TRY(apply_stage(task, files, arguments, PLAIN, err));
    for (size_t i = 0; i < arguments->input_count; i++) {
        un_source *source;
        UN_TRY(un_files_open_source(files, arguments->inputs[i], &source, err));
        UN_TRY(un_task_add_input(task, source, err));
    }
    UN_TRY(apply_stage(task, files, arguments, READ, err));
    UN_TRY(apply_stage(task, files, arguments, WRITTEN, err));
    UN_TRY(un_task_run(task, err));
    UN_TRY(write_documents(task, files, arguments, err));
    return un_files_commit(files, err);
}
