/* Finding where the rows of numbers start, and what each column holds. */

#include "base/common.h"
#include "io/table/table.h"

/* The kinds of a line's cells. */
typedef struct {
    uint8_t kind[UN_MAX_COLUMNS];
    size_t cells, values, texts, gaps;
    size_t reach; /* Cells up to the last value. */
    bool overflows;
} profile;

static void take_profile(const un_table *table, const un_line *line, profile *p) {
    char separator = table->dialect.separator;
    p->cells = p->values = p->texts = p->gaps = p->reach = 0;
    un_span rest = line->text, cell;
    if (un_is_comment(rest)) rest.start = NULL;
    for (; p->cells < UN_MAX_COLUMNS && un_next_cell(&rest, separator, &cell); p->cells++) {
        double value;
        un_cell_kind kind = un_read_cell(cell, &table->dialect, &value);
        if (kind == UN_CELL_TEXT &&
            (un_cell_is_number(cell, '.', separator) || un_cell_is_number(cell, ',', separator)))
            kind = UN_CELL_NUMBER;
        p->kind[p->cells] = (uint8_t)kind;
        p->values += un_is_value(kind);
        p->texts += kind == UN_CELL_TEXT;
        p->gaps += kind == UN_CELL_GAP;
        if (un_is_value(kind)) p->reach = p->cells + 1;
    }
    p->overflows = p->cells == UN_MAX_COLUMNS;
}

/* Lines of one build: the same number of cells, with text in the same places. */
typedef struct {
    uint64_t key;
    double votes;
    const un_line *fullest;
    size_t values;
} build;

static uint64_t key_of(const profile *p) {
    uint64_t key = p->cells;
    for (size_t c = 0; c < p->cells; c++) key = 31 * key + (p->kind[c] == UN_CELL_TEXT);
    return key;
}

/* The fullest line of the commonest build among the last. A line with words counts for less. */
static const un_line *find_model(const un_table *table, profile *model) {
    enum { CANDIDATES = 50 };
    build builds[CANDIDATES] = {0}, *best = builds;
    for (size_t i = table->sampled, tried = 0; i-- && tried < CANDIDATES;) {
        take_profile(table, &table->sample[i], model);
        if (model->values == 0) continue;
        tried++;
        build *b = builds;
        while (b->fullest && b->key != key_of(model)) b++;
        b->key = key_of(model);
        b->votes += un_square((double)model->values / (double)(model->values + model->texts));
        if (model->values > b->values) b->values = model->values, b->fullest = &table->sample[i];
        if (b->votes > best->votes || (b->votes == best->votes && b->values > best->values))
            best = b;
    }
    if (best->fullest) take_profile(table, best->fullest, model);
    return best->fullest;
}

typedef enum { UNLIKE, LIKE_BUT_WORDIER, ALIKE } likeness;

/* A line is wordier if it has text before the model's values, where the model is empty. */
static likeness compare(const profile *line, const profile *model) {
    bool wordier = false, has_value = false, model_began = false;
    for (size_t c = 0; c < un_min(line->cells, model->cells); c++) {
        un_cell_kind kind = line->kind[c], wanted = model->kind[c];
        if (un_is_value(wanted) && kind != wanted && kind > UN_CELL_GAP) return UNLIKE;
        has_value |= un_is_value(wanted) && kind != UN_CELL_EMPTY;
        model_began |= un_is_value(wanted);
        wordier |= !model_began && wanted == UN_CELL_EMPTY && kind == UN_CELL_TEXT;
    }
    bool is_lone_sign = line->values == 0 && line->texts > 0;
    if (!has_value || is_lone_sign || line->cells < model->reach) return UNLIKE;
    return wordier ? LIKE_BUT_WORDIER : ALIKE;
}

static bool is_blank_line(const un_line *line) { return un_span_length(un_trim(line->text)) == 0; }

/* A row with a slip in one of its numbers must not pass for a heading. */
static bool is_damaged_row(const un_table *table, const un_line *line, const profile *model) {
    profile p;
    take_profile(table, line, &p);
    size_t agreeing = 0, slips = 0, c = 0;
    bool starts_as_number = false;
    for (un_span rest = line->text, cell;
         c < un_min(p.cells, model->cells) && un_next_cell(&rest, table->dialect.separator, &cell);
         c++) {
        if (model->kind[c] != UN_CELL_NUMBER) continue;
        agreeing += p.kind[c] == UN_CELL_NUMBER;
        if (p.kind[c] != UN_CELL_TEXT) continue;
        cell = un_unquote(cell);
        bool has_point = un_span_has(cell, ".,");
        slips += un_span_has(cell, UN_DIGITS) || (*cell.start & 0x80 && has_point);
        starts_as_number = has_point && (un_is_digit(cell.end[-1]) || cell.end[-1] == ')') &&
                           un_span_length(cell) < 16;
    }
    return p.cells == model->cells && slips > 0 &&
           (agreeing >= slips || (model->values == 1 && starts_as_number));
}

/* The names that pandas gives unnamed columns: 0, 1, 2, perhaps after an empty one for its index.
 */
static bool numbers_its_columns(const un_table *table, size_t row) {
    if (row + 1 == table->sampled) return false;
    un_span rest = table->sample[row].text, below = table->sample[row + 1].text, cell, under;
    char separator = table->dialect.separator;
    bool has_index = false, fractions_below = true;
    double count = 0, value;
    for (bool first = true; un_next_cell(&rest, separator, &cell); first = false) {
        if (!un_next_cell(&below, separator, &under)) return false;
        if (first && un_span_length(un_unquote(cell)) == 0) {
            has_index = un_is_one_of(un_unquote(under), "0|");
            continue;
        }
        if (un_span_has(cell, ".,eE") || !un_span_number(un_unquote(cell), &value) ||
            value != count++)
            return false;
        fractions_below &= un_span_has(under, ".,");
    }
    return has_index || (count >= 3 && fractions_below);
}

/* Some state each channel's length under its name, and nothing under that of the time. */
static bool states_lengths(const un_table *table, size_t row) {
    if (row == 0 || row + 1 == table->sampled) return false;
    un_span rest = table->sample[row].text, below = table->sample[row + 1].text, cell, length = {0};
    char separator = table->dialect.separator;
    if (!un_next_cell(&rest, separator, &cell) || cell.start < cell.end ||
        !un_next_cell(&below, separator, &cell) || cell.start == cell.end)
        return false;
    while (un_next_cell(&rest, separator, &cell) && cell.start < cell.end) {
        if (length.start && !un_same_text(length, cell)) return false;
        length = cell;
    }
    int64_t frames;
    return length.start &&
           un_span_integer(length, (int64_t)(table->sampled - row) - 2, INT64_MAX, &frames) &&
           frames > 100;
}

/* Names after a line or two of numbers show that those were settings, unless they came before. */
static bool names_all_columns(const un_table *table, const un_line *line, const profile *model) {
    profile p;
    take_profile(table, line, &p);
    for (const un_line *earlier = table->sample; earlier < line; earlier++)
        if (un_same_text(earlier->text, line->text)) return false;
    un_span rest = line->text, first, second;
    return model->values > 1 && p.values == 0 && p.texts >= model->values &&
           un_next_cell(&rest, table->dialect.separator, &first) &&
           un_next_cell(&rest, table->dialect.separator, &second) && !un_same_text(first, second);
}

/* Short rows just above are damaged ones, to be reported. Only a first line may be cut, as when a
 * serial port is opened in the middle of one. */
static size_t include_short_rows(const un_table *table, size_t first, const profile *model) {
    for (profile p; first > 1; first--) {
        take_profile(table, &table->sample[first - 1], &p);
        if (p.values == 0 || p.texts > 0 || p.cells >= model->reach) break;
    }
    return first;
}

static size_t find_first_row(const un_table *table, const profile *model, size_t model_row) {
    enum { NUMBERS_IN_PREAMBLE = 2 };
    profile p;
    size_t first = model_row, wordier_from = SIZE_MAX, alike = 0;
    for (size_t i = 0; i <= model_row && alike <= NUMBERS_IN_PREAMBLE; i++) {
        const un_line *line = &table->sample[i];
        take_profile(table, line, &p);
        likeness found = compare(&p, model);
        bool lacks_units = p.values == 0 && !un_span_has(line->text, "aAnN#"); /* As "-,-". */
        if (found == ALIKE && alike == 0 && (lacks_units || numbers_its_columns(table, i)))
            continue;
        if (found == ALIKE && alike == 0 && states_lengths(table, i)) continue;
        if (found == UNLIKE && alike == 0 && is_damaged_row(table, line, model)) {
            profile next;
            take_profile(table, line + 1, &next);
            if (compare(&next, model) == ALIKE) found = ALIKE;
        }
        if (found == ALIKE && alike++ == 0) first = un_min(i, wordier_from);
        if (found == LIKE_BUT_WORDIER) wordier_from = un_min(i, wordier_from);
        if (found != UNLIKE || is_blank_line(line)) continue;
        wordier_from = SIZE_MAX;
        if (alike && names_all_columns(table, line, model)) alike = 0, first = model_row;
    }
    return include_short_rows(table, first, model);
}

/* One row of several numbers is a series, unless a heading names each of them. */
static bool is_series(const un_table *table, const profile *model) {
    profile p;
    for (size_t i = 0; i < table->sampled; i++) {
        take_profile(table, &table->sample[i], &p);
        if (i > table->first_row ? p.values > 0 : i < table->first_row && p.texts >= model->values)
            return false;
    }
    return model->values > 1;
}

un_status un_table_find_rows(un_table *table, un_error *err) {
    profile model;
    const un_line *line = find_model(table, &model);
    if (!line)
        return UN_BAD_FILE(&table->file, err,
                           "no row of numbers is in its first %zu line%s, of which the last is "
                           "\"%s\"; a table needs one frame a line, with a number in each cell",
                           table->sampled, un_plural((int64_t)table->sampled),
                           table->sampled ? UN_QUOTE(table->sample[table->sampled - 1].text) : "");
    table->first_row = find_first_row(table, &model, (size_t)(line - table->sample));
    table->is_series = is_series(table, &model);
    if (!table->is_series && (model.overflows || model.values > UN_MAX_CHANNELS))
        return UN_BAD_FILE(
            &table->file, err,
            "line %lld has more than %d numbers; write one frame a line, not one channel",
            (long long)line->number, UN_MAX_CHANNELS);
    table->columns = table->is_series ? 1 : model.cells;
    table->least_cells = table->is_series ? 1 : model.reach;
    table->column = un_pool_take(table->file.pool, UN_MAX_COLUMNS, sizeof *table->column);
    if (!table->column) return UN_OUT_OF_MEMORY(err);
    for (size_t c = 0; c < table->columns; c++)
        table->column[c].kind = table->is_series ? UN_CELL_NUMBER : model.kind[c];
    return UN_OK;
}

typedef struct {
    uint32_t of_kind[UN_CELL_TEXT + 1];
} tally;

/* Among numbers, a word is a slip to be reported. Among words, a number is one more word. */
static un_cell_kind kind_of_column(const un_column *column, const tally *t, size_t rows) {
    enum { WORDS_PER_NUMBER = 4 };
    size_t numbers = t->of_kind[UN_CELL_NUMBER], texts = t->of_kind[UN_CELL_TEXT];
    if (t->of_kind[UN_CELL_CLOCK] > numbers + texts) return UN_CELL_CLOCK;
    texts += t->of_kind[UN_CELL_CLOCK];
    if (texts == 0) return numbers || t->of_kind[UN_CELL_GAP] ? UN_CELL_NUMBER : UN_CELL_EMPTY;
    bool is_sparse = 2 * (numbers + texts + t->of_kind[UN_CELL_GAP]) < rows;
    if (is_sparse || un_names_markers(column->label) || WORDS_PER_NUMBER * numbers < texts)
        return UN_CELL_TEXT;
    return UN_CELL_NUMBER;
}

un_status un_table_type_columns(un_table *table, un_error *err) {
    if (table->is_series) {
        table->blank_is_gap = !un_runs_together(table->dialect.separator);
        return UN_OK;
    }
    tally *tallies = un_pool_take(table->file.pool, table->columns, sizeof *tallies);
    if (!tallies) return UN_OUT_OF_MEMORY(err);
    size_t rows = 0, spaced = 0, wide_rows = 0, least_cells = table->least_cells;
    for (size_t i = table->first_row; i < table->sampled; i++) {
        profile p;
        take_profile(table, &table->sample[i], &p);
        if (p.values + p.gaps == 0) continue;
        spaced += i > table->first_row && is_blank_line(&table->sample[i - 1]);
        rows++;
        wide_rows += p.cells >= table->least_cells;
        least_cells = un_min(least_cells, p.cells);
        for (size_t c = 0; c < un_min(p.cells, table->columns); c++)
            tallies[c].of_kind[p.kind[c]]++;
    }
    for (size_t c = 0; c < table->columns; c++)
        table->column[c].kind = kind_of_column(&table->column[c], &tallies[c], rows);
    /* A marker at the end of a few rows need not have its separator in the others. */
    const un_column *last = &table->column[table->least_cells - 1];
    if (2 * wide_rows < rows && last->label && least_cells + 1 == table->least_cells)
        table->least_cells = least_cells;
    bool double_spaced = spaced + 1 == rows && rows > 2;
    table->blank_is_gap = table->columns == 1 && !double_spaced;
    return UN_OK;
}
