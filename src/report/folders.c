#include "report/folders.h"

#include <string.h>

#include "base/common.h"
#include "jobs/task.h"

static void add(un_folders *folders, un_pool *pool, const char *name) {
    const char *slash = strrchr(name, '/');
    if (slash)
        folders->paths[folders->count++] = un_pool_format(pool, "%.*s/", (int)(slash - name), name);
}

un_folders un_folders_of(const un_task *task, un_pool *pool) {
    un_folders folders = {
        .paths = un_pool_take(pool, task->input_count + UN_MAX_OPTIONS, sizeof(char *))};
    if (!folders.paths) return folders;
    for (uint32_t i = 0; i < task->input_count; i++) add(&folders, pool, task->inputs[i]->name);
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(&task->definition->job, i)); i++) {
        if (!task->given[i]) continue;
        void *field = un_task_field(task, i);
        if (row->type == UN_OPT_SOURCE) add(&folders, pool, (*(un_source **)field)->name);
        if (row->type == UN_OPT_SINK) add(&folders, pool, (*(un_sink **)field)->name);
    }
    return folders;
}

static size_t longest_at(const un_folders *folders, const char *text) {
    size_t longest = 0;
    for (size_t i = 0; i < folders->count; i++) {
        size_t length = strlen(folders->paths[i]);
        if (strncmp(text, folders->paths[i], length) == 0) longest = un_max(longest, length);
    }
    return longest;
}

const char *un_without_folders(const un_folders *folders, un_page *page, const char *text) {
    char *copy = un_pool_take(&page->pool, strlen(text) + 1, 1);
    if (!copy) return "";
    for (char *end = copy; *text;) {
        text += longest_at(folders, text);
        size_t word = strcspn(text, " \n");
        word += text[word] != '\0';
        memcpy(end, text, word);
        end += word, text += word;
    }
    return copy;
}
