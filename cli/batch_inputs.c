/* Which inputs go together in each run of a batch. */
#include <string.h>
#include <unistd.h>

#include "batch.h"
#include "io/table/text.h"

static un_status add_run(cli_plan *plan, const cli_arguments *arguments, char **inputs,
                         size_t count, un_error *err) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(inputs[i], "-") == 0)
            return UN_FAIL(err, UN_EINVAL, "--out-dir names outputs after files, not after a pipe");
    if ((plan->count & (plan->count - 1)) == 0) { /* The room doubles at each power of two. */
        cli_arguments *larger =
            un_pool_take(un_files_pool(plan->files), 2 * plan->count + 1, sizeof *larger);
        if (!larger) return UN_OUT_OF_MEMORY(err);
        if (plan->count) memcpy(larger, plan->runs, plan->count * sizeof *larger);
        plan->runs = larger;
    }
    cli_arguments *run = &plan->runs[plan->count++];
    *run = *arguments;
    run->inputs = inputs;
    run->input_count = count;
    return UN_OK;
}

static char *copy_of(un_pool *pool, un_span text) {
    char *copy = un_pool_take(pool, un_span_length(text) + 1, 1);
    return copy ? memcpy(copy, text.start, un_span_length(text)) : NULL;
}

/* A file's own name may hold any separator, so a line that names a file is taken whole. */
static char separator_of(const char *line, const un_job *job) {
    if (access(line, F_OK) == 0) return UN_NO_SEPARATOR;
    for (const char *separator = "\t;,"; *separator; separator++)
        if (strchr(line, *separator)) return *separator;
    return job->max_inputs > 1 ? ' ' : UN_NO_SEPARATOR;
}

static bool is_heading(char *const *cells, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!un_mentions(cells[i], "primary|reference|input|file|filename|path|") ||
            strpbrk(cells[i], "./" UN_DIGITS) || access(cells[i], F_OK) == 0)
            return false;
    return true;
}

static un_status add_line(cli_plan *plan, const cli_arguments *arguments, un_span line,
                          un_error *err) {
    un_pool *pool = un_files_pool(plan->files);
    const char *whole = copy_of(pool, line);
    size_t room = arguments->job->max_inputs + 1, count = 0; /* The run tells of one too many. */
    char **inputs = un_pool_take(pool, room, sizeof *inputs);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    char separator = separator_of(whole, arguments->job);
    for (un_span cell; count < room && un_next_cell(&line, separator, &cell);)
        if (un_span_length(un_unquote(cell))) inputs[count++] = copy_of(pool, un_unquote(cell));
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    if (count == 0 || (plan->count == 0 && is_heading(inputs, count))) return UN_OK;
    return add_run(plan, arguments, inputs, count, err);
}

static un_status read_list(cli_plan *plan, const cli_arguments *arguments, un_error *err) {
    un_pool *pool = un_files_pool(plan->files);
    un_input *input = un_pool_take(pool, 1, sizeof *input);
    if (!input) return UN_OUT_OF_MEMORY(err);
    un_lines lines = {.input = input, .pool = pool};
    UN_TRY(un_input_open(input, plan->files, arguments->list, err));
    UN_TRY(un_input_settle(input, plan->files, err));
    UN_TRY(un_text_prepare(input, plan->files, &lines.offset, err));
    for (un_line line;;) {
        UN_TRY(un_lines_next(&lines, &line, err));
        if (!line.text.start) break;
        un_span text = un_trim(line.text);
        if (un_span_length(text) && *text.start != '#')
            UN_TRY(add_line(plan, arguments, text, err));
    }
    return plan->count ? UN_OK : UN_FAIL(err, UN_EDATA, "%s names no file", arguments->list);
}

static bool needs_partners(const cli_arguments *arguments) {
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (strcmp(arguments->settings[i].option->name, "reference-channel") == 0) return false;
    return arguments->job->max_inputs > 1;
}

un_status cli_plan_inputs(cli_plan *plan, const cli_arguments *arguments, un_error *err) {
    size_t count = arguments->input_count;
    if (arguments->list && count)
        return UN_FAIL(err, UN_EINVAL, "give the inputs either by name or with --list");
    if (arguments->list) return read_list(plan, arguments, err);
    /* Taken two by two, the files of a wildcard would be paired by the chance of their names. */
    if (needs_partners(arguments) && count > 2)
        return UN_FAIL(err, UN_EINVAL,
                       "%s cannot tell which of these files go together; give --list FILE with a "
                       "primary and its reference on each line, or --reference-channel",
                       arguments->job->name);
    if (count == 0) return UN_FAIL(err, UN_EINVAL, "--out-dir needs some inputs, or --list");
    if (needs_partners(arguments)) return add_run(plan, arguments, arguments->inputs, count, err);
    for (size_t i = 0; i < count; i++)
        UN_TRY(add_run(plan, arguments, &arguments->inputs[i], 1, err));
    return UN_OK;
}
