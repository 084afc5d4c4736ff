/* Tables of text, as loggers, instruments, spreadsheets and people write them.
 *
 * The first lines show the dialect, where the rows of numbers start, and what is above them. One
 * pass over the rows then shows which columns hold time, counters or markers, and the rate. */
#ifndef UN_IO_TABLE_H
#define UN_IO_TABLE_H

#include "base/spool.h"
#include "io/sink.h"
#include "io/table/text.h"
#include "io/table/trend.h"

enum { UN_MAX_COLUMNS = 2 * UN_MAX_CHANNELS };

typedef struct {
    un_cell_kind kind; /* Empty in the first lines, a number, a clock time, or text. */
    const char *label, *unit;
    un_trend trend;
    un_content content;
    int32_t channel; /* Or -1. */
} un_column;

/* What the cells tell of the decimal mark. */
typedef struct {
    size_t only_point, only_comma;     /* Cells that one mark alone can read. */
    size_t either_point, either_comma; /* Cells such as 1.234 and 1,234, which both can. */
    char example[UN_QUOTE_BYTES];      /* One of the latter. */
    int64_t example_line;
    bool beside_plain; /* A column has those, and also plain numbers such as 987. */
    uint8_t seen[UN_MAX_COLUMNS];
} un_mark_evidence;

typedef struct {
    un_file_source file;
    const un_file_options *options;
    un_line *sample; /* The first lines. */
    size_t sampled;
    size_t first_row;     /* In the sample. */
    const un_line *names; /* Or NULL. */
    un_dialect dialect;
    un_mark_evidence marks;
    bool is_series;     /* All values of one channel stand on one line. */
    bool blank_is_gap;  /* A line with nothing on it. */
    bool bare_is_gap;   /* A line of separators only. */
    size_t columns;     /* A row may not have numbers beyond these, */
    size_t least_cells; /* nor fewer cells than this. */
    un_column *column;
    double stated_rate, stated_step; /* Above the table, or 0. */
    const un_line *rate_line;        /* The line that states one, and so names no columns. */
    struct un_rows *rows;
    uint32_t *spooled; /* For each column: 1 or 0. */
    double **table;    /* Scratch: a row for each column. */
    un_spool spool;
} un_table;

un_status un_table_open(un_files *files, un_input *input, un_source **source, un_error *err);
extern const un_writer un_table_writer;

/* The steps of opening one, in their order. */
un_status un_table_find_separator(un_table *table, un_error *err);
un_status un_table_find_rows(un_table *table, un_error *err);
un_status un_table_find_mark(un_table *table, un_error *err);
void un_table_read_rate(un_table *table);
un_status un_table_read_names(un_table *table, un_error *err);
un_status un_table_type_columns(un_table *table, un_error *err);

/* Where the first lines leave the mark open, later rows are weighed too. The check fails if they
 * put the reading in doubt, and at the end tells of a reading that nothing has confirmed. */
void un_table_weigh_marks(un_table *table, const un_line *line);
un_status un_table_check_mark(un_table *table, bool has_ended, un_error *err);

/* Sets the content of each column that is a channel. */
un_status un_table_find_contents(un_table *table, un_error *err);
/* Sets the rate, and says how the columns were taken. */
void un_table_settle_rate(un_table *table);
double un_table_find_rate(un_table *table); /* Or 0. */

/* In seconds, if `text` names a unit of time, or else 0. */
double un_time_unit_in(const char *text);
double un_named_time_unit(const un_column *column); /* The same, of its unit or its label. */
bool un_names_markers(const char *label);

/* Goes through the rows of numbers. */
typedef struct un_rows {
    const un_table *table;
    un_lines lines;
    un_line line;   /* Of the row. Its text is NULL for an empty row, which is a gap. */
    double *values; /* For each column, unless the row is empty. */
    bool *has_text; /* For each column that started empty. */
    un_line waiting;
    int64_t gaps_before;          /* Empty rows that count only if a row follows. */
    int64_t gaps, skipped;        /* So far: empty rows, and comments or repeated headings. */
    int64_t footer, footer_lines; /* The line from which nothing was a row, or 0. */
    int64_t footer_rows;          /* Those of its lines that start as rows do. */
    un_error why_footer;
} un_rows;

un_status un_rows_start(un_rows *rows, const un_table *table, un_error *err);
un_status un_rows_next(un_rows *rows, bool *found, un_error *err);
void un_rows_remark(const un_rows *rows, un_notes *notes);

#endif
