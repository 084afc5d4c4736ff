#include "commands.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "demo.h"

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
un_status cli_no_such_command(const char *word, un_error *err) {
    un_text like = {0};
    const un_job *job;
    for (size_t i = 0; (job = cli_command_at(i)); i++)
        if (strncmp(job->name, word, strlen(word)) == 0)
            un_text_append(&like, "%s%s", like.length ? " or " : "; use ", job->name);
    un_explain(err, "there is no command \"%s\"%s", word, like.data ? like.data : "");
    un_text_free(&like);
    return UN_EINVAL;
}
