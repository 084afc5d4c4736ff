/* The rate, from a time column or from what is stated above the rows. */
#include <math.h>
#include <string.h>

#include "io/table/table.h"

/* Spreadsheets count days from 1900. Those of 1982 to 2119 could also be seconds, but then the
 * step would hardly be, as a part of a day, a second or less or an even part of an hour. */
static bool may_count_days(const un_trend *t) {
    const double first_day = 30000, last_day = 80000, hour = 3600, tolerance = 1e-3;
    double seconds = un_mean_step(t) * UN_DAY_SECONDS, whole = fmax(1, rint(seconds));
    if (t->least < first_day || t->most > last_day) return false;
    return seconds < 1 || (fabs(seconds / whole - 1) < tolerance && fmod(hour, whole) == 0);
}

/* In seconds, or 0. Whole numbers may be seconds or milliseconds, so those are not guessed. */
static double unit_of(const un_table *table, const un_column *column, bool *is_guess) {
    *is_guess = false;
    if (column->kind == UN_CELL_CLOCK) return 1;
    const char *given = un_file_choice("time-unit", table->options->time_unit);
    if (table->options->time_unit)
        return strcmp(given, "days") == 0 ? UN_DAY_SECONDS : un_time_unit_in(given);
    if (un_named_time_unit(column)) return un_named_time_unit(column);
    if (un_epoch_unit(&column->trend)) return un_epoch_unit(&column->trend);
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
    if (un_trend_has_pauses(t))
        un_note(notes, "Its time jumps %lld time%s; the rows are taken as if it did not.",
                (long long)t->jumps, un_plural(t->jumps));
    else if (t->jumps || t->largest > 1.5 * un_mean_step(t))
        un_note(notes, "Its steps are uneven, so that is their mean.");
}

double un_table_find_rate(un_table *table) {
    const double agreement = 0.05;
    un_notes *notes = &table->file.notes;
    const un_column *time = best_time_column(table);
    bool is_guess = false;
    double step = time ? un_mean_step(&time->trend) * unit_of(table, time, &is_guess) : 0;
    double timed = step > 1e-15 && step < 1e15 ? tidy(1 / step) : 0;
    double stated = table->stated_rate > 0   ? table->stated_rate
                    : table->stated_step > 0 ? tidy(1 / table->stated_step)
                                             : 0;
    /* A stated step is often rounded, and a stated rate is better than a computer's stamps. */
    bool agree = fabs(timed - stated) <= agreement * stated;
    bool trusts_time =
        timed > 0 &&
        (stated == 0 || table->options->time_column || table->options->time_unit ||
         (agree ? table->stated_rate == 0 : !is_guess && un_trend_is_even(&time->trend)));
    if (trusts_time) explain_time(table, time, timed, is_guess && !agree);
    if (trusts_time && stated > 0 && !agree) un_note(notes, "Its heading says %.6g Hz.", stated);
    if (trusts_time) table->file.source.layout.rate_doubt = un_step_doubt(&time->trend);
    if (trusts_time) return timed;
    if (stated > 0)
        un_note(notes, "Its heading gives a rate of %.6g Hz.", stated);
    else if (time && un_mean_step(&time->trend) > 0)
        un_note(notes,
                "The unit of its time is not stated; --time-unit gives it, and so the rate.");
    return stated;
}
