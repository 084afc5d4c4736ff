/* Text that comes from files, and the notices that go to the user. */
#ifndef UN_IO_WORDS_H
#define UN_IO_WORDS_H

#include "base/text.h"

#define UN_UTF8_MARK "\xEF\xBB\xBF"

/* A piece of a longer text. */
typedef struct {
    const char *start, *end;
} un_span;

static inline size_t un_span_length(un_span span) { return (size_t)(span.end - span.start); }
static inline bool un_is_digit(char c) { return c >= '0' && c <= '9'; }
static inline bool un_is_letter(char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; }
/* Loggers leave stray NULs, and some pad their fields with them. */
static inline bool un_is_blank(char c) { return c == ' ' || c == '\t' || c == '\0'; }

un_span un_span_of(const char *text);
un_span un_trim(un_span span);
bool un_same_text(un_span a, un_span b);
/* `list` is words with a bar after each: "s|sec|". Letter case is ignored. */
bool un_is_one_of(un_span word, const char *list);
/* Whether any run of letters in `text` is in the list. */
bool un_mentions(const char *text, const char *list);

enum { UN_MAX_LABEL = 255, UN_QUOTE_BYTES = 44 };

/* Trimmed, as UTF-8 without control characters. NULL if it is empty, or if the pool fails. */
const char *un_label(un_pool *pool, un_span text);
/* The start of `text` in plain ASCII, for a message. Returns `quote`. */
const char *un_quote(char quote[UN_QUOTE_BYTES], un_span text);
#define UN_QUOTE(text) un_quote((char[UN_QUOTE_BYTES]){0}, text)

/* Takes one character of UTF-8 or Latin-1 off the text, and gives its stand-in in ASCII. */
char un_take_ascii(un_span *text);

/* What follows the last point of the file's name, or "". */
const char *un_extension(const char *path);

typedef struct {
    char text[2048];
} un_notes;

/* Adds a sentence, unless it is there already or there is no room. */
UN_PRINTF(2, 3) void un_note(un_notes *notes, const char *format, ...);

#endif
