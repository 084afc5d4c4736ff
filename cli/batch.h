/* --out-dir: one job on many files, on all cores. */
#ifndef UN_CLI_BATCH_H
#define UN_CLI_BATCH_H

#include "arguments.h"
#include "io/files.h"

/* Whether any option for many files was given. */
bool cli_is_batch(const cli_arguments *arguments);
/* Tells how each file went, and fails if any did. */
un_status cli_run_batch(const cli_arguments *arguments, un_error *err);

/* The runs of a batch, each as if it were a command line of its own. */
typedef struct {
    cli_arguments *runs;
    size_t count;
    un_files *files; /* Holds the list, and in its pool all of the above. */
} cli_plan;

/* Fills in each run's inputs, from the operands or the list. */
un_status cli_plan_inputs(cli_plan *plan, const cli_arguments *arguments, un_error *err);
/* Names each run's outputs, and fails if one would replace an input or another output. */
un_status cli_plan_outputs(cli_plan *plan, const cli_arguments *arguments, un_error *err);
/* A run's main output is the first. NULL past the last. */
const char *cli_output_at(const cli_arguments *run, size_t index);

#endif
