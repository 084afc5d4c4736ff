/* What a run found, in plain words and as facts for JSON.
 * A failed allocation is remembered, and reported when the verdict is closed. */
#ifndef UN_JOBS_VERDICT_H
#define UN_JOBS_VERDICT_H

#include "base/json.h"
#include "base/text.h"

typedef struct {
    un_text words;
    cJSON *facts, *notices;
    char *json;
    bool failed;
} un_verdict;

bool un_verdict_init(un_verdict *verdict, const char *job);
un_status un_verdict_close(un_verdict *verdict, un_error *err);
void un_verdict_free(un_verdict *verdict);

/* Adds a line of whole sentences. The first line should say how the job went. */
UN_PRINTF(2, 3) void un_say(un_verdict *verdict, const char *format, ...);
/* Passes on what a source or a sink has to say. Accepts a NULL `text`. */
void un_notice(un_verdict *verdict, const char *subject, const char *text);

/* As un_json_add. */
cJSON *un_fact_in(un_verdict *verdict, cJSON *parent, const char *key, cJSON *item);
/* At the top level. Keys are in snake case and end with their unit; NaN becomes null. */
cJSON *un_fact(un_verdict *verdict, const char *key, cJSON *item);

#endif
