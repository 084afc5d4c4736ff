#include "help.h"

#include <math.h>
#include <string.h>

#include "arguments.h"
#include "base/text.h"
#include "demo.h"
#include "io/options.h"

enum { PAGE_WIDTH = 80, OPTION_INDENT = 26, JOB_INDENT = 16 };
static const double UNTOLD_LIMIT = 1e9;

/* Continues a line that has reached `column`, and wraps at spaces. */
static void print_wrapped(FILE *to, int column, int indent, const char *text) {
    if (column > indent - 2 && indent) fputc('\n', to), column = 0;
    for (bool first = true; *text; first = false) {
        int length = (int)strcspn(text, " \n");
        if (!first && column + 1 + length > PAGE_WIDTH) fputc('\n', to), column = 0;
        int gap = column < indent ? indent - column : column > 0;
        column += fprintf(to, "%*s%.*s", gap, "", length, text);
        for (text += length; *text == ' ' || *text == '\n'; text++)
            if (*text == '\n') fputc('\n', to), column = 0;
    }
    fputc('\n', to);
}

static void describe_values(un_text *text, const un_option *row) {
    if (row->type == UN_OPT_CHOICE) {
        for (size_t i = 0; row->choices[i]; i++)
            un_text_append(text, "%s%s%s", i ? ", " : ": ", row->choices[i],
                           (double)i == row->def && !row->required ? " (default)" : "");
    } else if (row->type == UN_OPT_COUNT || row->type == UN_OPT_REAL) {
        /* A limit that nobody meets is only clutter. The error names it if someone does. */
        bool has_range = row->max < UNTOLD_LIMIT,
             has_default = !row->off_by_default && !row->required;
        if (!has_range && !has_default) return;
        un_text_append(text, " (");
        if (has_range)
            un_text_append(text, "%.10g to %.10g%s", row->min, row->max, has_default ? "; " : "");
        if (has_default && row->def >= row->min)
            un_text_append(text, "default %.10g", row->def);
        else if (has_default)
            un_text_append(text, "chosen automatically");
        un_text_append(text, ")");
    }
}

const char *cli_value_name(const un_option *row) {
    return row->value_name ? row->value_name : "NAME";
}

void cli_describe_option(un_text *text, const un_option *row) {
    un_text_append(text, "%s", row->help);
    describe_values(text, row);
    if (row->advice) un_text_append(text, ". %s", row->advice);
}

void cli_describe_usage(un_text *text, const un_job *job) {
    un_text_append(text, "unnoise %s %s", job->name, job->inputs);
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++) {
        if (!row->required) continue;
        if (row->letter)
            un_text_append(text, " -%c %s", row->letter, cli_value_name(row));
        else
            un_text_append(text, " --%s %s", row->name, cli_value_name(row));
    }
    un_text_append(text, " [OPTION...]");
}

static void print_option(FILE *to, const un_option *row) {
    int column = fprintf(to, "  ");
    if (row->letter) column += fprintf(to, "-%c, ", row->letter);
    column += fprintf(to, "--%s", row->name);
    if (row->type != UN_OPT_FLAG) column += fprintf(to, " %s", cli_value_name(row));
    un_text text = {0};
    cli_describe_option(&text, row);
    print_wrapped(to, column, OPTION_INDENT, text.failed ? row->help : text.data);
    un_text_free(&text);
}

void cli_print_help(FILE *to, const un_job *job) {
    const un_option *row;
    un_text usage = {0};
    cli_describe_usage(&usage, job);
    fprintf(to, "usage: %s\n\n", usage.failed ? job->name : usage.data);
    un_text_free(&usage);
    print_wrapped(to, 0, 0, job->description);
    fputc('\n', to);
    for (size_t i = 0; (row = un_job_option(job, i)); i++) print_option(to, row);
    for (row = cli_options; row->name; row++) print_option(to, row);
    if (cli_output_of(job)) {
        fputs("\nFor many files:\n", to);
        for (row = cli_batch_options; row->name; row++) print_option(to, row);
    }
    fputs("\nFor files that do not tell all about themselves:\n", to);
    for (row = un_file_option_table; row->name; row++) print_option(to, row);
}

const un_job *cli_command_at(size_t index) {
    if (un_job_at(index)) return un_job_at(index);
    return un_job_at(index - 1) ? cli_demo_job : NULL;
}

const un_job *cli_find_command(char **words, int count, int *used) {
    char name[64];
    *used = 2;
    snprintf(name, sizeof name, "%s %s", words[0], count > 1 ? words[1] : "");
    if (un_job_find(name)) return un_job_find(name);
    *used = 1;
    return strcmp(words[0], cli_demo_job->name) == 0 ? cli_demo_job : un_job_find(words[0]);
}

void cli_print_overview(FILE *to) {
    fputs("usage: unnoise COMMAND [ARGUMENT...]\n\n"
          "Removes noise from sound, ECG/EEG and sensor recordings.\n\n",
          to);
    const un_job *job;
    for (size_t i = 0; (job = cli_command_at(i)); i++)
        print_wrapped(to, fprintf(to, "  %s", job->name), JOB_INDENT, job->summary);
    fputs("\n'unnoise COMMAND --help' lists a command's options.\n", to);
}
