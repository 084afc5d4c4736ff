/* The lines of a text file, and the cells of a line. */
#ifndef UN_IO_TABLE_TEXT_H
#define UN_IO_TABLE_TEXT_H

#include "io/input.h"
#include "io/number.h"

typedef struct {
    un_span text;      /* Its start is NULL past the last line. */
    const char *after; /* Past its line end. */
    int64_t offset, number;
} un_line;

typedef struct {
    un_input *input;
    un_pool *pool;
    char also_ends; /* A separator that ends a line as well, or 0. */
    bool pinned;    /* Earlier lines stay valid. Otherwise only the last one does. */
    bool ended;
    char *buffer;
    size_t capacity, start, filled;
    int64_t offset, number; /* Of the next line. */
} un_lines;

/* Lines end in LF, CR or both, but not within quotes. */
un_status un_lines_next(un_lines *lines, un_line *line, un_error *err);
/* If the input is UTF-16, it becomes a copy in UTF-8. Fails if it is not text at all. *start is
 * where the text begins. */
un_status un_text_prepare(un_input *input, un_files *files, int64_t *start, un_error *err);

/* With the loose separator any punctuation parts cells, as in "x:12, y:-3;" from a serial port. */
enum { UN_NO_SEPARATOR = '\n', UN_LOOSE_SEPARATOR = '\r' };

/* Whether a run of separators counts as one. */
static inline bool un_runs_together(char separator) {
    return separator == ' ' || separator == UN_LOOSE_SEPARATOR;
}

typedef struct {
    char separator; /* A space stands for any run of blanks. */
    char mark;      /* The decimal mark. */
    bool is_sure;   /* Of the mark, so the other one groups thousands. If not, either is decimal. */
} un_dialect;

typedef enum {
    UN_CELL_EMPTY,
    UN_CELL_GAP,
    UN_CELL_NUMBER,
    UN_CELL_CLOCK,
    UN_CELL_TEXT
} un_cell_kind;

static inline bool un_is_value(un_cell_kind kind) {
    return kind == UN_CELL_NUMBER || kind == UN_CELL_CLOCK;
}

/* Takes the next cell off `rest`, trimmed but with its quotes. False if there is none. */
bool un_next_cell(un_span *rest, char separator, un_span *cell);
un_span un_unquote(un_span cell);
/* A clock time's value is its seconds since midnight. Anything but a value gives NaN. */
un_cell_kind un_read_cell(un_span cell, const un_dialect *dialect, double *value);
/* Whether the cell is a number with this mark, with or without groups of thousands. */
bool un_cell_is_number(un_span cell, char mark, char separator);
bool un_is_comment(un_span line);
bool un_span_has(un_span text, const char *any_of);

#define UN_DIGITS "0123456789"

#endif
