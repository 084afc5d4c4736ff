#include "help.h"

#include <string.h>

#include "arguments.h"
#include "base/option_text.h"
#include "commands.h"
#include "io/options.h"

enum { PAGE_WIDTH = 80, OPTION_INDENT = 26, JOB_INDENT = 16 };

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

static void describe_choices(un_text *text, const un_option *row) {
    for (size_t i = 0; row->choices && row->choices[i]; i++)
        un_text_append(text, "%s%s%s", i ? ", " : ": ", row->choices[i],
                       (double)i == row->def && !row->required ? " (default)" : "");
}

const char *cli_value_name(const un_option *row) {
    return row->value_name ? row->value_name : "NAME";
}

void cli_describe_option(un_text *text, const un_option *row) {
    un_text_append(text, "%s", row->help);
    describe_choices(text, row);
    un_option_describe_range(text, row);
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

void cli_print_overview(FILE *to) {
    fputs("usage: unnoise COMMAND [ARGUMENT...]\n\n"
          "Removes noise from sound, ECG/EEG and sensor recordings.\n\n",
          to);
    const un_job *job;
    for (size_t i = 0; (job = cli_command_at(i)); i++)
        print_wrapped(to, fprintf(to, "  %s", job->name), JOB_INDENT, job->summary);
    fputs("\n'unnoise COMMAND --help' lists a command's options.\n", to);
}
