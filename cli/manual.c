/* The manual page, made from the option tables. */
#include "arguments.h"
#include "commands.h"
#include "help.h"
#include "io/options.h"

/* A line of plain text, in which a line break begins a paragraph. */
static void print_escaped(FILE *to, const char *text) {
    fputs("\\&", to);
    for (; *text; text++) {
        if (*text == '\n' && text[1] == '\n') continue;
        if (*text == '\n')
            fputs("\n.PP\n\\&", to);
        else if (*text == '\\')
            fputs("\\e", to);
        else
            fprintf(to, "%s%c", *text == '-' ? "\\" : "", *text);
    }
}

/* Prints the text as a line, and frees it. */
static un_status print_made(FILE *to, un_text *text, un_error *err) {
    bool failed = text->failed;
    if (!failed) print_escaped(to, text->data);
    fputc('\n', to);
    un_text_free(text);
    return failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static un_status print_option(FILE *to, const un_option *row, un_error *err) {
    fputs(".TP\n", to);
    if (row->letter) fprintf(to, "\\fB\\-%c\\fR, ", row->letter);
    fputs("\\fB\\-\\-", to);
    print_escaped(to, row->name);
    if (row->type != UN_OPT_FLAG) fprintf(to, "\\fI %s", cli_value_name(row));
    fputs("\\fR\n", to);
    un_text text = {0};
    cli_describe_option(&text, row);
    return print_made(to, &text, err);
}

/* All commands share the very rows of their common options. */
static bool is_common(const un_option *row) {
    for (size_t j = 0; cli_command_at(j); j++) {
        const un_option *other;
        for (size_t i = 0; (other = un_job_option(cli_command_at(j), i)) && other != row;) i++;
        if (!other) return false;
    }
    return true;
}

static un_status print_job_options(FILE *to, const un_job *job, bool common, un_error *err) {
    const un_option *row;
    for (size_t i = 0; (row = un_job_option(job, i)); i++)
        if (is_common(row) == common) UN_TRY(print_option(to, row, err));
    return UN_OK;
}

static un_status print_job(FILE *to, const un_job *job, un_error *err) {
    un_text usage = {0}, about = {0};
    fputs(".SS\n", to);
    cli_describe_usage(&usage, job);
    UN_TRY(print_made(to, &usage, err));
    un_text_append(&about, "To %s.\n%s", job->summary, job->description);
    UN_TRY(print_made(to, &about, err));
    return print_job_options(to, job, false, err);
}

static un_status print_section(FILE *to, const char *title, const un_option *table, un_error *err) {
    fprintf(to, ".SH %s\n", title);
    for (const un_option *row = table; row->name; row++) UN_TRY(print_option(to, row, err));
    return UN_OK;
}

un_status cli_print_manual(FILE *to, un_error *err) {
    fprintf(to,
            ".TH UNNOISE 1 \"\" \"unnoise %s\"\n.ad l\n.nh\n"
            ".SH NAME\nunnoise \\- remove noise from sound, ECG/EEG and sensor recordings\n"
            ".SH SYNOPSIS\n.B unnoise\n.I COMMAND\n.RI [ ARGUMENT ...]\n"
            ".SH DESCRIPTION\nAn output has its input's length, rate, channels and units, in the "
            "format that its extension names.\nIt appears whole or not at all, and never replaces "
            "an input.\nThe name \\fB\\-\\fR is a pipe.\nEach run ends with a verdict on standard "
            "error.\n.SH COMMANDS\n",
            un_version());
    for (size_t i = 0; cli_command_at(i); i++) UN_TRY(print_job(to, cli_command_at(i), err));
    UN_TRY(print_section(to, "OPTIONS OF EVERY COMMAND", cli_options, err));
    UN_TRY(print_job_options(to, cli_command_at(0), true, err));
    UN_TRY(print_section(to, "MANY FILES", cli_batch_options, err));
    UN_TRY(print_section(to, "FILE OPTIONS", un_file_option_table, err));
    fputs(".SH EXIT STATUS\n0 if all was done, 1 for bad data or failed input or output, "
          "2 for bad usage.\n",
          to);
    return UN_OK;
}
