#include "run.h"

#include <errno.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/status.h"
#include "base/text.h"
#include "unnoise/report.h"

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
                       arguments->input_count, un_plural(arguments->input_count));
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

static stage stage_of(const un_option *row) {
    if (row->type == UN_OPT_SOURCE || row->type == UN_OPT_DOCUMENT_IN) return READ;
    return cli_is_written(row) ? WRITTEN : PLAIN;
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
        if (stage_of(setting->option) != now) continue;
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

static bool is_page_name(const char *path) {
    const char *extension = strrchr(path, '.');
    return extension && (!strcasecmp(extension, ".html") || !strcasecmp(extension, ".htm"));
}

/* Were any name taken, "--report a.wav b.wav" would write over a recording. */
static un_status check_report(const cli_arguments *arguments, un_error *err) {
    if (!arguments->report && arguments->report_channel)
        return UN_FAIL(err, UN_EINVAL, "--report-channel needs --report");
    if (!arguments->report || is_page_name(arguments->report)) return UN_OK;
    return UN_FAIL(err, UN_EINVAL, "--report is \"%s\"; use a name that ends in .html",
                   arguments->report);
}

static un_status run_with_report(un_task *task, un_files *files, const cli_arguments *arguments,
                                 un_error *err) {
    un_report *report;
    const char *html;
    UN_TRY(un_files_check_output(files, arguments->report, err));
    UN_TRY(un_report_create(&report, task, arguments->report_channel, err));
    un_status status = un_task_run(task, err);
    if (status == UN_OK) status = un_report_page(report, &html, err);
    if (status == UN_OK) status = un_files_write_text(files, arguments->report, html, err);
    un_report_destroy(report);
    return status;
}

un_status cli_apply_settings(un_task *task, un_files *files, const cli_arguments *arguments,
                             un_error *err) {
    UN_TRY(check_report(arguments, err));
    return apply_stage(task, files, arguments, PLAIN, err);
}

un_status cli_configure(un_task *task, un_files *files, const cli_arguments *arguments,
                        un_error *err) {
    UN_TRY(check_inputs(arguments, err));
    return cli_apply_settings(task, files, arguments, err);
}

un_status cli_run(un_task *task, un_files *files, const cli_arguments *arguments, un_error *err) {
    UN_TRY(cli_configure(task, files, arguments, err));
    for (size_t i = 0; i < arguments->input_count; i++) {
        un_source *source;
        UN_TRY(un_files_open_source(files, arguments->inputs[i], &source, err));
        UN_TRY(un_task_add_input(task, source, err));
    }
    UN_TRY(apply_stage(task, files, arguments, READ, err));
    UN_TRY(apply_stage(task, files, arguments, WRITTEN, err));
    UN_TRY(arguments->report ? run_with_report(task, files, arguments, err)
                             : un_task_run(task, err));
    UN_TRY(write_documents(task, files, arguments, err));
    return un_files_commit(files, err);
}

un_status cli_make_folder(un_pool *pool, const char *folder, un_error *err) {
    enum { ANYONE = 0777 };
    char *path = un_pool_copy(pool, folder);
    if (!path) return UN_OUT_OF_MEMORY(err);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, ANYONE);
    }
    if (mkdir(path, ANYONE) == 0 || errno == EEXIST) return UN_OK;
    return UN_FAIL(err, UN_EIO, "cannot make the folder \"%s\": %s", folder, strerror(errno));
}
