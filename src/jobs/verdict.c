#include "jobs/verdict.h"

bool un_verdict_init(un_verdict *verdict, const char *job) {
    *verdict = (un_verdict){.facts = cJSON_CreateObject()};
    un_fact(verdict, "job", cJSON_CreateString(job));
    verdict->notices = un_fact(verdict, "notices", cJSON_CreateArray());
    return !verdict->failed;
}

un_status un_verdict_close(un_verdict *verdict, un_error *err) {
    un_fact(verdict, "verdict", cJSON_CreateString(verdict->words.data ? verdict->words.data : ""));
    verdict->json = cJSON_PrintUnformatted(verdict->facts);
    bool failed = verdict->failed || verdict->words.failed || !verdict->json;
    return failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

void un_verdict_free(un_verdict *verdict) {
    un_text_free(&verdict->words);
    cJSON_Delete(verdict->facts);
    cJSON_free(verdict->json);
}

void un_say(un_verdict *verdict, const char *format, ...) {
    if (verdict->words.length) un_text_append(&verdict->words, "\n");
    va_list arguments;
    va_start(arguments, format);
    un_text_vappend(&verdict->words, format, arguments);
    va_end(arguments);
}

void un_notice(un_verdict *verdict, const char *subject, const char *text) {
    if (!text || !*text) return;
    size_t start = verdict->words.length + (verdict->words.length > 0);
    un_say(verdict, "%s: %s", subject, text);
    if (!verdict->words.failed)
        un_fact_in(verdict, verdict->notices, NULL,
                   cJSON_CreateString(verdict->words.data + start));
}

cJSON *un_fact_in(un_verdict *verdict, cJSON *parent, const char *key, cJSON *item) {
    return un_json_add(parent, key, item, &verdict->failed);
}

cJSON *un_fact(un_verdict *verdict, const char *key, cJSON *item) {
    return un_fact_in(verdict, verdict->facts, key, item);
}
