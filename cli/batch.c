/* Runs a plan: a file on each core, one progress bar for all, and a verdict as each one ends. */
#include "batch.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/common.h"
#include "jobs/task.h"
#include "progress.h"
#include "run.h"
#include "signals.h"

typedef struct {
    cli_plan plan;
    uint32_t threads_each;
    pthread_mutex_t lock; /* Guards the rest, and the terminal. */
    cli_progress progress;
    double runs_done; /* With the shares of those under way. */
    size_t written, skipped, failed;
} batch;

typedef struct {
    batch *all;
    double share;
} turn;

bool cli_is_batch(const cli_arguments *arguments) {
    return arguments->out_dir || arguments->list || arguments->skip_done || arguments->keep_folders;
}

static void advance(void *context, double share, double seconds_done) {
    (void)seconds_done;
    turn *mine = context;
    batch *all = mine->all;
    if (!(share > mine->share)) return;
    pthread_mutex_lock(&all->lock);
    all->runs_done += share - mine->share;
    mine->share = share;
    cli_progress_show(&all->progress, all->runs_done / (double)all->plan.count, NAN);
    pthread_mutex_unlock(&all->lock);
}

/* An output appears whole or not at all, so one that exists is finished. */
static bool is_done(const cli_arguments *run) {
    struct stat input, output;
    for (size_t o = 0; cli_output_at(run, o); o++) {
        if (stat(cli_output_at(run, o), &output) != 0 || !S_ISREG(output.st_mode)) return false;
        for (size_t i = 0; i < run->input_count; i++)
            if (stat(run->inputs[i], &input) != 0 || input.st_mtime > output.st_mtime) return false;
    }
    return true;
}

/* One line: the files, the outcome, and then the facts or the error. */
static void print_json(const cli_arguments *run, const char *outcome, const un_task *task,
                       const char *error) {
    cJSON *line = task ? cJSON_Parse(un_task_json(task)) : cJSON_CreateObject();
    cJSON_AddStringToObject(line, "input", run->inputs[0]);
    cJSON_AddStringToObject(line, "output", cli_output_at(run, 0));
    cJSON_AddStringToObject(line, "outcome", outcome);
    if (error) cJSON_AddStringToObject(line, "error", error);
    char *text = cJSON_PrintUnformatted(line);
    puts(text ? text : "{\"outcome\":\"failed\",\"error\":\"out of memory\"}");
    fflush(stdout);
    cJSON_free(text);
    cJSON_Delete(line);
}

static void print_verdict(const char *name, const char *verdict) {
    fprintf(stderr, "%s:\n", name);
    for (int length; *verdict; verdict += length + (verdict[length] != '\0')) {
        length = (int)strcspn(verdict, "\n");
        fprintf(stderr, "  %.*s\n", length, verdict);
    }
}

/* Either `task` has run, or `error` says why not, or the file was skipped. */
static void tell(batch *all, const cli_arguments *run, const un_task *task, const char *error) {
    pthread_mutex_lock(&all->lock);
    ++*(task ? &all->written : error ? &all->failed : &all->skipped);
    if (error || run->json || (task && !run->quiet)) cli_progress_clear(&all->progress);
    if (error) fprintf(stderr, "unnoise: %s: %s\n", run->inputs[0], error);
    if (task && !run->quiet) print_verdict(run->inputs[0], un_task_verdict(task));
    if (run->json) print_json(run, task ? "written" : error ? "failed" : "skipped", task, error);
    pthread_mutex_unlock(&all->lock);
}

static un_status make_folder_for(un_pool *pool, const char *path, un_error *err) {
    char *folder = un_pool_copy(pool, path);
    if (!folder) return UN_OUT_OF_MEMORY(err);
    strrchr(folder, '/')[1] = '\0';
    return cli_make_folder(pool, folder, err);
}

static void run_one(turn *mine, const cli_arguments *given, uint32_t worker) {
    un_files *files = NULL;
    un_task *task = NULL;
    un_error err;
    un_status status = un_files_create(&files, &err);
    cli_guard_files(worker, files);
    if (status == UN_OK) status = un_task_create(&task, given->job, &err);
    if (status == UN_OK && given->keep_folders)
        status = make_folder_for(un_files_pool(files), cli_output_at(given, 0), &err);
    if (status == UN_OK) {
        un_task_on_progress(task, advance, mine);
        task->common.threads = mine->all->threads_each;
        status = cli_run(task, files, given, &err);
    }
    tell(mine->all, given, status == UN_OK ? task : NULL, status == UN_OK ? NULL : err.text);
    un_task_destroy(task);
    cli_release_files(worker);
}

static un_status take_turn(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)err;
    turn mine = {.all = context};
    const cli_arguments *run = &mine.all->plan.runs[index];
    if (run->skip_done && is_done(run))
        tell(mine.all, run, NULL, NULL);
    else
        run_one(&mine, run, worker);
    advance(&mine, 1, NAN);
    return UN_OK;
}

/* A mistake in the options is told once, before any work. Also finds the threads to use in all. */
static un_status try_options(const cli_plan *plan, uint32_t *threads, un_error *err) {
    un_task *task;
    UN_TRY(un_task_create(&task, plan->runs->job, err));
    un_status status = cli_apply_settings(task, plan->files, plan->runs, err);
    *threads = task->common.threads ? task->common.threads : un_core_count();
    un_task_destroy(task);
    return status;
}

/* --threads is for the whole batch, so each run must not take it for its own. */
static void drop_threads(cli_arguments *run) {
    size_t kept = 0;
    for (size_t i = 0; i < run->setting_count; i++)
        if (strcmp(run->settings[i].option->name, "threads") != 0)
            run->settings[kept++] = run->settings[i];
    run->setting_count = kept;
}

static un_status sum_up(const batch *all, const cli_arguments *arguments, un_error *err) {
    if (!arguments->quiet) {
        fprintf(stderr, "Wrote %zu of %zu to %s", all->written, all->plan.count,
                arguments->out_dir);
        if (all->skipped) fprintf(stderr, ", and skipped %zu done before", all->skipped);
        fputs(".\n", stderr);
    }
    if (!all->failed) return UN_OK;
    return UN_FAIL(err, UN_EDATA, "%zu of %zu failed", all->failed, all->plan.count);
}

static un_status plan_and_run(batch *all, const cli_arguments *arguments, un_error *err) {
    cli_plan *plan = &all->plan;
    un_machine machine = {.isa = un_isa_best()};
    UN_TRY(cli_plan_inputs(plan, arguments, err));
    UN_TRY(cli_plan_outputs(plan, arguments, err));
    UN_TRY(try_options(plan, &machine.threads, err));
    UN_TRY(cli_make_folder(un_files_pool(plan->files), arguments->out_dir, err));
    for (size_t i = 0; i < plan->count; i++) drop_threads(&plan->runs[i]);
    all->threads_each = (uint32_t)un_divide_up(machine.threads, un_max(1, plan->count));
    UN_TRY(un_parallel(&machine, plan->count, take_turn, all, err));
    cli_progress_clear(&all->progress);
    return sum_up(all, arguments, err);
}

un_status cli_run_batch(const cli_arguments *arguments, un_error *err) {
    if (!arguments->out_dir || !*arguments->out_dir)
        return UN_FAIL(err, UN_EINVAL, "many files need a folder to go to: give --out-dir DIR");
    batch all = {.lock = PTHREAD_MUTEX_INITIALIZER,
                 .progress = cli_progress_start(arguments->quiet)};
    UN_TRY(un_files_create(&all.plan.files, err));
    un_status status = plan_and_run(&all, arguments, err);
    un_files_destroy(all.plan.files);
    pthread_mutex_destroy(&all.lock);
    return status;
}
