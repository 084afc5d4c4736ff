/* Text that grows, and numbers read the same in every locale. */
#ifndef UN_BASE_TEXT_H
#define UN_BASE_TEXT_H

#include <stdarg.h>

#include "base/memory.h"
#include "base/status.h"

/* Start from {0}, append, then test `failed` once. */
typedef struct {
    char *data; /* NULL until something is appended. */
    size_t length, capacity;
    bool failed;
} un_text;

UN_PRINTF(2, 3) void un_text_append(un_text *text, const char *format, ...);
UN_PRINTF(2, 0) void un_text_vappend(un_text *text, const char *format, va_list arguments);
void un_text_free(un_text *text);

/* NULL, and the pool has failed, if memory runs out. */
UN_PRINTF(2, 3) char *un_pool_format(un_pool *pool, const char *format, ...);
UN_PRINTF(2, 0) char *un_pool_vformat(un_pool *pool, const char *format, va_list arguments);

static inline const char *un_plural(int64_t count) { return count == 1 ? "" : "s"; }

/* True if the whole of `text` is a number, with a point as its decimal mark. */
bool un_parse_number(const char *text, double *number);

#endif
