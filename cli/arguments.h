/* The command line, parsed by the job's option table. */
#ifndef UN_CLI_ARGUMENTS_H
#define UN_CLI_ARGUMENTS_H

#include "base/memory.h"
#include "unnoise/job.h"

typedef struct {
    const un_option *option;
    const char *value;
    bool for_files; /* A row of un_file_option_table. */
} cli_setting;

typedef struct {
    const un_job *job;
    char **inputs;
    size_t input_count;
    cli_setting *settings; /* For the job and its files, in the order given. */
    size_t setting_count;
    const char *report, *report_channel; /* Or NULL. */
    const char *out_dir, *list;          /* Or NULL. */
    uint32_t json, quiet, help, skip_done, keep_folders;
} cli_arguments;

/* The options that belong to the command, not to a job. They describe cli_arguments. */
extern const un_option cli_options[], cli_batch_options[];

static inline bool cli_is_written(const un_option *row) {
    return row->type == UN_OPT_SINK || row->type == UN_OPT_DOCUMENT_OUT;
}

/* The job's row for -o, if that takes samples. Only such a job can run on many files. */
const un_option *cli_output_of(const un_job *job);
/* Every option that a command takes: the job's, the files', then its own. NULL past the last. */
const un_option *cli_option_at(const un_job *job, size_t index);

/* argv[0] is the last word of the job's name. */
un_status cli_parse(cli_arguments *arguments, const un_job *job, int argc, char **argv,
                    un_pool *pool, un_error *err);

#endif
