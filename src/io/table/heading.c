/* What stands above the rows: the columns' names and units. */
#include <string.h>

#include "base/common.h"
#include "io/table/table.h"

static bool opens_bracket(un_span cell) {
    return cell.start < cell.end && (*cell.start == '(' || *cell.start == '[');
}

static un_span without_brackets(un_span cell) {
    if (!opens_bracket(cell) || un_span_length(cell) < 2 || !strchr(")]", cell.end[-1]))
        return cell;
    return un_trim((un_span){cell.start + 1, cell.end - 1});
}

static bool is_unit(un_span cell) {
    static const char units[] =
        "s|ms|us|ns|sec|second|seconds|sekunden|min|h|hz|v|mv|uv|kv|\xC2\xB5v|\xB5v|\xCE\xBCv|volt|"
        "volts|a|ma|ua|g|mg|kg|m|mm|cm|m/s|m/s2|m/s^2|m/s\xC2\xB2|deg|deg/s|rad|rad/s|c|degc|"
        "\xC2\xB0"
        "c|\xB0"
        "c|k|pa|kpa|hpa|bar|mmhg|n|w|%|-|db|bpm|rpm|ohm|counts|adc|au|a.u.|nu|sequence|unit|units|";
    return opens_bracket(cell) || un_is_one_of(cell, units);
}

static un_span without_comment_sign(un_span line) {
    if (!un_is_comment(line)) return line;
    line = un_trim(line);
    while (line.start < line.end && strchr("#%/", *line.start)) line.start++;
    return line;
}

/* Between blanks, a unit in brackets belongs to the name before it, unless it starts the line. */
static size_t split_heading(const un_table *table, const un_line *line, un_span *cells) {
    char separator = table->columns == 1 ? UN_NO_SEPARATOR : table->dialect.separator;
    un_span rest = without_comment_sign(line->text), cell;
    if (separator == ' ' && un_span_has(un_trim(rest), "\t")) separator = '\t';
    size_t count = 0;
    while (count < UN_MAX_COLUMNS && un_next_cell(&rest, separator, &cell)) {
        if (separator == ' ' && count && opens_bracket(cell) && !opens_bracket(cells[0]))
            cells[count - 1].end = cell.end;
        else
            cells[count++] = un_unquote(cell);
    }
    return count;
}

/* R leaves out the name of the first column, which holds the rows' own names. */
static bool lacks_first_name(const un_table *table, size_t count) {
    un_span row = un_trim(table->sample[table->first_row].text);
    return count + 1 == table->columns && table->dialect.separator != ',' && row.start < row.end &&
           *row.start == '"';
}

typedef enum { NOT_HEADING, PASSED_OVER, NAMES, UNITS } heading_kind;

/* A rule, a row of lengths, or settings such as "Range=". */
static bool is_no_heading(const un_table *table, const un_line *line, const un_span *cells,
                          size_t count) {
    bool has_word = false;
    for (const char *c = line->text.start; c < line->text.end; c++)
        has_word |= un_is_letter(*c) || *c & 0x80;
    if (!has_word || count == 0 || line == table->rate_line) return true;
    return un_span_has(cells[0], "=") && cells[0].end[-1] == '=';
}

/* Above one column stands many a title or detail, perhaps of the patient, that is no name. */
static bool is_remark(const un_table *table, un_span line) {
    if (table->columns > 1)
        return un_span_has(line, ":") &&
               un_mentions(un_label(table->file.pool, line), "subject|patient|");
    bool is_sentence = un_is_comment(line) && un_span_has(un_trim(without_comment_sign(line)), " ");
    return is_sentence || (un_span_has(line, ":`,;\t") && *line.start != '"');
}

static heading_kind judge(const un_table *table, const un_line *line, un_span *cells,
                          size_t *count) {
    *count = split_heading(table, line, cells);
    if (lacks_first_name(table, *count)) {
        memmove(cells + 1, cells, (*count)++ * sizeof *cells);
        cells[0] = un_span_of("index");
    }
    size_t valued = 0, named = 0, units = 0;
    if (is_no_heading(table, line, cells, *count)) return PASSED_OVER;
    for (size_t c = 0; c < table->columns; c++) {
        if (!un_is_value(table->column[c].kind)) continue;
        valued++;
        named += c < *count && cells[c].start < cells[c].end;
        units += c < *count && is_unit(cells[c]);
    }
    bool fits = un_runs_together(table->dialect.separator) || un_is_comment(line->text)
                    ? *count == table->columns
                    : *count >= table->least_cells;
    if (!fits || is_remark(table, line->text) || named == 0) return NOT_HEADING;
    return 2 * units > named ? UNITS : 2 * named >= valued ? NAMES : NOT_HEADING;
}

/* Undoes the doubling of quotes, and the apostrophe that keeps a label from being a formula. */
static const char *label_of(un_pool *pool, un_span cell) {
    char text[2 * UN_MAX_LABEL], *end = text;
    if (un_span_length(cell) > 1 && *cell.start == '\'' && strchr("=+-@", cell.start[1]))
        cell.start++;
    for (const char *c = cell.start; c < cell.end && end < text + sizeof text; c++) {
        c += *c == '"' && c + 1 < cell.end && c[1] == '"';
        *end++ = *c;
    }
    return un_label(pool, (un_span){text, end});
}

static const char *unit_within(un_pool *pool, un_span name) {
    const char *at = name.end;
    while (at > name.start && !opens_bracket((un_span){at, name.end})) at--;
    un_span bracket = {at, name.end}, unit = without_brackets(bracket);
    return unit.start > bracket.start && is_unit(unit) ? un_label(pool, unit) : NULL;
}

static void take_names(un_table *table, const un_line *line, const un_span *cells, size_t count) {
    table->names = line;
    if (table->columns > 1) table->columns = un_max(table->columns, count);
    for (size_t c = 0; c < count; c++) {
        un_column *column = &table->column[c];
        column->label = label_of(table->file.pool, cells[c]);
        if (!column->unit) column->unit = unit_within(table->file.pool, cells[c]);
    }
}

/* "1,5,2,5" under "a,b" has decimal commas as well as commas between its columns. */
static un_status check_name_count(const un_table *table, size_t names, un_error *err) {
    const un_line *row = &table->sample[table->first_row];
    if (table->dialect.separator != ',' || table->options->separator || names < 2 ||
        names >= table->least_cells || 2 * names < table->least_cells ||
        un_span_has(row->text, "."))
        return UN_OK;
    return UN_BAD_FILE(
        &table->file, err,
        "line %lld has %zu numbers under %zu names. If some commas are decimal marks, "
        "save it with semicolons between the columns; if not, give --separator comma",
        (long long)row->number, table->least_cells, names);
}

un_status un_table_read_names(un_table *table, un_error *err) {
    un_span *cells = un_pool_take(table->file.pool, UN_MAX_COLUMNS + 1, sizeof *cells);
    if (!cells) return UN_OUT_OF_MEMORY(err);
    const un_line *units = NULL;
    size_t count;
    for (size_t i = table->first_row; i-- && !table->names;) {
        const un_line *line = &table->sample[i];
        heading_kind kind = judge(table, line, cells, &count);
        if (kind == NOT_HEADING && !units && !un_is_comment(line->text))
            UN_TRY(check_name_count(table, count, err));
        if (kind == NOT_HEADING && !un_is_comment(line->text)) break;
        if (kind == NAMES || (kind == UNITS && units)) take_names(table, line, cells, count);
        if (kind == UNITS && !units) units = line;
    }
    if (units) judge(table, units, cells, &count);
    if (units && !table->names) take_names(table, units, cells, count);
    for (size_t c = 0; units && units != table->names && c < un_min(count, table->columns); c++)
        table->column[c].unit = un_label(table->file.pool, without_brackets(cells[c]));
    return table->file.pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}
