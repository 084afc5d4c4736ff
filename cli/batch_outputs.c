/* What each run of a batch writes. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "batch.h"
#include "io/words.h"

const char *cli_output_at(const cli_arguments *run, size_t index) {
    for (size_t i = 0; i < run->setting_count; i++)
        if (cli_is_written(run->settings[i].option) && index-- == 0) return run->settings[i].value;
    return index == 0 ? run->report : NULL;
}

/* The input's place within the folder. */
static un_status place_of(const cli_arguments *run, const char **place, un_error *err) {
    const char *path = run->inputs[0], *slash = strrchr(path, '/');
    *place = slash ? slash + 1 : path;
    if (!run->keep_folders) return UN_OK;
    if (strncmp(path, "../", 3) == 0 || strstr(path, "/../"))
        return UN_FAIL(err, UN_EINVAL, "--keep-folders cannot follow the \"..\" in %s", path);
    while (path[0] == '/' || strncmp(path, "./", 2) == 0) path++;
    *place = path;
    return UN_OK;
}

/* The path for `place`, with `ending` for its extension unless that is NULL. */
static const char *name_output(un_pool *pool, const char *folder, const char *place,
                               const char *ending) {
    size_t extension = ending ? strlen(un_extension(place)) : 0;
    int stem = (int)(strlen(place) - (extension ? extension + 1 : 0));
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    return un_pool_format(pool, "%s%s%.*s%s%s", folder, slash, stem, place, ending ? "." : "",
                          ending ? ending : "");
}

/* The extension that --format asks for, or NULL. */
static const char *format_of(const cli_arguments *arguments) {
    const char *format = NULL;
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (strcmp(arguments->settings[i].option->name, "format") == 0)
            format = arguments->settings[i].value;
    return format && un_is_one_of(un_span_of(format), "auto|") ? NULL : format;
}

static un_status name_outputs(un_pool *pool, cli_arguments *run, un_error *err) {
    const char *place, *folder = run->out_dir;
    UN_TRY(place_of(run, &place, err));
    cli_setting *settings = un_pool_take(pool, run->setting_count + 1, sizeof *settings);
    if (!settings) return UN_OUT_OF_MEMORY(err);
    settings[0] = (cli_setting){.option = cli_output_of(run->job),
                                .value = name_output(pool, folder, place, format_of(run))};
    for (size_t i = 0; i < run->setting_count; i++) {
        cli_setting *setting = &settings[i + 1];
        *setting = run->settings[i];
        if (cli_is_written(setting->option))
            setting->value = name_output(pool, folder, place, setting->value);
    }
    run->settings = settings;
    run->setting_count++;
    if (run->report) run->report = name_output(pool, folder, place, run->report);
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

/* A file that some run reads or writes. One that exists is known by its inode, through any link. */
typedef struct {
    const char *path, *owner; /* The owner is the first input of the run. */
    bool is_output;
    dev_t device;
    ino_t inode;
} claim;

typedef struct {
    un_pool *pool;
    claim *items; /* NULL while they are counted. */
    size_t count;
} claims;

static void claim_file(claims *all, const char *path, const char *owner, bool is_output) {
    struct stat about;
    if (all->items) {
        if (stat(path, &about) != 0) about = (struct stat){0};
        all->items[all->count] = (claim){path, owner, is_output, about.st_dev, about.st_ino};
    }
    all->count++;
}

/* The header of a WFDB record stands for its signal file too. */
static void add_claim(claims *all, const char *path, const char *owner, bool is_output) {
    claim_file(all, path, owner, is_output);
    if (!un_is_one_of(un_span_of(un_extension(path)), "hea|")) return;
    char *signals = un_pool_copy(all->pool, path);
    if (signals) memcpy(strrchr(signals, '.'), ".dat", sizeof ".dat");
    if (signals) claim_file(all, signals, owner, is_output);
}

static void gather_claims(claims *all, const cli_plan *plan, const char *list) {
    all->count = 0;
    if (list) add_claim(all, list, list, false);
    for (const cli_arguments *run = plan->runs; run < plan->runs + plan->count; run++) {
        for (size_t i = 0; i < run->input_count; i++)
            add_claim(all, run->inputs[i], run->inputs[0], false);
        for (size_t i = 0; cli_output_at(run, i); i++)
            add_claim(all, cli_output_at(run, i), run->inputs[0], true);
    }
}

static int compare_files(const claim *a, const claim *b) {
    if (a->device != b->device) return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode) return a->inode < b->inode ? -1 : 1;
    return a->inode ? 0 : strcmp(a->path, b->path);
}

/* Of the claims on one file, the inputs come first. */
static int compare_claims(const void *first, const void *second) {
    const claim *a = first, *b = second;
    int order = compare_files(a, b);
    if (order == 0) order = a->is_output - b->is_output;
    return order ? order : strcmp(a->owner, b->owner);
}

static un_status check_claims(const cli_plan *plan, const char *list, un_error *err) {
    claims all = {.pool = un_files_pool(plan->files)};
    gather_claims(&all, plan, list);
    all.items = un_pool_take(all.pool, all.count, sizeof *all.items);
    if (!all.pool->failed) gather_claims(&all, plan, list);
    if (all.pool->failed || !all.items) return UN_OUT_OF_MEMORY(err);
    qsort(all.items, all.count, sizeof *all.items, compare_claims);
    for (size_t i = 1; i < all.count; i++) {
        const claim *a = &all.items[i - 1], *b = &all.items[i];
        if (!b->is_output || compare_files(a, b) != 0) continue;
        if (!a->is_output)
            return UN_FAIL(err, UN_EINVAL,
                           "the output %s would replace the input %s; use another folder", b->path,
                           a->path);
        return UN_FAIL(err, UN_EINVAL,
                       "%s and %s would both be written to %s; inputs from different folders can "
                       "be kept apart with --keep-folders",
                       a->owner, b->owner, b->path);
    }
    return UN_OK;
}

static un_status check_endings(const cli_arguments *arguments, un_error *err) {
    for (size_t i = 0; i < arguments->setting_count; i++)
        if (arguments->settings[i].option == cli_output_of(arguments->job))
            return UN_FAIL(err, UN_EINVAL, "give either -o or --out-dir");
    const char *ending;
    for (size_t i = 0; (ending = cli_output_at(arguments, i)); i++)
        if (strchr(ending, '/') || strcmp(ending, "-") == 0)
            return UN_FAIL(err, UN_EINVAL,
                           "with --out-dir, \"%s\" would end each input's name; use a plain name",
                           ending);
    return UN_OK;
}

un_status cli_plan_outputs(cli_plan *plan, const cli_arguments *arguments, un_error *err) {
    UN_TRY(check_endings(arguments, err));
    for (size_t i = 0; i < plan->count; i++)
        UN_TRY(name_outputs(un_files_pool(plan->files), &plan->runs[i], err));
    return check_claims(plan, arguments->list, err);
}
