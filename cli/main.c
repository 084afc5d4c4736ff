/* The unnoise command: finds the job, runs it, and turns the result into an exit status. */
#include <string.h>

#include "base/status.h"
#include "batch.h"
#include "commands.h"
#include "demo.h"
#include "help.h"
#include "progress.h"
#include "run.h"
#include "signals.h"

enum { EXIT_DONE = 0, EXIT_BAD_DATA = 1, EXIT_BAD_USAGE = 2 };

/* A job that has nothing to write, such as score, is run for its verdict. */
static bool verdict_is_result(const un_job *job) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++)
        if (cli_is_written(row)) return false;
    return true;
}

static void print_result(const un_task *task, const cli_arguments *arguments) {
    if (verdict_is_result(arguments->job) && !arguments->json)
        puts(un_task_verdict(task));
    else if (!arguments->quiet)
        fprintf(stderr, "%s\n", un_task_verdict(task));
    if (arguments->json) puts(un_task_json(task));
}

static un_status run_job(const cli_arguments *arguments, un_error *err) {
    un_files *files = NULL;
    un_task *task = NULL;
    cli_progress progress = cli_progress_start(arguments->quiet);
    un_status status = un_files_create(&files, err);
    cli_guard_files(0, files);
    if (status == UN_OK) status = un_task_create(&task, arguments->job, err);
    if (status == UN_OK) {
        un_task_on_progress(task, cli_progress_show, &progress);
        status =
            (arguments->job == cli_demo_job ? cli_run_demo : cli_run)(task, files, arguments, err);
    }
    cli_progress_clear(&progress);
    if (status == UN_OK) print_result(task, arguments);
    un_task_destroy(task);
    cli_release_files(0);
    return status;
}

static bool asks_for_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h") || !strcmp(word, "help");
}

static un_status dispatch(int argc, char **argv, const un_job **job, un_error *err) {
    int words;
    if (strcmp(argv[1], "--version") == 0) {
        printf("unnoise %s (%s)\n", un_version(), un_isa_name(un_isa_best()));
        return UN_OK;
    }
    if (asks_for_help(argv[1])) {
        const un_job *topic = argc > 2 ? cli_find_command(argv + 2, argc - 2, &words) : NULL;
        if (topic)
            cli_print_help(stdout, topic);
        else
            cli_print_overview(stdout);
        return UN_OK;
    }
    if (strcmp(argv[1], "--man") == 0) return cli_print_manual(stdout, err);
    if (strcmp(argv[1], "--complete") == 0 && argc > 2) {
        cli_print_completions(stdout, argv + 2, argc - 3, argv[argc - 1]);
        return UN_OK;
    }
    *job = cli_find_command(argv + 1, argc - 1, &words);
    if (!*job) return cli_no_such_command(argv[1], err);
    un_pool pool = {0};
    cli_arguments arguments;
    un_status status = cli_parse(&arguments, *job, argc - words, argv + words, &pool, err);
    if (status == UN_OK && arguments.help)
        cli_print_help(stdout, *job);
    else if (status == UN_OK)
        status = (cli_is_batch(&arguments) ? cli_run_batch : run_job)(&arguments, err);
    un_pool_free(&pool);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        cli_print_overview(stderr);
        return EXIT_BAD_USAGE;
    }
    cli_catch_signals();
    un_error err;
    const un_job *job = NULL;
    un_status status = dispatch(argc, argv, &job, &err);
    if (status == UN_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = UN_FAIL(&err, UN_EIO, "cannot write to standard output");
    if (status == UN_OK) return EXIT_DONE;
    fprintf(stderr, "unnoise: %s\n", err.text);
    if (status != UN_EINVAL) return EXIT_BAD_DATA;
    fprintf(stderr, "See 'unnoise %s%s--help'.\n", job ? job->name : "", job ? " " : "");
    return EXIT_BAD_USAGE;
}
