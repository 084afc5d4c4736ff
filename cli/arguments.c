#include "arguments.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

#include "base/status.h"
#include "io/options.h"

const un_option cli_options[] = {
    {.name = "report",
     .type = UN_OPT_TEXT,
     .offset = offsetof(cli_arguments, report),
     .value_name = "FILE.html",
     .help = "write a page that shows and plays what was done",
     .advice = "It holds some seconds of the recording."},
    {.name = "report-channel",
     .type = UN_OPT_TEXT,
     .offset = offsetof(cli_arguments, report_channel),
     .value_name = "C",
     .help = "the channel that the page shows, if not the first that is worked on"},
    {.name = "json",
     .type = UN_OPT_FLAG,
     .offset = offsetof(cli_arguments, json),
     .help = "print the verdict's facts as JSON on standard output"},
    {.name = "quiet",
     .letter = 'q',
     .type = UN_OPT_FLAG,
     .offset = offsetof(cli_arguments, quiet),
     .help = "print no progress and no verdict"},
    {.name = "help",
     .letter = 'h',
     .type = UN_OPT_FLAG,
     .offset = offsetof(cli_arguments, help),
     .help = "show this help"},
    {0},
};

const un_option cli_batch_options[] = {
    {.name = "out-dir",
     .type = UN_OPT_TEXT,
     .offset = offsetof(cli_arguments, out_dir),
     .value_name = "DIR",
     .help = "in place of -o: work on each input alone, and write it here under its own name",
     .advice = "--format changes its extension. The name of any other output becomes an ending: "
               "--report r.html writes DIR/NAME.r.html."},
    {.name = "list",
     .type = UN_OPT_TEXT,
     .offset = offsetof(cli_arguments, list),
     .value_name = "FILE",
     .help = "take the inputs from this file, a line for each run",
     .advice = "A tab, a comma or a semicolon parts a primary from its references."},
    {.name = "skip-done",
     .type = UN_OPT_FLAG,
     .offset = offsetof(cli_arguments, skip_done),
     .help = "pass over a file whose outputs exist, unless it has changed since"},
    {.name = "keep-folders",
     .type = UN_OPT_FLAG,
     .offset = offsetof(cli_arguments, keep_folders),
     .help = "write each output under its input's whole path within DIR"},
    {0},
};

const un_option *cli_output_of(const un_job *job) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++)
        if (row->letter == 'o' && row->type == UN_OPT_SINK) break;
    return row;
}

static size_t count_job_options(const un_job *job) {
    size_t count = 0;
    while (un_job_option(job, count)) count++;
    return count;
}

const un_option *cli_option_at(const un_job *job, size_t index) {
    if (un_job_option(job, index)) return un_job_option(job, index);
    index -= count_job_options(job);
    const un_option *tables[] = {un_file_option_table, cli_options,
                                 cli_output_of(job) ? cli_batch_options : NULL, NULL};
    for (size_t t = 0; tables[t]; t++)
        for (const un_option *row = tables[t]; row->name; row++)
            if (index-- == 0) return row;
    return NULL;
}

enum { MAX_ROWS = 128, FIRST_CODE = UCHAR_MAX + 1 };

typedef struct {
    const un_option *rows[MAX_ROWS];
    struct option flags[MAX_ROWS + 1];
    char letters[2 * MAX_ROWS + 3];
    size_t count, job_count, setting_count; /* The job's rows, the files', then the command's. */
} grammar;

static void add_row(grammar *g, const un_option *row) {
    bool takes_value = row->type != UN_OPT_FLAG;
    int code = row->letter ? row->letter : FIRST_CODE + (int)g->count;
    g->flags[g->count] = (struct option){row->name, takes_value, NULL, code};
    g->rows[g->count++] = row;
    char *end = strchr(g->letters, '\0');
    if (row->letter) end[0] = row->letter, end[1] = takes_value ? ':' : '\0';
}

static void take(cli_arguments *arguments, const grammar *g, int code) {
    size_t index = 0;
    while (index < g->count && g->flags[index].val != code) index++;
    if (index == g->count) return;
    const un_option *row = g->rows[index];
    bool is_flag = row->type == UN_OPT_FLAG;
    void *field = (char *)arguments + (index < g->setting_count ? 0 : row->offset);
    if (index < g->setting_count)
        arguments->settings[arguments->setting_count++] =
            (cli_setting){row, is_flag ? "true" : optarg, index >= g->job_count};
    else if (is_flag)
        *(uint32_t *)field = 1;
    else
        *(const char **)field = optarg;
}

un_status cli_parse(cli_arguments *arguments, const un_job *job, int argc, char **argv,
                    un_pool *pool, un_error *err) {
    enum { OPERAND = 1 };
    grammar g = {.letters = "-:"}; /* Operands come in order; a missing value comes as ':'. */
    g.job_count = count_job_options(job);
    for (const un_option *row; (row = cli_option_at(job, g.count));) {
        if (row == cli_options) g.setting_count = g.count;
        add_row(&g, row);
    }

    *arguments = (cli_arguments){.job = job};
    arguments->inputs = un_pool_take(pool, (size_t)argc, sizeof *arguments->inputs);
    arguments->settings = un_pool_take(pool, (size_t)argc, sizeof *arguments->settings);
    if (pool->failed) return UN_OUT_OF_MEMORY(err);
    opterr = 0;
    for (int code, at = 1; (code = getopt_long(argc, argv, g.letters, g.flags, NULL)) != -1;
         at = optind) {
        if (code == ':') return UN_FAIL(err, UN_EINVAL, "%s needs a value", argv[at]);
        if (code == '?') return UN_FAIL(err, UN_EINVAL, "%s has no option %s", job->name, argv[at]);
        if (code == OPERAND)
            arguments->inputs[arguments->input_count++] = optarg;
        else
            take(arguments, &g, code);
    }
    while (optind < argc) arguments->inputs[arguments->input_count++] = argv[optind++];
    return UN_OK;
}
