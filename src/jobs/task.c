/* The life of a task: created, given its inputs, run once, destroyed. */
#include "jobs/task.h"

#include "base/cpu.h"
#include "jobs/channels.h"
#include "jobs/run_rates.h"
#include "jobs/settings.h"

un_status un_task_create(un_task **task, const un_job *job, un_error *err) {
    *task = NULL;
    if (!job) return UN_FAIL(err, UN_EINVAL, "there is no such job");
    un_task *made = un_alloc(1, sizeof *made);
    if (!made) return UN_OUT_OF_MEMORY(err);
    made->definition = (const un_job_definition *)job;
    made->settings = un_pool_take(&made->pool, 1, made->definition->settings_size);
    made->inputs = un_pool_take(&made->pool, job->max_inputs, sizeof(un_source *));
    if (!un_verdict_init(&made->verdict, job->name) || made->pool.failed) {
        un_task_destroy(made);
        return UN_OUT_OF_MEMORY(err);
    }
    un_settings_defaults(made);
    *task = made;
    return UN_OK;
}

void un_task_destroy(un_task *task) {
    if (!task) return;
    un_verdict_free(&task->verdict);
    un_pool_free(&task->pool);
    un_free(task);
}

un_status un_task_add_input(un_task *task, un_source *source, un_error *err) {
    const un_job *job = &task->definition->job;
    if (task->input_count == job->max_inputs)
        return UN_FAIL(err, UN_EINVAL, "%s is one input too many: %s takes %s", source->name,
                       job->name, job->inputs);
    UN_TRY(un_check_channel_limit(source, err));
    task->inputs[task->input_count++] = source;
    return UN_OK;
}

void un_task_on_progress(un_task *task, un_progress_fn *progress, void *context) {
    task->progress = progress;
    task->progress_context = context;
}

un_status un_task_progress(un_task *task, double share, double seconds_done, un_error *err) {
    if (task->progress) task->progress(task->progress_context, share, seconds_done);
    return un_check_stop(&task->machine, err);
}

void un_task_stop(un_task *task) { atomic_store(&task->stop, true); }

static void gather_notices(un_task *task) {
    for (uint32_t i = 0; i < task->input_count; i++)
        un_notice(&task->verdict, task->inputs[i]->name, task->inputs[i]->notice);
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&task->definition->job, i)); i++) {
        if (!task->given[i]) continue;
        if (row->type == UN_OPT_SOURCE) {
            const un_source *source = *(un_source **)un_task_field(task, i);
            un_notice(&task->verdict, source->name, source->notice);
        } else if (row->type == UN_OPT_SINK) {
            const un_sink *sink = *(un_sink **)un_task_field(task, i);
            un_notice(&task->verdict, sink->name, sink->notice);
        }
    }
}

un_status un_task_run(un_task *task, un_error *err) {
    const un_job *job = &task->definition->job;
    if (task->has_run) return UN_FAIL(err, UN_EINVAL, "a task runs once; create another");
    if (task->input_count < job->min_inputs)
        return UN_FAIL(err, UN_EINVAL, "an input is missing: %s takes %s", job->name, job->inputs);
    UN_TRY(un_settings_check_required(task, err));
    UN_TRY(un_isa_resolve(task->common.isa, &task->machine.isa, err));
    task->machine.threads = task->common.threads ? task->common.threads : un_core_count();
    task->machine.stop = &task->stop;
    task->has_run = true;

    uint64_t mode = un_flush_subnormals();
    un_status status = un_run_at_each_rate(task, err);
    un_restore_subnormals(mode);
    UN_TRY(status);

    gather_notices(task);
    return un_verdict_close(&task->verdict, err);
}

const char *un_task_verdict(const un_task *task) {
    return task->verdict.words.data ? task->verdict.words.data : "";
}

const char *un_task_json(const un_task *task) {
    return task->verdict.json ? task->verdict.json : "{}";
}
