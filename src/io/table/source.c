/* Opening a table. A file is parsed once, into a spool; a live pipe, row by row. */
#include <math.h>

#include "base/common.h"
#include "io/table/table.h"

enum {
    SAMPLED_LINES = 1200,
    LIVE_ROWS = 100,
    FEWEST_LINES = 40,
    SAMPLED_BYTES = 1 << 18,
    MOST_SAMPLED_BYTES = 64 << 20
};
enum { BLOCK_CELLS = 1 << 14 };

static un_status take_sample(un_table *table, int64_t start, un_error *err) {
    un_file_source *file = &table->file;
    un_lines lines = {
        .input = file->input, .pool = file->pool, .pinned = true, .offset = start, .number = 1};
    table->sample = un_pool_take(file->pool, SAMPLED_LINES + 1, sizeof *table->sample);
    if (!table->sample) return UN_OUT_OF_MEMORY(err);
    for (size_t rows = 0; table->sampled < SAMPLED_LINES && lines.offset < MOST_SAMPLED_BYTES;
         table->sampled++) {
        if (un_input_is_live(file->input) ? rows == LIVE_ROWS
                                          : rows >= FEWEST_LINES && lines.offset > SAMPLED_BYTES)
            break;
        un_line *line = &table->sample[table->sampled];
        UN_TRY(un_lines_next(&lines, line, err));
        if (!line->text.start) break;
        rows += un_span_has(line->text, UN_DIGITS) && !un_is_comment(line->text);
    }
    return UN_OK;
}

/* Fills table->table[column] where that is not NULL. */
static un_status parse_rows(un_table *table, size_t frames, size_t *got, un_error *err) {
    un_rows *rows = table->rows;
    double *const *columns = table->table;
    for (*got = 0; *got < frames; ++*got) {
        bool found;
        UN_TRY(un_rows_next(rows, &found, err));
        if (!found) break;
        un_table_weigh_marks(table, &rows->line);
        for (size_t c = 0; c < table->columns; c++) {
            double value = rows->line.text.start ? rows->values[c] : NAN;
            if (columns[c]) columns[c][*got] = isfinite(value) ? value : NAN;
        }
    }
    return UN_OK;
}

static un_status assign_channels(un_table *table, uint32_t *channels, un_error *err) {
    *channels = 0;
    for (size_t c = 0; c < table->columns; c++) {
        un_column *column = &table->column[c];
        bool has_late_numbers =
            column->kind == UN_CELL_EMPTY && column->trend.values && !table->rows->has_text[c];
        column->channel =
            un_is_value(column->kind) || has_late_numbers ? (int32_t)(*channels)++ : -1;
    }
    return un_table_find_contents(table, err);
}

static void add_to_trend(un_column *column, const double *values, size_t count, int64_t first_row) {
    un_trend_add(&column->trend, column->kind == UN_CELL_CLOCK, values, count, first_row);
}

/* The rows of the sample show which columns are plainly signals, and what an empty row means. */
static un_status preview(un_table *table, un_error *err) {
    un_rows *rows = table->rows;
    int64_t last_line = table->sample[table->sampled - 1].number;
    UN_TRY(un_rows_start(rows, table, err));
    for (int64_t row = 0; row < SAMPLED_LINES && rows->lines.number <= last_line; row++) {
        bool found;
        UN_TRY(un_rows_next(rows, &found, err));
        if (!found) break;
        for (size_t c = 0; rows->line.text.start && c < table->columns; c++)
            add_to_trend(&table->column[c], &rows->values[c], 1, row);
    }
    uint32_t channels;
    UN_TRY(assign_channels(table, &channels, err));
    table->bare_is_gap = true;
    for (size_t c = 0; c < table->columns; c++)
        if (table->column[c].content == UN_HOLDS_TIME ||
            table->column[c].content == UN_HOLDS_COUNTER)
            table->bare_is_gap = false;
    return un_rows_start(rows, table, err);
}

static un_status spool_rows(un_table *table, un_error *err) {
    un_pool *pool = table->file.pool;
    size_t block = un_divide_up(BLOCK_CELLS, table->columns);
    bool followed[UN_MAX_COLUMNS] = {0};
    table->spooled = un_pool_take(pool, table->columns, sizeof *table->spooled);
    for (size_t c = 0; table->spooled && c < table->columns; c++) {
        un_column *column = &table->column[c];
        table->spooled[c] = column->kind != UN_CELL_TEXT;
        if (table->spooled[c]) table->table[c] = un_pool_take(pool, block, sizeof(double));
        followed[c] =
            table->spooled[c] && (column->content != UN_HOLDS_SIGNAL || column->trend.falls == 0);
        if (followed[c]) column->trend = (un_trend){0};
    }
    if (!table->spooled || pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(un_spool_open(&table->spool, pool, table->spooled, (uint32_t)table->columns, err));
    for (size_t got = block; got == block;) {
        UN_TRY(parse_rows(table, block, &got, err));
        for (size_t c = 0; c < table->columns; c++)
            if (followed[c])
                add_to_trend(&table->column[c], table->table[c], got, table->spool.frames);
        UN_TRY(un_spool_write(&table->spool, (const double *const *)table->table, got, err));
    }
    table->file.source.layout.frames = table->spool.frames;
    return un_table_check_mark(table, true, err);
}

static un_status read_table(un_source *source, double *const *rows, size_t frames, size_t *got,
                            un_error *err) {
    un_table *table = (un_table *)source;
    for (size_t c = 0; c < table->columns; c++)
        table->table[c] = table->column[c].channel < 0 ? NULL : rows[table->column[c].channel];
    if (un_input_is_live(table->file.input)) {
        UN_TRY(parse_rows(table, frames, got, err));
        UN_TRY(un_table_check_mark(table, *got < frames, err));
        if (*got < frames) un_rows_remark(table->rows, &table->file.notes);
    } else {
        *got = un_source_frames_left(&table->file, frames);
        UN_TRY(un_spool_read(&table->spool, table->file.position, *got, table->table, err));
    }
    table->file.position += (int64_t)*got;
    return UN_OK;
}

static un_status describe(un_table *table, un_error *err) {
    un_file_source *file = &table->file;
    uint32_t channels;
    UN_TRY(assign_channels(table, &channels, err));
    if (channels == 0)
        return UN_BAD_FILE(file, err,
                           "no column from line %lld on holds only numbers; correct the rows",
                           (long long)table->sample[table->first_row].number);
    UN_TRY(un_source_set_channels(file, channels, err));
    const un_line *first = &table->sample[table->first_row];
    if (table->first_row > (table->names != NULL))
        un_note(&file->notes, "Its numbers start in line %lld.", (long long)first->number);
    if (table->is_series) un_note(&file->notes, "Its one line is taken as one channel.");
    for (size_t c = 0, texts = 0; c < table->columns; c++) {
        un_column *column = &table->column[c];
        if (table->rows->has_text[c]) column->kind = UN_CELL_TEXT;
        if (column->kind == UN_CELL_TEXT && texts++ < 3)
            un_note(&file->notes, "Column %zu holds text, and is no channel.", c + 1);
        if (column->kind == UN_CELL_TEXT) file->extras = "columns of text";
        if (column->channel < 0) continue;
        file->channel[column->channel] =
            (un_channel){.label = column->label,
                         .unit = column->unit,
                         .per_frame = 1,
                         .auxiliary = column->content != UN_HOLDS_SIGNAL,
                         .content = column->content};
    }
    un_table_settle_rate(table);
    un_rows_remark(table->rows, &file->notes);
    file->source.layout.bits = 64;
    file->source.layout.is_float = true;
    file->source.layout.format = "table";
    return UN_OK;
}

static void release_table(un_file_source *file) { un_spool_close(&((un_table *)file)->spool); }

un_status un_table_open(un_files *files, un_input *input, un_source **source, un_error *err) {
    int64_t start;
    UN_TRY(un_text_prepare(input, files, &start, err));
    un_table *table = un_source_create(files, input, UN_TABLE, sizeof *table);
    if (!table) return UN_OUT_OF_MEMORY(err);
    table->options = un_files_options(files);
    table->file.release = release_table;
    table->file.source.read = read_table;
    UN_TRY(take_sample(table, start, err));
    UN_TRY(un_table_find_separator(table, err));
    UN_TRY(un_table_find_rows(table, err));
    UN_TRY(un_table_find_mark(table, err));
    un_table_read_rate(table);
    UN_TRY(un_table_read_names(table, err));
    UN_TRY(un_table_type_columns(table, err));

    table->rows = un_pool_take(table->file.pool, 1, sizeof *table->rows);
    table->table = un_pool_take(table->file.pool, table->columns, sizeof *table->table);
    if (table->file.pool->failed) return UN_OUT_OF_MEMORY(err);
    UN_TRY(preview(table, err));
    if (!un_input_is_live(input)) UN_TRY(spool_rows(table, err));
    *source = &table->file.source;
    return describe(table, err);
}
