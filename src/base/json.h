/* cJSON, with its failed allocations told from its other failures. */
#ifndef UN_BASE_JSON_H
#define UN_BASE_JSON_H

#include <cjson/cJSON.h>
#include <errno.h>

#include "base/status.h"

/* Adds `item` to an object under `key`, or to an array if `key` is NULL, and returns it. If
 * `parent` or `item` is NULL, as after a failed allocation, it sets *failed. */
static inline cJSON *un_json_add(cJSON *parent, const char *key, cJSON *item, bool *failed) {
    if (key ? cJSON_AddItemToObject(parent, key, item) : cJSON_AddItemToArray(parent, item))
        return item;
    cJSON_Delete(item);
    *failed = true;
    return NULL;
}

/* *parsed is NULL if the text is not JSON. */
static inline un_status un_json_parse(const char *text, cJSON **parsed, un_error *err) {
    errno = 0;
    *parsed = cJSON_ParseWithOpts(text, NULL, true);
    return !*parsed && errno == ENOMEM ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

/* Both accept NULL. What is missing or no number is NaN. */
static inline const cJSON *un_item(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}
static inline double un_number(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(un_item(object, key));
}

#endif
