/* Writing a table. After table input, the text stays as it was, but for the numbers that changed.
 */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/table/table.h"

typedef struct {
    un_file_sink file;
    const un_table *like; /* If it has these very channels. Its rows are read again, in step. */
    un_rows rows;
    bool rewrites;  /* It is a copy of `like` with new numbers. */
    int64_t copied; /* Up to this byte of it. */
    char separator;
    bool adds_time;
} table_sink;

static bool starts_formula(un_span text) {
    return un_span_length(text) > 1 && *text.start && strchr("=+-@", *text.start);
}

static void put_number(un_output *output, double value, char mark) {
    if (isfinite(value))
        output->used += un_print_number(un_output_room(output, UN_NUMBER_BYTES), value, mark);
    else
        un_output_text(output, "NaN");
}

static void put_range(un_output *output, const char *start, const char *end) {
    un_output_put(output, start, (size_t)(end - start));
}

/* Stays one cell, and stays text in a spreadsheet. */
static void put_text(un_output *output, un_span text, bool is_escaped) {
    double number;
    bool is_quoted = un_span_has(text, ",;|\t\"\r\n") || un_is_comment(text);
    if (is_quoted) un_output_text(output, "\"");
    if (starts_formula(text) && !un_span_number(text, &number)) un_output_text(output, "'");
    for (const char *c = text.start; c < text.end; c++) {
        if (*c == '"' && !is_escaped) un_output_text(output, "\"");
        un_output_put(output, c, 1);
    }
    if (is_quoted) un_output_text(output, "\"");
}

static void put_name(un_output *output, const un_channel *channel, uint32_t index) {
    char name[3 * UN_MAX_LABEL];
    double number;
    const char *label = channel->label, *unit = channel->unit;
    un_dialect any = {UN_NO_SEPARATOR, '.', false};
    int length = !label
                     ? snprintf(name, sizeof name, "%s %u",
                                channel->content == UN_HOLDS_TIME ? "time" : "channel", index + 1)
                 : un_read_cell(un_span_of(label), &any, &number) == UN_CELL_TEXT
                     ? snprintf(name, sizeof name, "%.*s", UN_MAX_LABEL, label)
                     : snprintf(name, sizeof name, "channel %.*s", UN_MAX_LABEL, label);
    size_t used = (size_t)length;
    bool names_unit = unit && used && strchr(")]", name[used - 1]) && strstr(name, unit);
    if (unit && !names_unit)
        snprintf(name + used, sizeof name - used, " (%.*s)", UN_MAX_LABEL, unit);
    put_text(output, un_span_of(name), false);
}

static void start_cell(table_sink *table, size_t *cells) {
    if ((*cells)++) un_output_put(&table->file.output, &table->separator, 1);
}

static bool is_copied(const un_column *column) {
    return column->kind == UN_CELL_TEXT || column->kind == UN_CELL_CLOCK;
}

static void put_heading(table_sink *table) {
    const un_layout *layout = &table->file.layout;
    un_output *output = &table->file.output;
    size_t cells = 0;
    if (table->adds_time) start_cell(table, &cells), un_output_text(output, "time (s)");
    for (uint32_t c = 0; c < (table->like ? table->like->columns : layout->channels); c++) {
        const un_column *column = table->like ? &table->like->column[c] : NULL;
        int32_t channel = column ? column->channel : (int32_t)c;
        if (channel < 0 && !is_copied(column)) continue;
        start_cell(table, &cells);
        if (channel >= 0)
            put_name(output, &layout->channel[channel], (uint32_t)channel);
        else
            put_text(output, un_span_of(column->label ? column->label : "text"), false);
    }
    un_output_text(output, "\n");
}

static void put_row(table_sink *table, const double *const *rows, size_t n) {
    const un_layout *layout = &table->file.layout;
    un_output *output = &table->file.output;
    size_t cells = 0;
    if (table->adds_time) {
        start_cell(table, &cells);
        put_number(output, (double)(table->file.position + (int64_t)n) / layout->rate, '.');
    }
    un_span rest = table->rows.line.text;
    for (uint32_t c = 0; c < (table->like ? table->like->columns : layout->channels); c++) {
        const un_column *column = table->like ? &table->like->column[c] : NULL;
        un_span cell = un_span_of("");
        if (column) un_next_cell(&rest, table->like->dialect.separator, &cell);
        if (column && column->channel < 0 && !is_copied(column)) continue;
        start_cell(table, &cells);
        if (column && is_copied(column))
            put_text(output, un_unquote(cell), cell.start < cell.end && *cell.start == '"');
        else
            put_number(output, rows[column ? column->channel : (int32_t)c][n], '.');
    }
    un_output_text(output, "\n");
}

static un_status copy_up_to(table_sink *table, int64_t offset, un_error *err) {
    UN_TRY(
        un_output_copy(&table->file.output, table->like->file.input, table->copied, offset, err));
    table->copied = offset;
    return UN_OK;
}

/* Copies the lines above the rows, where a name that would be a formula gets an apostrophe. */
static un_status copy_heading(table_sink *table, un_error *err) {
    const un_line *names = table->like->names;
    if (!names) return UN_OK;
    for (un_span rest = names->text, cell;
         un_next_cell(&rest, table->like->dialect.separator, &cell);) {
        if (cell.start < cell.end && *cell.start == '"') cell = un_unquote(cell);
        if (!starts_formula(cell)) continue;
        UN_TRY(copy_up_to(table, names->offset + (cell.start - names->text.start), err));
        un_output_text(&table->file.output, "'");
    }
    return UN_OK;
}

static un_status rewrite_row(table_sink *table, const double *const *rows, size_t n,
                             un_error *err) {
    const un_table *like = table->like;
    const un_line *line = &table->rows.line;
    un_output *output = &table->file.output;
    if (!line->text.start) return UN_OK;
    UN_TRY(copy_up_to(table, line->offset, err));
    const char *done = line->text.start;
    un_span rest = line->text, cell;
    for (size_t c = 0; c < like->columns && un_next_cell(&rest, like->dialect.separator, &cell);
         c++) {
        int32_t channel = like->column[c].channel;
        double old = table->rows.values[c], new = channel < 0 ? old : rows[channel][n];
        if (new == old || !isfinite(old)) continue;
        bool is_quoted = *cell.start == '"' || like->dialect.mark == like->dialect.separator;
        put_range(output, done, cell.start);
        if (is_quoted) un_output_text(output, "\"");
        put_number(output, new, like->dialect.mark);
        if (is_quoted) un_output_text(output, "\"");
        done = cell.end;
    }
    put_range(output, done, line->after);
    table->copied += line->after - line->text.start;
    return UN_OK;
}

/* The input's form stays, unless the output's name promises another. */
static bool keeps_form(const table_sink *table) {
    const un_table *like = table->like;
    const char *format = table->file.format;
    un_span extension = un_span_of(un_extension(like->file.source.name));
    char separator = like->dialect.separator;
    if (strcmp(format, "csv") == 0 && !un_is_one_of(extension, "csv|"))
        return !like->is_series && (separator == ',' || separator == ';' ||
                                    (like->columns == 1 && like->dialect.mark == '.'));
    return strcmp(format, "tsv") != 0 || (separator == '\t' && !like->is_series);
}

static un_status begin_table(un_file_sink *file, un_error *err) {
    table_sink *table = (table_sink *)file;
    const un_layout *layout = &file->layout;
    table->like = un_sink_mirrors_like(file) ? un_sink_like(file, UN_TABLE) : NULL;
    file->keeps_extras = table->like != NULL;
    if (table->like) UN_TRY(un_rows_start(&table->rows, table->like, err));
    table->rewrites = table->like && keeps_form(table);
    if (table->rewrites) return copy_heading(table, err);

    table->separator =
        strcmp(file->format, "tsv") == 0 || strcmp(file->format, "txt") == 0 ? '\t' : ',';
    table->adds_time = layout->rate > 0 && layout->channels < UN_MAX_CHANNELS;
    for (uint32_t c = 0; c < layout->channels; c++)
        if (layout->channel[c].content == UN_HOLDS_TIME) table->adds_time = false;
    if (table->adds_time || layout->channels > 1 || layout->channel[0].label) put_heading(table);
    return UN_OK;
}

static un_status write_table(un_file_sink *file, const double *const *rows, size_t frames,
                             un_error *err) {
    table_sink *table = (table_sink *)file;
    for (size_t n = 0; n < frames; n++) {
        bool found = true;
        if (table->like) UN_TRY(un_rows_next(&table->rows, &found, err));
        if (!found)
            return UN_FAIL(err, UN_EDATA, "%s got more rows than its input has", file->sink.name);
        if (table->like && table->rewrites)
            UN_TRY(rewrite_row(table, rows, n, err));
        else
            put_row(table, rows, n);
    }
    return UN_OK;
}

static un_status finish_table(un_file_sink *file, un_error *err) {
    table_sink *table = (table_sink *)file;
    return table->rewrites ? copy_up_to(table, INT64_MAX, err) : UN_OK;
}

const un_writer un_table_writer = {.family = UN_TABLE,
                                   .size = sizeof(table_sink),
                                   .begin = begin_table,
                                   .write = write_table,
                                   .finish = finish_table};
