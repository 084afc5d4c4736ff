/* Telling time, counters and markers from signals, and finding the rate. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/common.h"
#include "base/layout.h"
#include "io/table/table.h"

enum { FEW_STEPS = 16, MANY_STEPS = 50 };
static const double MOSTLY = 0.9, DAY_SECONDS = 86400;

/* A jump is a pause, a restart or a counter's wrap: it says nothing of the rate. */
static void add_step(un_trend *t, double change, int64_t rows) {
    enum { JUMP_RATIO = 20, SETTLING_ROWS = 3 };
    double step = change / (double)rows, size = fabs(step);
    t->rises += step > 0;
    t->falls += step < 0;
    if (t->first_rise == 0 && step > 0) t->first_rise = step;
    t->repeats += step > 0 && step == t->first_rise;
    if (t->span_rows >= SETTLING_ROWS && t->largest > 0 && size > JUMP_RATIO * t->largest) {
        t->jumps++;
        if (change * t->span > 0) t->jump_span += change, t->jump_rows += rows;
        return;
    }
    t->smallest = t->span_rows ? fmin(t->smallest, size) : size;
    t->largest = fmax(t->largest, size);
    t->span += change;
    t->span_rows += rows;
}

void un_trend_add(un_column *column, const double *values, size_t count, int64_t first_row) {
    un_trend *t = &column->trend;
    for (size_t n = 0; n < count; n++) {
        double x = values[n], change = x - t->last;
        int64_t row = first_row + (int64_t)n;
        if (!isfinite(x)) continue;
        if (column->kind == UN_CELL_CLOCK && change < -DAY_SECONDS / 2) change += DAY_SECONDS;
        if (t->values > 0) add_step(t, change, row - t->last_row);
        if (t->values++ == 0) t->first = t->least = t->most = x;
        t->least = x < t->least ? x : t->least;
        t->most = x > t->most ? x : t->most;
        t->has_fraction = t->has_fraction || x != floor(x);
        t->last = x;
        t->last_row = row;
    }
}

/* Many jumps are the rule, not pauses: the stamps of samples that arrive in packets. */
static bool has_pauses(const un_trend *t) {
    enum { FEW_JUMPS = 3, ROWS_PER_JUMP = 1000 };
    return t->jumps > 0 && t->jumps <= FEW_JUMPS + t->span_rows / ROWS_PER_JUMP;
}

static double mean_step(const un_trend *t) {
    if (t->span_rows == 0) return 0;
    if (has_pauses(t)) return fabs(t->span) / (double)t->span_rows;
    return fabs(t->span + t->jump_span) / (double)(t->span_rows + t->jump_rows);
}

/* The share by which the mean step may be off: each stretch has two ends, and their stamps stray
 * as far as the steps differ. */
static double step_doubt(const un_trend *t) {
    double stray = t->largest - t->smallest, span = fabs(t->span), jumps = (double)t->jumps;
    if (has_pauses(t)) return stray * (1 + jumps) / span;
    double packet = t->jumps ? fabs(t->jump_span) / jumps : 0;
    return (stray + packet) / (span + fabs(t->jump_span));
}

static bool advances(const un_trend *t) {
    double moves = (double)(t->rises + t->falls);
    return moves > 0 && (double)t->rises >= MOSTLY * moves && t->span > 0;
}

static bool is_even(const un_trend *t) {
    const double tolerance = 0.02;
    return t->values > 2 && t->falls == 0 && t->largest - t->smallest <= tolerance * t->smallest &&
           t->smallest > 0;
}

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
    return is_even(t) ||
           (is_telling && t->falls == 0 && (double)t->rises >= MOSTLY * (double)t->values &&
            t->largest < FEW_STEPS * mean_step(t));
}

/* The unit of a Unix time between the years 2001 and 2100, or 0. */
static double epoch_unit(const un_trend *t) {
    static const double units[] = {1, 1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < UN_COUNT(units); i++)
        if (t->least * units[i] >= 1e9 && t->most * units[i] < 4.1e9) return units[i];
    return 0;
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

static double named_unit(const un_column *column) {
    return un_time_unit_in(column->unit) ? un_time_unit_in(column->unit)
                                         : un_time_unit_in(column->label);
}

static bool holds_time(const un_table *table, const un_column *column) {
    const un_trend *t = &column->trend;
    un_span label = un_span_of(column->label ? column->label : "");
    if (column->kind == UN_CELL_CLOCK || un_is_one_of(label, "time|timestamp|zeit|time (s)|"))
        return true;
    if (un_is_one_of(label, "x_value|x value|x-axis|")) return advances(t);
    if (un_is_one_of(label, "x|") && t->has_fraction && t->values > MANY_STEPS)
        return is_axis(table, t);
    if (un_mentions(column->label, "t|") && !named_unit(column))
        return is_axis(table, t); /* Or heat. */
    if (names_time(column)) return advances(t) || (t->rises == 0 && t->falls > 0);
    bool is_ratio = un_span_has(label, "/") || (column->unit && strchr(column->unit, '/'));
    if (named_unit(column) && !is_ratio && is_axis(table, t)) return true;
    return epoch_unit(t) && advances(t) && t->values > FEW_STEPS &&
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
    if (named_counter && !t->has_fraction && advances(t) && t->values > 2) return UN_HOLDS_COUNTER;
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

/* Spreadsheets count days from 1900. Those of 1982 to 2119 could also be seconds, but then the
 * step would hardly be, as a part of a day, a second or less or an even part of an hour. */
static bool may_count_days(const un_trend *t) {
    const double first_day = 30000, last_day = 80000, hour = 3600, tolerance = 1e-3;
    double seconds = mean_step(t) * DAY_SECONDS, whole = fmax(1, rint(seconds));
    if (t->least < first_day || t->most > last_day) return false;
    return seconds < 1 || (fabs(seconds / whole - 1) < tolerance && fmod(hour, whole) == 0);
}

/* In seconds, or 0. Whole numbers may be seconds or milliseconds, so those are not guessed. */
static double unit_of(const un_table *table, const un_column *column, bool *is_guess) {
    *is_guess = false;
    if (column->kind == UN_CELL_CLOCK) return 1;
    const char *given = un_file_choice("time-unit", table->options->time_unit);
    if (table->options->time_unit)
        return strcmp(given, "days") == 0 ? DAY_SECONDS : un_time_unit_in(given);
    if (named_unit(column)) return named_unit(column);
    if (epoch_unit(&column->trend)) return epoch_unit(&column->trend);
    *is_guess = true;
    if (un_mentions(column->label, "date|datum|") || may_count_days(&column->trend)) return 0;
    return column->trend.has_fraction ? 1 : 0;
}

/* Of several time columns: one whose unit is known, and whose stamps are the finest. */
static const un_column *best_time_column(const un_table *table) {
    const un_column *best = NULL;
    double most = -1;
    for (const un_column *column = table->column; column < table->column + table->columns;
         column++) {
        if (column->channel < 0 || column->content != UN_HOLDS_TIME) continue;
        bool is_guess, has_unit = unit_of(table, column, &is_guess) > 0;
        const un_trend *t = &column->trend;
        double merit = has_unit * (2.0 - is_guess / 2.0) * (double)(t->rises + t->falls);
        if (merit > most) most = merit, best = column;
    }
    return best;
}

/* Rounded stamps leave noise in the last digits. */
static double tidy(double rate) {
    double unit = pow(10, floor(log10(rate)) - 5);
    double rounded = unit >= 1 ? rint(rate / unit) * unit : rint(rate / unit) / rint(1 / unit);
    return fabs(rounded / rate - 1) < 1e-7 ? rounded : rate;
}

static void explain_time(un_table *table, const un_column *time, double rate, bool is_guess) {
    const un_trend *t = &time->trend;
    un_notes *notes = &table->file.notes;
    un_note(notes, "Channel %d gives a rate of %.6g Hz%s.", time->channel + 1, rate,
            is_guess ? ", taken as seconds; --time-unit or --rate says otherwise" : "");
    if (t->span < 0) un_note(notes, "Its time runs backwards.");
    if (has_pauses(t))
        un_note(notes, "Its time jumps %lld time%s; the rows are taken as if it did not.",
                (long long)t->jumps, un_plural(t->jumps));
    else if (t->jumps || t->largest > 1.5 * mean_step(t))
        un_note(notes, "Its steps are uneven, so that is their mean.");
}

static double find_rate(un_table *table) {
    const double agreement = 0.05;
    un_notes *notes = &table->file.notes;
    const un_column *time = best_time_column(table);
    bool is_guess = false;
    double step = time ? mean_step(&time->trend) * unit_of(table, time, &is_guess) : 0;
    double timed = step > 1e-15 && step < 1e15 ? tidy(1 / step) : 0;
    double stated = table->stated_rate > 0   ? table->stated_rate
                    : table->stated_step > 0 ? tidy(1 / table->stated_step)
                                             : 0;
    /* A stated step is often rounded, and a stated rate is better than a computer's stamps. */
    bool agree = fabs(timed - stated) <= agreement * stated;
    bool trusts_time =
        timed > 0 && (stated == 0 || table->options->time_column || table->options->time_unit ||
                      (agree ? table->stated_rate == 0 : !is_guess && is_even(&time->trend)));
    if (trusts_time) explain_time(table, time, timed, is_guess && !agree);
    if (trusts_time && stated > 0 && !agree) un_note(notes, "Its heading says %.6g Hz.", stated);
    if (trusts_time) table->file.source.layout.rate_doubt = step_doubt(&time->trend);
    if (trusts_time) return timed;
    if (stated > 0)
        un_note(notes, "Its heading gives a rate of %.6g Hz.", stated);
    else if (time && mean_step(&time->trend) > 0)
        un_note(notes,
                "The unit of its time is not stated; --time-unit gives it, and so the rate.");
    return stated;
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
    table->file.source.layout.rate = given > 0 ? 0 : find_rate(table);
}
