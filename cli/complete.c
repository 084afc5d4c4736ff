/* What a shell offers on Tab. The scripts in completions/ only pass the words on. */
#include <string.h>

#include "arguments.h"
#include "commands.h"
#include "help.h"

static void offer(FILE *to, const char *dashes, const char *word, size_t length,
                  const char *partial) {
    char candidate[64];
    snprintf(candidate, sizeof candidate, "%s%.*s", dashes, (int)length, word);
    if (strncmp(candidate, partial, strlen(partial)) == 0) fprintf(to, "%s\n", candidate);
}

/* The first word of each command's name, or the second word of those that begin with `first`. */
static void offer_commands(FILE *to, const char *first, const char *partial) {
    const un_job *job;
    for (size_t i = 0; (job = cli_command_at(i)); i++) {
        size_t length = strcspn(job->name, " ");
        const char *second = job->name + length + (job->name[length] != '\0');
        if (!first)
            offer(to, "", job->name, length, partial);
        else if (strlen(first) == length && strncmp(job->name, first, length) == 0)
            offer(to, "", second, strlen(second), partial);
    }
}

static const un_option *awaiting_value(const un_job *job, const char *word) {
    const un_option *row;
    for (size_t i = 0; (row = cli_option_at(job, i)); i++)
        if (strncmp(word, "--", 2) == 0 && strcmp(word + 2, row->name) == 0) break;
    return row && row->type != UN_OPT_FLAG ? row : NULL;
}

static void offer_arguments(FILE *to, const un_job *job, const char *last, const char *partial) {
    const un_option *row = awaiting_value(job, last);
    if (row) {
        for (size_t i = 0; row->choices && row->choices[i]; i++)
            offer(to, "", row->choices[i], strlen(row->choices[i]), partial);
    } else if (partial[0] == '-') {
        for (size_t i = 0; (row = cli_option_at(job, i)); i++)
            offer(to, "--", row->name, strlen(row->name), partial);
    }
}

void cli_print_completions(FILE *to, char **words, int count, const char *partial) {
    int used;
    const un_job *job = count ? cli_find_command(words, count, &used) : NULL;
    if (job)
        offer_arguments(to, job, words[count - 1], partial);
    else if (count <= 1)
        offer_commands(to, count ? words[0] : NULL, partial);
}
