#include "io/words.h"

#include <errno.h>
#include <iconv.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/common.h"

un_span un_span_of(const char *text) { return (un_span){text, text + strlen(text)}; }

un_span un_trim(un_span span) {
    while (span.start < span.end && un_is_blank(*span.start)) span.start++;
    while (span.start < span.end && un_is_blank(span.end[-1])) span.end--;
    return span;
}

bool un_same_text(un_span a, un_span b) {
    return un_span_length(a) == un_span_length(b) && !memcmp(a.start, b.start, un_span_length(a));
}

bool un_is_one_of(un_span word, const char *list) {
    size_t length = un_span_length(word);
    for (const char *bar; (bar = strchr(list, '|')); list = bar + 1)
        if ((size_t)(bar - list) == length && strncasecmp(list, word.start, length) == 0)
            return true;
    return false;
}

static bool is_in_word(char c) { return un_is_letter(c) || (c & 0x80); }

bool un_mentions(const char *text, const char *list) {
    for (const char *end = text; end && *end; text = end) {
        while (*text && !is_in_word(*text)) text++;
        for (end = text; is_in_word(*end);) {
            bool was_lower = *end >= 'a';
            end++;
            if (was_lower && *end >= 'A' && *end <= 'Z') break; /* As in "elapsedTime". */
        }
        if (end > text && un_is_one_of((un_span){text, end}, list)) return true;
    }
    return false;
}

/* `to` is left as long as the part that could be converted. */
static bool recode(const char *encoding, un_span text, char *to, size_t room) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1) return false; /* NOLINT(performance-no-int-to-ptr) */
    char *from = (char *)text.start;
    size_t left = un_span_length(text);
    bool valid = iconv(converter, &from, &left, &to, &room) != (size_t)-1 || errno == E2BIG;
    *to = '\0';
    iconv_close(converter);
    return valid;
}

const char *un_label(un_pool *pool, un_span text) {
    char label[UN_MAX_LABEL + 1] = "";
    text = un_trim(text);
    /* No format here states its encoding, and instruments write the micro sign in both. */
    if (!recode("UTF-8", text, label, UN_MAX_LABEL))
        recode("ISO-8859-1", text, label, UN_MAX_LABEL);
    for (unsigned char *c = (unsigned char *)label; *c; c++) {
        if (c[0] == 0xC2 && c[1] < 0xA0) c[0] = c[1] = ' ';
        if (*c < ' ' || *c == 0x7F) *c = ' ';
    }
    return *label ? un_pool_copy(pool, label) : NULL;
}

const char *un_quote(char quote[UN_QUOTE_BYTES], un_span text) {
    text = un_trim(text);
    size_t length = un_min(un_span_length(text), UN_QUOTE_BYTES - sizeof "...");
    for (size_t i = 0; i < length; i++)
        quote[i] = text.start[i] >= ' ' && text.start[i] <= '~' ? text.start[i] : '?';
    snprintf(quote + length, sizeof "...", "%s", length < un_span_length(text) ? "..." : "");
    return quote;
}

char un_take_ascii(un_span *text) {
    enum { CONTINUATION = 0x80, LEAD = 0xC0, MICRO = 0xB5, MU = 0x3BC };
    unsigned code = (unsigned char)*text->start++;
    if (code < CONTINUATION) return code < ' ' || code > '~' ? ' ' : (char)code;
    for (bool leads = code >= LEAD; leads && text->start < text->end; text->start++) {
        if ((*text->start & LEAD) != CONTINUATION) break;
        code = (code & 0x1F) << 6 | (*text->start & 0x3F);
    }
    return code == MICRO || code == MU ? 'u' : '_';
}

const char *un_extension(const char *path) {
    const char *point = strrchr(path, '.');
    return point && !strchr(point, '/') ? point + 1 : "";
}

void un_note(un_notes *notes, const char *format, ...) {
    char sentence[sizeof notes->text];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    size_t used = strlen(notes->text);
    if (used + length + 2 > sizeof notes->text || strstr(notes->text, sentence)) return;
    if (used) notes->text[used++] = ' ';
    memcpy(notes->text + used, sentence, length + 1);
}
