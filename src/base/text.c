#include "base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

static bool reserve(un_text *text, size_t bytes) {
    if (bytes <= text->capacity) return true;
    char *larger = un_alloc(bytes, 2);
    if (!larger) return false;
    if (text->data) memcpy(larger, text->data, text->length);
    un_free(text->data);
    text->data = larger;
    text->capacity = 2 * bytes;
    return true;
}

void un_text_vappend(un_text *text, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int added = vsnprintf(NULL, 0, format, arguments);
    if (added >= 0 && reserve(text, text->length + (size_t)added + 1))
        text->length += (size_t)vsnprintf(text->data + text->length, added + 1U, format, again);
    else
        text->failed = true;
    va_end(again);
}

void un_text_append(un_text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    un_text_vappend(text, format, arguments);
    va_end(arguments);
}

void un_text_free(un_text *text) {
    un_free(text->data);
    *text = (un_text){0};
}

char *un_pool_vformat(un_pool *pool, const char *format, va_list arguments) {
    un_text text = {0};
    un_text_vappend(&text, format, arguments);
    char *copy = text.failed ? NULL : un_pool_copy(pool, text.data);
    un_text_free(&text);
    pool->failed |= !copy;
    return copy;
}

char *un_pool_format(un_pool *pool, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = un_pool_vformat(pool, format, arguments);
    va_end(arguments);
    return text;
}

bool un_parse_number(const char *text, double *number) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) return false;
    char *end;
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && *end == '\0';
}
