#include <iconv.h>

#include "base/common.h"
#include "base/descriptor.h"
#include "io/table/text.h"

enum { FIRST_CAPACITY = 1 << 17, LONGEST_LINE = 64 << 20, LONGEST_QUOTE = 1024, WINDOW = 256 };

/* Reads on until `wanted` bytes lie ready from the line's start, or the input ends. */
static un_status fill(un_lines *lines, size_t wanted, un_error *err) {
    while (lines->filled - lines->start < wanted && !lines->ended) {
        size_t ready = lines->filled - lines->start, got;
        if (ready > LONGEST_LINE)
            return UN_FAIL(err, UN_EDATA,
                           "%s, line %lld: it is longer than %d MiB; write one frame a line",
                           lines->input->name, (long long)lines->number, LONGEST_LINE >> 20);
        if (lines->filled == lines->capacity) {
            char *to = lines->buffer;
            if (lines->pinned || 2 * ready >= lines->capacity) {
                lines->capacity = un_max(FIRST_CAPACITY, 4 * ready);
                to = un_pool_take(lines->pool, lines->capacity, 1);
            }
            if (!to) return UN_OUT_OF_MEMORY(err);
            if (ready) memmove(to, lines->buffer + lines->start, ready);
            lines->buffer = to;
            lines->start = 0;
            lines->filled = ready;
        }
        UN_TRY(un_input_read_some(
            lines->input, lines->offset + (int64_t)ready, lines->buffer + lines->filled,
            un_min(FIRST_CAPACITY, lines->capacity - lines->filled), &got, err));
        lines->filled += got;
        lines->ended = got == 0;
    }
    return UN_OK;
}

/* The byte `at` bytes into the line, or -1 past the end of the input. */
static un_status peek(un_lines *lines, size_t at, int *byte, un_error *err) {
    UN_TRY(fill(lines, at + 1, err));
    *byte = lines->start + at < lines->filled ? (uint8_t)lines->buffer[lines->start + at] : -1;
    return UN_OK;
}

static size_t length_before(const char *text, size_t length, char end) {
    const char *found = memchr(text, end, length);
    return found ? (size_t)(found - text) : length;
}

/* Moves *length on to the next line end. */
static un_status find_end(un_lines *lines, size_t *length, un_error *err) {
    for (;;) {
        UN_TRY(fill(lines, *length + 1, err));
        size_t window = un_min(WINDOW, lines->filled - lines->start - *length);
        if (window == 0) return UN_OK;
        const char *text = lines->buffer + lines->start + *length;
        size_t count = length_before(text, length_before(text, window, '\n'), '\r');
        if (lines->also_ends) count = length_before(text, count, lines->also_ends);
        *length += count;
        if (count < window) return UN_OK;
    }
}

static bool parts_cells(int c) { return c == ',' || c == ';' || c == '\t' || c == '|' || c == ' '; }

static bool ends_within_quotes(const char *text, size_t from, size_t length) {
    bool within = false;
    for (size_t i = from + length_before(text + from, length - from, '"'); i < length; i++)
        if (text[i] == '"')
            within = !within && (i == 0 || parts_cells(text[i - 1]) || text[i - 1] == '"');
    return within;
}

/* Takes in the rest of a quoted cell, if it closes soon and properly. A stray quote does not. */
static un_status close_quotes(un_lines *lines, size_t *length, bool *closed, un_error *err) {
    *closed = false;
    for (size_t at = *length, breaks = 0; at < *length + LONGEST_QUOTE; at++) {
        int byte, next;
        UN_TRY(peek(lines, at, &byte, err));
        breaks += byte == '\n';
        if (byte != '"') continue;
        UN_TRY(peek(lines, ++at, &next, err));
        if (next == '"') continue;
        *closed = parts_cells(next) || next == '\r' || next == '\n' || next < 0;
        if (*closed) *length = at, lines->number += (int64_t)breaks;
        break;
    }
    return UN_OK;
}

/* Python on Windows has often written CR CR LF. */
static un_status measure_line_end(un_lines *lines, size_t length, size_t *bytes, un_error *err) {
    int first, next = 0;
    UN_TRY(peek(lines, length, &first, err));
    *bytes = first >= 0;
    lines->number += first == '\r' || first == '\n';
    for (size_t ahead = 1; first == '\r' && ahead <= 2; ahead++) {
        UN_TRY(peek(lines, length + ahead, &next, err));
        if (next == '\n') *bytes = ahead + 1;
        if (next != '\r') break;
    }
    return UN_OK;
}

un_status un_lines_next(un_lines *lines, un_line *line, un_error *err) {
    size_t length = 0, end_bytes;
    *line = (un_line){.offset = lines->offset, .number = lines->number};
    for (bool goes_on = true; goes_on;) {
        size_t from = length;
        UN_TRY(find_end(lines, &length, err));
        goes_on =
            !lines->also_ends && ends_within_quotes(lines->buffer + lines->start, from, length);
        if (goes_on) UN_TRY(close_quotes(lines, &length, &goes_on, err));
    }
    UN_TRY(measure_line_end(lines, length, &end_bytes, err));
    if (length + end_bytes == 0) return UN_OK;
    const char *start = lines->buffer + lines->start;
    line->text = (un_span){start, start + length};
    line->after = start + length + end_bytes;
    lines->start += length + end_bytes;
    lines->offset += (int64_t)(length + end_bytes);
    return UN_OK;
}

static un_status recode(un_input *input, iconv_t converter, un_input *copy, un_error *err) {
    char wide[1 << 13], narrow[2 * sizeof wide];
    for (int64_t offset = 0;;) {
        size_t got, room = sizeof narrow;
        UN_TRY(un_input_read(input, offset, wide, sizeof wide, &got, err));
        char *from = wide, *to = narrow;
        if (iconv(converter, &from, &got, &to, &room) == (size_t)-1 && errno == EILSEQ)
            return UN_FAIL(err, UN_EDATA, "%s is damaged UTF-16; save it as UTF-8", input->name);
        if (from == wide) return UN_OK;
        UN_TRY(
            un_write_all(copy->descriptor, UN_TEMPORARY_NAME, narrow, (size_t)(to - narrow), err));
        offset += from - wide;
        copy->size += to - narrow;
    }
}

static un_status copy_as_utf8(un_input *input, un_files *files, un_error *err) {
    un_input copy = {.name = input->name};
    UN_TRY(un_files_open_temporary(files, &copy.descriptor, err));
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1) return un_system_failure("decode", input->name, err);
    un_status status = recode(input, converter, &copy, err);
    iconv_close(converter);
    *input = copy;
    return status;
}

un_status un_text_prepare(un_input *input, un_files *files, int64_t *start, un_error *err) {
    enum { STRAY_BYTES = 16, ONE_IN = 32 };
    char head[4096] = {0};
    size_t got, controls = 0;
    UN_TRY(un_input_read_some(input, 0, head, sizeof head, &got, err));
    *start = memcmp(head, UN_UTF8_MARK, strlen(UN_UTF8_MARK)) == 0 ? strlen(UN_UTF8_MARK) : 0;
    if (!memcmp(head, "\xFF\xFE", 2) || !memcmp(head, "\xFE\xFF", 2))
        return copy_as_utf8(input, files, err);
    while (got > 1 && head[got - 1] == '\0') got--; /* A logger's unused space. */
    for (size_t i = 0; i < got; i++)
        controls += (uint8_t)head[i] < ' ' && (head[i] < '\t' || head[i] > '\r');
    if (controls <= STRAY_BYTES + got / ONE_IN) return UN_OK;
    return UN_FAIL(err, UN_EDATA,
                   "%s is not sound, EDF, BDF, NumPy or text. For bare samples give --raw; a WFDB "
                   "signal file needs its .hea beside it",
                   input->name);
}
