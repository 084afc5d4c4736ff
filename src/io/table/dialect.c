/* Finding the separator. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "io/table/table.h"

enum { JUDGED_LINES = 200 };

/* In the order of --separator's choices, which is also the order of preference. */
static const char separators[] = {'\t', ';', '|', ',', ' ', UN_NO_SEPARATOR, UN_LOOSE_SEPARATOR};

typedef struct {
    size_t explained; /* Characters in cells that are values. */
    size_t broken;    /* Cells that look like several numbers. */
    size_t torn;      /* Cells that start with a decimal fraction and run on into the next cell. */
    size_t lines, parted; /* Lines with a value, and those of them with several cells. */
} fitness;

static bool has_letter(un_span text) {
    for (const char *c = text.start; c < text.end; c++)
        if (un_is_letter(*c) && (*c | ' ') != 'e') return true;
    return false;
}

static bool is_any_number(un_span cell, char separator) {
    return un_cell_is_number(cell, '.', separator) || un_cell_is_number(cell, ',', separator);
}

static bool may_be_row(const un_line *line) {
    return un_span_has(line->text, UN_DIGITS) && !un_is_comment(line->text);
}

static bool has_comma_before_digit(un_span text) {
    for (const char *c = text.start; c + 1 < text.end; c++)
        if (*c == ',' && (un_is_digit(c[1]) || c[1] == '-')) return true;
    return false;
}

static bool looks_like_several(un_span cell) {
    if (!un_span_has(cell, UN_DIGITS) || *cell.start == '"') return false;
    return has_letter(cell) ? has_comma_before_digit(cell) : un_span_has(cell, ",;|\t ");
}

static void try_line(un_span line, char separator, fitness *total) {
    un_dialect dialect = {separator, '.', false};
    size_t cells = 0, values = 0, with_comma = 0, with_point = 0;
    /* In "U=1,5" the comma may well be a decimal mark. */
    if (separator == UN_LOOSE_SEPARATOR && has_comma_before_digit(line) && has_letter(line) &&
        !un_span_has(line, ".[("))
        return;
    for (un_span cell; cells <= UN_MAX_COLUMNS && un_next_cell(&line, separator, &cell); cells++) {
        double value;
        if (!un_is_value(un_read_cell(cell, &dialect, &value)) && !is_any_number(cell, separator)) {
            total->broken += looks_like_several(cell);
            total->torn += separator == ',' && un_span_has(cell, ";\t") && un_is_digit(*cell.start);
            continue;
        }
        values++;
        total->explained += un_span_length(cell);
        with_comma += un_span_has(cell, ",");
        with_point += un_span_has(cell, ".") && !un_span_has(cell, ",");
    }
    if (separator == ' ' && with_point) total->broken += with_comma; /* Not both are decimal. */
    total->lines += values > 0;
    total->parted += values > 0 && cells > 1;
}

static fitness try_separator(const un_table *table, char separator) {
    fitness total = {0};
    for (size_t i = table->sampled, judged = 0; i-- && judged < JUDGED_LINES;) {
        if (!may_be_row(&table->sample[i])) continue;
        try_line(table->sample[i].text, separator, &total);
        judged++;
    }
    /* A few broken cells are slips or headings, and no reason for another separator. */
    if (2 * total.broken < total.lines) total.broken = 0;
    bool is_used = separator == UN_NO_SEPARATOR || 2 * total.parted > total.lines;
    return is_used && 2 * total.torn < total.lines ? total : (fitness){0};
}

static char best_separator(const un_table *table) {
    fitness fit[UN_COUNT(separators)];
    size_t most = 0, best = UN_COUNT(separators);
    for (size_t i = 0; i < UN_COUNT(separators); i++) {
        fit[i] = try_separator(table, separators[i]);
        /* It also finds numbers in notes and titles, so it must find far more than the others. */
        if (separators[i] != UN_LOOSE_SEPARATOR || 4 * most < fit[i].explained)
            most = un_max(most, fit[i].explained);
    }
    for (size_t i = 0; i < UN_COUNT(separators); i++)
        if (fit[i].explained && 2 * fit[i].explained >= most &&
            (best == UN_COUNT(separators) || fit[i].broken < fit[best].broken))
            best = i;
    return best < UN_COUNT(separators) ? separators[best] : UN_NO_SEPARATOR;
}

/* What speaks for and against two columns, in lines such as "12,5". */
typedef struct {
    const un_line *first, *heading;
    size_t rows, without_comma, grouped, fraction_like, long_rights, zero_ends, counts,
        left_changes;
    bool widths_vary, not_one_number;
    double last_left, last_rise;
    size_t last_width;
} comma_evidence;

static void weigh_row(comma_evidence *e, un_span row) {
    const char *comma = memchr(row.start, ',', un_span_length(row));
    e->rows++;
    e->without_comma += !comma;
    if (!comma) return;
    un_span right = {comma + 1, row.end};
    size_t width = un_span_length(right);
    double left = NAN;
    un_span_number((un_span){row.start, comma}, &left);
    e->grouped += un_span_has(row, ".") || un_span_has(right, ",");
    e->fraction_like += (width > 1 && *right.start == '0') || (left == 0 && signbit(left)) ||
                        un_span_has(right, "eE");
    e->long_rights += width > 1;
    e->zero_ends += row.end[-1] == '0';
    e->counts += e->last_rise > 0 && left == e->last_left + e->last_rise;
    e->left_changes += left != e->last_left;
    e->widths_vary |= e->last_width && width != e->last_width;
    e->last_rise = left - e->last_left;
    e->last_left = left;
    e->last_width = width;
}

static comma_evidence weigh_commas(const un_table *table) {
    comma_evidence e = {.last_left = NAN};
    double value;
    for (const un_line *line = table->sample; line < table->sample + table->sampled; line++) {
        un_span row = un_trim(line->text);
        if (row.start == row.end || un_is_comment(row)) continue;
        if (is_any_number(row, UN_NO_SEPARATOR)) {
            if (!e.first) e.first = line;
            weigh_row(&e, row);
        } else if (un_span_has(row, UN_DIGITS) && un_span_has(row, ",") && !has_letter(row)) {
            e.not_one_number = true;
        } else if (!e.first && un_read_cell(row, &table->dialect, &value) == UN_CELL_TEXT) {
            e.heading = line;
        }
    }
    return e;
}

/* Where every row is also one number, the comma may not be a separator at all. */
static un_status doubt_comma(un_table *table, un_error *err) {
    enum { MANY_ROWS = 30, STRAY_ROWS = 2 };
    comma_evidence e = weigh_commas(table);
    if (!e.first || e.not_one_number || table->options->decimal == UN_DECIMAL_POINT) return UN_OK;
    bool two_names = e.heading && un_span_has(e.heading->text, ",");
    bool one_name = e.heading && !two_names;
    bool counts = e.rows > 2 && e.counts + 2 == e.rows;
    bool surely_one = table->options->decimal == UN_DECIMAL_COMMA ||
                      (e.fraction_like && !e.grouped && !two_names) ||
                      (e.without_comma > STRAY_ROWS && !two_names);
    /* No program pads some fractions with zeros and not others; among many, one starts with 0. */
    bool seems_two = counts || e.grouped || (e.widths_vary && e.zero_ends) ||
                     (e.long_rights >= MANY_ROWS && 2 * e.left_changes > e.rows);
    if (surely_one || (one_name && !seems_two)) {
        table->dialect.separator = UN_NO_SEPARATOR;
        return UN_OK;
    }
    if (two_names ? !e.fraction_like || e.grouped : seems_two && !one_name) return UN_OK;
    return UN_BAD_FILE(&table->file, err,
                       "line %lld, \"%s\", may be several numbers or one; give --separator comma "
                       "or --decimal comma",
                       (long long)e.first->number, UN_QUOTE(e.first->text));
}

un_status un_table_find_separator(un_table *table, un_error *err) {
    uint32_t given = table->options->separator;
    table->dialect =
        (un_dialect){given ? separators[given - 1] : best_separator(table), '.', false};
    return !given && table->dialect.separator == ',' ? doubt_comma(table, err) : UN_OK;
}
