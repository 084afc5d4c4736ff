#include "commands.h"

#include <stdio.h>
#include <string.h>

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
