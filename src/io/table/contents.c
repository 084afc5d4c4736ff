/* Telling time, counters and markers from signals. */
#include <stdio.h>
#include <string.h>

#include "base/layout.h"
#include "io/table/table.h"

enum { FEW_STEPS = 16, MANY_STEPS = 50 };

/* In ones, or in any equal steps if it wraps around. */
static bool counts(const un_trend *t) {
    const double between_wraps = 0.85;
    return !t->has_fraction && t->values > 2 &&
           (double)t->repeats >= between_wraps * (double)(t->values - 1) &&
           (t->falls > 0 || t->first_rise == 1);
}

/* No signal rises through a whole recording. The first rows of a live one may. */
static bool is_axis(const un_table *table, const un_trend *t) {
    bool is_telling =
        t->values > MANY_STEPS && (!t->has_fraction || !un_input_is_live(table->file.input));
    return un_trend_is_even(t) ||
           (is_telling && t->falls == 0 && (double)t->rises >= UN_MOSTLY * (double)t->values &&
            t->largest < FEW_STEPS * un_mean_step(t));
}

bool un_names_markers(const char *label) {
    return un_mentions(label, UN_MARKER_WORDS "label|labels|class|flag|flags|comment|comments|note|"
                                              "notes|remark|remarks|kommentar|");
}

static bool names_time(const un_column *column) {
    return un_mentions(
        column->label,
        "time|times|t|ts|timestamp|timestamps|datetime|date|elapsed|epoch|clock|zeit|"
        "zeitstempel|uhrzeit|datum|tempo|temps|tiempo|tijd|tid|czas|aika|время|Время|"
        "时间|時間|시간|");
}

double un_named_time_unit(const un_column *column) {
    return un_time_unit_in(column->unit) ? un_time_unit_in(column->unit)
                                         : un_time_unit_in(column->label);
}

static bool holds_time(const un_table *table, const un_column *column) {
    const un_trend *t = &column->trend;
    un_span label = un_span_of(column->label ? column->label : "");
    if (column->kind == UN_CELL_CLOCK || un_is_one_of(label, "time|timestamp|zeit|time (s)|"))
        return true;
    if (un_is_one_of(label, "x_value|x value|x-axis|")) return un_trend_advances(t);
    if (un_is_one_of(label, "x|") && t->has_fraction && t->values > MANY_STEPS)
        return is_axis(table, t);
    if (un_mentions(column->label, "t|") && !un_named_time_unit(column))
        return is_axis(table, t); /* Or heat. */
    if (names_time(column)) return un_trend_advances(t) || (t->rises == 0 && t->falls > 0);
    bool is_ratio = un_span_has(label, "/") || (column->unit && strchr(column->unit, '/'));
    if (un_named_time_unit(column) && !is_ratio && is_axis(table, t)) return true;
    return un_epoch_unit(t) && un_trend_advances(t) && t->values > FEW_STEPS &&
           t->most - t->least < t->least / 100;
}

static un_content content_of(const un_table *table, const un_column *column, bool leads) {
    const un_trend *t = &column->trend;
    bool named_counter =
        un_mentions(column->label, "index|idx|sample|samples|counter|count|sequence|seq|nseq|"
                                   "n|no|nr|num|number|id|i|k|row|frame|packet|unnamed|");
    bool is_nameless = !column->label || un_mentions(column->label, "x|");
    if (holds_time(table, column)) return UN_HOLDS_TIME;
    if (un_names_markers(column->label) && !t->has_fraction) return UN_HOLDS_MARKERS;
    if (counts(t) && (named_counter || (leads && is_nameless) || t->values > FEW_STEPS))
        return UN_HOLDS_COUNTER;
    if (named_counter && !t->has_fraction && un_trend_advances(t) && t->values > 2)
        return UN_HOLDS_COUNTER;
    if (leads && is_axis(table, t) && (is_nameless || t->values > FEW_STEPS))
        return column->label ? UN_HOLDS_COUNTER : UN_HOLDS_TIME;
    bool is_switch = !t->has_fraction && t->least == 0 && t->most == 1 && t->values > FEW_STEPS;
    return is_switch ? UN_HOLDS_MARKERS : UN_HOLDS_SIGNAL;
}

static un_status apply_time_option(un_table *table, un_error *err) {
    const char *name = table->options->time_column;
    bool has_none = strcmp(name, "none") == 0, found = has_none;
    int64_t number = 0;
    un_span_integer(un_span_of(name), 1, UN_MAX_CHANNELS, &number);
    for (un_column *column = table->column; column < table->column + table->columns; column++) {
        if (column->channel < 0) continue;
        bool is_named = !found && (column->channel + 1 == number ||
                                   un_label_matches(column->label, name, strlen(name)));
        if (column->content == UN_HOLDS_TIME)
            column->content =
                has_none && column->kind != UN_CELL_CLOCK ? UN_HOLDS_SIGNAL : UN_HOLDS_COUNTER;
        if (is_named) column->content = UN_HOLDS_TIME;
        found |= is_named;
    }
    if (found) return UN_OK;
    return UN_FAIL(err, UN_EINVAL, "%s has no column of numbers \"%s\"; 'unnoise info' lists them",
                   table->file.source.name, name);
}

un_status un_table_find_contents(un_table *table, un_error *err) {
    un_column *last_guess = NULL;
    bool leads = true, has_signal = false;
    for (un_column *column = table->column; column < table->column + table->columns; column++) {
        if (column->channel < 0) continue;
        column->content = content_of(table, column, leads);
        leads = leads && column->content == UN_HOLDS_COUNTER && !column->label &&
                table->columns > 2 && column->channel == 0;
        has_signal |= column->content == UN_HOLDS_SIGNAL;
        if (column->kind != UN_CELL_CLOCK &&
            !(names_time(column) && column->content == UN_HOLDS_TIME))
            last_guess = column;
    }
    if (!has_signal && last_guess) last_guess->content = UN_HOLDS_SIGNAL;
    return table->options->time_column ? apply_time_option(table, err) : UN_OK;
}

static void list_channels(un_table *table, un_content content, const char *what) {
    char list[96] = "";
    size_t count = 0, length = 0;
    for (const un_column *column = table->column; column < table->column + table->columns;
         column++) {
        if (column->channel < 0 || column->content != content) continue;
        if (length + 2 * sizeof ", 1024" < sizeof list)
            length += (size_t)snprintf(list + length, sizeof list - length, "%s%d",
                                       count ? ", " : "", column->channel + 1);
        else
            snprintf(list + length, sizeof list - length, "...");
        count++;
    }
    if (count)
        un_note(&table->file.notes, "Channel%s %s hold%s %s.", un_plural((int64_t)count), list,
                count == 1 ? "s" : "", what);
}

void un_table_settle_rate(un_table *table) {
    list_channels(table, UN_HOLDS_TIME, "the time");
    list_channels(table, UN_HOLDS_COUNTER, "a count");
    list_channels(table, UN_HOLDS_MARKERS, "markers");
    double given = table->options->rate;
    table->file.source.layout.rate = given > 0 ? 0 : un_table_find_rate(table);
}
