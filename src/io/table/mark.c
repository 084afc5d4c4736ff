/* Finding the decimal mark. In a cell such as 1,234 it may as well be a mark for thousands. */
#include <string.h>

#include "io/table/table.h"

enum { HAS_EITHER = 1, HAS_PLAIN = 2 };

static void weigh_either(un_mark_evidence *e, un_span cell, int64_t line) {
    bool has_comma = un_span_has(cell, ",");
    if (!e->either_comma && (has_comma || !e->either_point)) {
        un_quote(e->example, un_unquote(cell));
        e->example_line = line;
    }
    e->either_comma += has_comma;
    e->either_point += !has_comma;
}

static void weigh_line(un_table *table, const un_line *line) {
    un_mark_evidence *e = &table->marks;
    char separator = table->dialect.separator;
    un_span rest = line->text, cell;
    for (size_t c = 0; c < UN_MAX_COLUMNS && un_next_cell(&rest, separator, &cell); c++) {
        bool point = un_cell_is_number(cell, '.', separator);
        bool comma = un_cell_is_number(cell, ',', separator);
        e->only_point += point && !comma;
        e->only_comma += comma && !point;
        if (!point || !comma) continue;
        uint8_t *seen = &e->seen[table->is_series ? 0 : c];
        bool has_mark = un_span_has(cell, ".,");
        if (has_mark) weigh_either(e, cell, line->number);
        *seen |= has_mark ? HAS_EITHER : un_span_length(un_unquote(cell)) >= 2 ? HAS_PLAIN : 0;
        e->beside_plain |= *seen == (HAS_EITHER | HAS_PLAIN);
    }
}

/* Whether the reading rests on nothing but the habit of taking a lone mark as decimal. */
static bool is_guess(const un_mark_evidence *e) {
    return (e->either_point || e->either_comma) && !e->only_point && !e->only_comma;
}

static bool holds(un_span text, char sign) {
    return memchr(text.start, sign, un_span_length(text)) != NULL;
}

void un_table_weigh_marks(un_table *table, const un_line *line) {
    const un_mark_evidence *e = &table->marks;
    if (table->dialect.is_sure || table->is_series || !line->text.start ||
        line->offset <= table->sample[table->sampled - 1].offset)
        return;
    char comma_sign = table->dialect.separator == ',' ? '"' : ',';
    if (is_guess(e) || (!e->only_point && holds(line->text, '.')) ||
        (!e->only_comma && holds(line->text, comma_sign)))
        weigh_line(table, line);
}

static bool is_in_doubt(const un_mark_evidence *e, char separator) {
    enum { MANY_CELLS = 30 };
    if (e->either_comma && (e->only_point || e->either_point)) return true;
    if (e->either_point && e->only_comma) return true;
    if (!is_guess(e)) return false;
    if (e->either_comma) return e->beside_plain || separator == ',';
    /* What writes 12 for 12.000 also writes 1.25 for 1.250, which many cells would show. */
    return e->beside_plain &&
           (separator == ';' || (separator != ',' && e->either_point >= MANY_CELLS));
}

un_status un_table_check_mark(un_table *table, bool has_ended, un_error *err) {
    const un_mark_evidence *e = &table->marks;
    if (table->dialect.is_sure) return UN_OK;
    if (is_in_doubt(e, table->dialect.separator))
        return UN_BAD_FILE(&table->file, err,
                           "in line %lld, %s may have a decimal mark or a mark for thousands; give "
                           "--decimal point or --decimal comma",
                           (long long)e->example_line, e->example);
    if (has_ended && is_guess(e))
        un_note(&table->file.notes,
                "The mark in %s is taken as decimal; if it marks thousands, give --decimal %s.",
                e->example, e->either_comma ? "point" : "comma");
    return UN_OK;
}

un_status un_table_find_mark(un_table *table, un_error *err) {
    un_dialect *dialect = &table->dialect;
    if (table->options->decimal) {
        dialect->mark = table->options->decimal == UN_DECIMAL_COMMA ? ',' : '.';
        dialect->is_sure = true;
        return UN_OK;
    }
    for (size_t i = table->first_row; i < table->sampled; i++)
        if (!un_is_comment(table->sample[i].text)) weigh_line(table, &table->sample[i]);
    const un_mark_evidence *e = &table->marks;
    dialect->is_sure = e->only_point || e->only_comma;
    dialect->mark = e->only_comma > e->only_point ? ',' : '.';
    if (dialect->is_sure) return UN_OK;
    /* Semicolons are what spreadsheets use where the comma is the decimal mark. */
    if (e->either_comma || (!e->either_point && dialect->separator == ';')) dialect->mark = ',';
    return un_table_check_mark(table, false, err);
}
