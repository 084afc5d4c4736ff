#include <math.h>
#include <string.h>

#include "base/common.h"
#include "io/table/text.h"

bool un_span_has(un_span text, const char *any_of) {
    for (const char *c = text.start; c < text.end; c++)
        if (*c && strchr(any_of, *c)) return true;
    return false;
}

static bool take_text(un_span *rest, const char *text) {
    size_t length = strlen(text);
    if (un_span_length(*rest) < length || memcmp(rest->start, text, length) != 0) return false;
    rest->start += length;
    return true;
}

/* Past the closing quote of a cell that opens with one, and otherwise the cell's start. */
static const char *skip_quoted(const char *start, const char *end) {
    if (start == end || *start != '"') return start;
    for (const char *at = start + 1; at < end; at++)
        if (*at == '"' && (++at == end || *at != '"')) return at;
    return start;
}

static bool is_filler(const char *at, const char *start, char separator) {
    if (un_is_blank(*at)) return true;
    return separator == UN_LOOSE_SEPARATOR &&
           (strchr(",;=[]()", *at) ||
            (*at == ':' && (at == start || !un_is_digit(at[-1]) || !un_is_digit(*start))));
}

bool un_next_cell(un_span *rest, char separator, un_span *cell) {
    const char *at = rest->start, *end = rest->end;
    if (!at) return false;
    bool by_runs = un_runs_together(separator);
    while (at < end && (by_runs || *at != separator) && is_filler(at, at, separator)) at++;
    if (by_runs && at == end) return false;
    cell->start = at;
    at = separator == UN_NO_SEPARATOR ? end : skip_quoted(at, end);
    while (at < end && (by_runs ? !is_filler(at, cell->start, separator) : *at != separator)) at++;
    cell->end = at;
    *cell = un_trim(*cell);
    rest->start = at < end ? at + 1 : NULL;
    return true;
}

un_span un_unquote(un_span cell) {
    if (un_span_length(cell) < 2 || *cell.start != cell.end[-1] ||
        (*cell.start != '"' && *cell.start != '\''))
        return cell;
    return un_trim((un_span){cell.start + 1, cell.end - 1});
}

static bool is_gap_word(un_span cell) {
    if (un_is_one_of(cell, "nan|-nan|+nan|-nan(ind)|na|n/a|n.a.|null|none|missing|-|--|?|.|inf|"
                           "-inf|+inf|infinity|-infinity|+infinity|ovf|#n/a|#nv|#name?|"))
        return true;
    return un_span_length(cell) > 2 && *cell.start == '#' && cell.end[-1] == '!' &&
           !un_span_has(cell, " "); /* A spreadsheet's error, in any language. */
}

bool un_is_comment(un_span line) {
    line = un_trim(line);
    un_span first = {line.start, line.start};
    if (take_text(&line, "%") || take_text(&line, "//")) return true;
    if (!take_text(&line, "#")) return false;
    while (first.end < line.end && !strchr(",;|\t ", *first.end)) first.end++;
    return !is_gap_word(first);
}

static size_t count_digits(un_span text) {
    size_t count = 0;
    while (count < un_span_length(text) && un_is_digit(text.start[count])) count++;
    return count;
}

static bool take_group_sign(un_span *rest, char other_mark, char separator) {
    static const char *const signs[] = {
        "'", "\xC2\xA0", "\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    for (size_t i = 0; i < UN_COUNT(signs); i++)
        if (take_text(rest, signs[i])) return true;
    return (other_mark && take_text(rest, (const char[]){other_mark, '\0'})) ||
           (separator == ';' && take_text(rest, " "));
}

/* Keyboards for Chinese and Japanese type digits as U+FF10 and on, in the order of ASCII. */
static un_span narrow_digits(un_span cell, char *narrow) {
    enum { WIDE_SPACE = 0x80, WIDE_NINE = 0x99 };
    char *end = narrow;
    while (cell.start < cell.end) {
        uint8_t last = un_span_length(cell) > 2 ? (uint8_t)cell.start[2] : 0;
        bool is_wide = last > WIDE_SPACE && last <= WIDE_NINE && take_text(&cell, "\xEF\xBC");
        *end++ = is_wide ? (char)(last - WIDE_SPACE + ' ') : *cell.start;
        cell.start++;
    }
    return (un_span){narrow, end};
}

/* Also takes the typographic minus and groups of thousands, by `other_mark` unless that is 0. */
static bool read_number(un_span cell, char mark, char other_mark, char separator, double *value) {
    enum { GROUP = 3, LONGEST = 64 };
    if (cell.start == cell.end || cell.end[-1] == ',') return false;
    if (un_scan_number(cell, mark, value) == cell.end) return true;
    if (un_span_length(cell) >= LONGEST) return false;
    char narrow[LONGEST], plain[LONGEST], *end = plain;
    cell = narrow_digits(cell, narrow);
    if (take_text(&cell, "\xE2\x88\x92") || take_text(&cell, "-")) *end++ = '-';
    size_t digits = count_digits(cell);
    for (bool may_group = digits >= 1 && digits <= GROUP && *cell.start != '0';;) {
        memcpy(end, cell.start, digits);
        end += digits;
        cell.start += digits;
        if (!may_group || !take_group_sign(&cell, other_mark, separator)) break;
        digits = count_digits(cell);
        if (digits != GROUP) return false;
    }
    memcpy(end, cell.start, un_span_length(cell));
    end += un_span_length(cell);
    return un_scan_number((un_span){plain, end}, mark, value) == end;
}

static char other_than(char mark) { return mark == '.' ? ',' : '.'; }

bool un_cell_is_number(un_span cell, char mark, char separator) {
    double value;
    return read_number(un_unquote(cell), mark, other_than(mark), separator, &value);
}

/* Three numbers with the same sign between them, eight digits, or anything with a month's name. */
static bool is_date(un_span text) {
    enum { LONGEST = 24, COMPACT = 8 };
    size_t numbers = 0, letters = 0, signs = 0;
    char sign = 0;
    if (un_span_length(text) > LONGEST) return false;
    for (const char *c = text.start; c < text.end; c++) {
        numbers += un_is_digit(*c) && (c == text.start || !un_is_digit(c[-1]));
        letters += un_is_letter(*c);
        if (un_is_digit(*c) || un_is_letter(*c) || *c == ' ') continue;
        if (!strchr("-/.", *c) || (sign && *c != sign)) return false;
        sign = *c;
        signs++;
    }
    return (numbers == 3 && signs == 2) || (numbers == 2 && letters >= 3) ||
           (count_digits(text) == COMPACT && un_span_length(text) == COMPACT);
}

/* What may follow a time: AM or PM, which moves its hours, or a time zone. */
static bool read_clock_suffix(un_span rest, double hours, double *shift) {
    enum { HALF_DAY = 12, LONGEST_ZONE = sizeof "+00:00" - 1 };
    rest = un_trim(rest);
    *shift = 0;
    if (un_is_one_of(rest, "am|pm|")) {
        *shift = fmod(hours, HALF_DAY) + ((*rest.start | ' ') == 'p' ? HALF_DAY : 0) - hours;
        return true;
    }
    if (rest.start == rest.end || un_is_one_of(rest, "z|utc|gmt|]|")) return true;
    return un_span_length(rest) <= LONGEST_ZONE && (*rest.start == '+' || *rest.start == '-') &&
           !un_span_has(rest, ".,; \t");
}

/* [date] h:mm:ss[.f], h:mm, or m:ss.f. The date is passed over, since its spelling is ambiguous. */
static bool read_clock(un_span cell, double *seconds) {
    take_text(&cell, "[");
    const char *colon = memchr(cell.start, ':', un_span_length(cell)), *at = colon;
    while (at && at > cell.start && un_is_digit(at[-1])) at--;
    if (at == colon) return false;
    if (at > cell.start && !(strchr(" T_", at[-1]) && is_date((un_span){cell.start, at - 1})))
        return false;
    double part[3] = {0}, shift;
    size_t parts = 0;
    bool has_fraction = false;
    un_span rest = {at, cell.end};
    do {
        un_span number = {rest.start, rest.start + count_digits(rest)};
        un_span fraction = {number.end, rest.end};
        has_fraction =
            (take_text(&fraction, ".") || take_text(&fraction, ",")) && count_digits(fraction);
        char mark = has_fraction ? *number.end : '.';
        if (parts > 0 && un_span_length(number) != 2) return false;
        if (has_fraction) number.end = fraction.start + count_digits(fraction);
        if (!un_scan_number(number, mark, &part[parts++])) return false;
        rest.start = number.end;
    } while (parts < UN_COUNT(part) && !has_fraction && take_text(&rest, ":"));
    if (!read_clock_suffix(rest, part[0], &shift)) return false;
    *seconds = parts == 2 && has_fraction ? 60 * part[0] + part[1]
                                          : 3600 * (part[0] + shift) + 60 * part[1] + part[2];
    return true;
}

un_cell_kind un_read_cell(un_span cell, const un_dialect *dialect, double *value) {
    char mark = dialect->mark, other = other_than(mark), separator = dialect->separator;
    cell = un_unquote(cell);
    if (read_number(cell, mark, dialect->is_sure ? other : 0, separator, value) ||
        (!dialect->is_sure && read_number(cell, other, 0, separator, value)))
        return UN_CELL_NUMBER;
    if (read_clock(cell, value)) return UN_CELL_CLOCK;
    *value = NAN;
    return cell.start == cell.end ? UN_CELL_EMPTY : is_gap_word(cell) ? UN_CELL_GAP : UN_CELL_TEXT;
}
