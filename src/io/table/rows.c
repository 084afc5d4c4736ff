/* Going through the rows. None is ever dropped in silence, since all later ones would move. */
#include <inttypes.h>
#include <math.h>

#include "io/table/table.h"

static char series_separator(const un_table *table) {
    if (table->dialect.separator != UN_LOOSE_SEPARATOR) return table->dialect.separator;
    return un_span_has(table->sample[table->first_row].text, ",") ? ',' : ' ';
}

un_status un_rows_start(un_rows *rows, const un_table *table, un_error *err) {
    un_pool *pool = table->file.pool;
    const un_line *first = &table->sample[table->first_row];
    *rows = (un_rows){.table = table,
                      .lines = {.input = table->file.input,
                                .pool = pool,
                                .also_ends = table->is_series ? series_separator(table) : 0,
                                .offset = first->offset,
                                .number = first->number},
                      .values = un_pool_take(pool, table->columns, sizeof *rows->values),
                      .has_text = un_pool_take(pool, table->columns, sizeof *rows->has_text)};
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

typedef struct {
    size_t cells, values, filled; /* Values are counted only in columns of values. */
    size_t bad_column;            /* From 1: the first cell that should be a number, or none. */
    un_span bad;
    bool leads_badly; /* No value comes before that cell. */
} findings;

/* The common case: a plain number, and then the separator. */
static inline bool take_plain_number(un_span *rest, char separator, char mark, double *value) {
    const char *at = rest->start, *end = rest->end;
    while (at < end && *at == ' ') at++;
    at = un_scan_number((un_span){at, end}, mark, value);
    if (!at || (at < end && *at != separator) || at[-1] == ',') return false;
    rest->start = at < end ? at + 1 : NULL;
    return true;
}

static void take_other_cell(un_rows *rows, un_span cell, findings *f) {
    const un_table *table = rows->table;
    size_t c = f->cells;
    double value;
    un_cell_kind kind = un_read_cell(cell, &table->dialect, &value);
    un_cell_kind wanted = c < table->columns ? table->column[c].kind : UN_CELL_TEXT;
    f->filled += kind != UN_CELL_EMPTY;
    bool fits = kind == wanted || (wanted == UN_CELL_EMPTY && kind == UN_CELL_NUMBER);
    f->values += fits && un_is_value(kind);
    if (c < table->columns) rows->values[c] = fits ? value : NAN;
    if (wanted == UN_CELL_EMPTY && kind > UN_CELL_NUMBER) rows->has_text[c] = true;
    bool is_bad = c < table->columns ? un_is_value(wanted) && !fits && kind > UN_CELL_GAP
                                     : kind == UN_CELL_NUMBER;
    if (!is_bad || f->bad_column) return;
    f->bad_column = c + 1;
    f->bad = cell;
    f->leads_badly = f->values == 0;
}

static findings parse_line(un_rows *rows, un_span rest) {
    const un_table *table = rows->table;
    char separator = table->dialect.separator;
    char mark = table->dialect.mark == separator ? '\n' : table->dialect.mark;
    findings f = {0};
    for (un_span cell; rest.start; f.cells++) {
        if (f.cells < table->columns && table->column[f.cells].kind == UN_CELL_NUMBER &&
            take_plain_number(&rest, separator, mark, &rows->values[f.cells])) {
            f.values++;
            f.filled++;
        } else if (un_next_cell(&rest, separator, &cell)) {
            take_other_cell(rows, cell, &f);
        } else {
            break;
        }
    }
    for (size_t c = f.cells; c < table->columns; c++) rows->values[c] = NAN;
    return f;
}

/* Loggers write their heading again when they start anew. Its lines are known by their first cell.
 */
static bool repeats_heading(const un_table *table, un_span line) {
    un_span first, other;
    if (!un_next_cell(&line, table->dialect.separator, &first) || first.start == first.end ||
        un_is_digit(*first.start))
        return false;
    for (size_t i = 0; i < table->first_row; i++) {
        un_span rest = table->sample[i].text;
        if (un_next_cell(&rest, table->dialect.separator, &other) && un_same_text(other, first))
            return true;
    }
    return false;
}

static un_status explain(const un_table *table, const un_line *line, const findings *f,
                         un_error *err) {
    const char *name = table->file.source.name;
    if (f->bad_column && f->bad_column <= table->columns)
        return UN_FAIL(err, UN_EDATA,
                       "%s, line %" PRId64
                       ", column %zu: \"%s\" is not a %s; correct it, write NaN "
                       "for a gap, or put # before the line",
                       name, line->number, f->bad_column, UN_QUOTE(f->bad),
                       table->column[f->bad_column - 1].kind == UN_CELL_CLOCK ? "time"
                       : un_span_has(f->bad, table->dialect.mark == '.' ? "," : ".")
                           ? "number with the other rows' decimal mark"
                           : "number");
    return UN_FAIL(err, UN_EDATA,
                   "%s, line %" PRId64
                   ": \"%s\" has %zu cell%s, but other rows have %zu; correct it, "
                   "with NaN for a gap, or put # before the line",
                   name, line->number, UN_QUOTE(line->text), f->cells, un_plural((int64_t)f->cells),
                   f->bad_column ? table->columns : table->least_cells);
}

/* Words, a summary, or one row that was cut off may end a table, but not interrupt it. */
static un_status take_odd_line(un_rows *rows, const un_line *line, const findings *f,
                               un_error *err) {
    enum { LONGEST_FOOTER = 100 };
    bool is_cut = f->cells < rows->table->least_cells ||
                  (line->after == line->text.end && f->bad_column == f->cells && f->values > 0);
    bool is_words = f->leads_badly && (!un_span_has(f->bad, UN_DIGITS) ||
                                       (un_span_has(f->bad, " :=") && f->values == 0));
    if (!is_cut && !is_words && !rows->footer) return explain(rows->table, line, f, err);
    if (!rows->footer) explain(rows->table, line, f, &rows->why_footer);
    if (!rows->footer) rows->footer = line->number;
    rows->footer_rows += f->values > 0 && !f->leads_badly;
    return ++rows->footer_lines <= LONGEST_FOOTER && rows->footer_rows <= 1
               ? UN_OK
               : UN_FAIL(err, UN_EDATA, "%s", rows->why_footer.text);
}

/* Leaves the next row's line in `waiting`, with no text at the end. */
static un_status find_row(un_rows *rows, un_error *err) {
    const un_table *table = rows->table;
    for (un_line *line = &rows->waiting;;) {
        UN_TRY(un_lines_next(&rows->lines, line, err));
        if (!line->text.start) return UN_OK;
        findings f = parse_line(rows, line->text);
        bool is_whole = !f.bad_column && f.cells >= table->least_cells && f.filled > 0;
        bool is_plain = is_whole && table->column[0].kind == UN_CELL_NUMBER;
        if (f.filled == 0) {
            bool is_blank = un_span_length(un_trim(line->text)) == 0 && f.cells <= 1;
            /* No spreadsheet writes spaces for an empty cell. */
            bool is_cell = table->is_series || line->text.start == line->text.end;
            rows->gaps_before += is_blank ? table->blank_is_gap && is_cell : table->bare_is_gap;
        } else if (!is_plain && un_is_comment(line->text)) {
            rows->skipped++;
        } else if ((!is_whole || table->column[0].kind == UN_CELL_EMPTY) &&
                   repeats_heading(table, line->text)) {
            rows->skipped++;
            rows->gaps_before = 0;
        } else if (is_whole) {
            return rows->footer ? UN_FAIL(err, UN_EDATA, "%s", rows->why_footer.text) : UN_OK;
        } else {
            UN_TRY(take_odd_line(rows, line, &f, err));
        }
    }
}

un_status un_rows_next(un_rows *rows, bool *found, un_error *err) {
    if (!rows->waiting.text.start) UN_TRY(find_row(rows, err));
    *found = rows->waiting.text.start != NULL;
    rows->line = (un_line){0};
    if (*found && rows->gaps_before > 0) {
        rows->gaps_before--;
        rows->gaps++;
        return UN_OK;
    }
    rows->line = rows->waiting;
    rows->waiting.text.start = NULL;
    return UN_OK;
}

void un_rows_remark(const un_rows *rows, un_notes *notes) {
    if (rows->gaps)
        un_note(notes, "%" PRId64 " empty row%s for missing samples.", rows->gaps,
                rows->gaps == 1 ? " stands" : "s stand");
    if (rows->skipped)
        un_note(notes, "%" PRId64 " line%s among the rows %s passed over, as comments or headings.",
                rows->skipped, un_plural(rows->skipped), rows->skipped == 1 ? "was" : "were");
    if (rows->footer)
        un_note(notes,
                "It was read up to line %" PRId64 ", which is cut short or no row of numbers.",
                rows->footer);
}
