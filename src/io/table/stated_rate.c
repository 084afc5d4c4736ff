/* A rate or a step that is stated above the rows. */
#include <string.h>

#include "base/common.h"
#include "io/table/table.h"

double un_time_unit_in(const char *text) {
    static const struct {
        const char *words;
        double seconds;
    } units[] = {
        {"ms|msec|msecs|millis|millisecond|milliseconds|millisekunden|", 1e-3},
        {"us|\xC2\xB5s|\xCE\xBCs|usec|micros|microsecond|microseconds|", 1e-6},
        {"ns|nsec|nanos|nanosecond|nanoseconds|", 1e-9},
        {"s|sec|secs|sek|second|seconds|sekunde|sekunden|secondes|segundos|secondi|", 1},
        {"min|mins|minute|minutes|minuten|", 60},
        {"h|hr|hour|hours|stunden|", 3600},
    };
    for (size_t i = 0; i < UN_COUNT(units); i++)
        if (un_mentions(text, units[i].words)) return units[i].seconds;
    return 0;
}

/* Past `phrase`, in which a space stands for anything or nothing between words. Or NULL. */
static const char *skip_phrase(const char *at, const char *end, const char *phrase) {
    for (; *phrase != '|'; phrase++) {
        if (*phrase == ' ')
            at += at < end && strchr(" _-", *at);
        else if (at == end || (*at++ | ' ') != *phrase)
            return NULL;
    }
    return at < end && un_is_letter(*at) ? NULL : at;
}

/* Past the first of `anywhere` in the line, or of `leading` as its first word. Or NULL. */
static const char *find_phrase(un_span line, const char *anywhere, const char *leading) {
    bool is_first = true;
    for (const char *at = line.start; at < line.end; at++) {
        if (!un_is_letter(*at) || (at > line.start && un_is_letter(at[-1]))) continue;
        const char *const lists[] = {anywhere, is_first ? leading : ""};
        for (size_t i = 0; i < UN_COUNT(lists); i++)
            for (const char *phrase = lists[i], *after; *phrase; phrase = strchr(phrase, '|') + 1)
                if ((after = skip_phrase(at, line.end, phrase))) return after;
        is_first = false;
    }
    return NULL;
}

/* The number that closely follows a phrase: in its cell, or at the start of a later one. */
static un_span find_number(un_span rest, char separator) {
    enum { REACH = 16 };
    bool in_later_cell = false, after_word = false;
    const char *at = rest.start;
    for (; at < rest.end && !un_is_digit(*at); at++) {
        bool parts = *at == separator && separator != ' ';
        after_word = !parts && (after_word || un_is_letter(*at));
        in_later_cell |= parts;
    }
    un_span number = {at - (at[-1] == '.'), at};
    if (at - rest.start > REACH || un_is_letter(at[-1]) || (in_later_cell && after_word))
        return (un_span){at, at};
    const char *signs = in_later_cell && separator == ',' ? UN_DIGITS ".eE+-" : UN_DIGITS ".eE+-,";
    while (number.end < rest.end && *number.end && strchr(signs, *number.end)) number.end++;
    while (number.end > at && !un_is_digit(number.end[-1])) number.end--;
    return number;
}

/* `words` gets the text around the number, in which its unit may be. */
static double read_quantity(const un_table *table, un_span rest, const char **words) {
    enum { UNIT_REACH = 14 };
    un_span number = find_number(rest, table->dialect.separator);
    rest.end = number.end + un_min(UNIT_REACH, (size_t)(rest.end - number.end));
    *words = un_label(table->file.pool, rest);
    /* Headings are often written with points above rows with commas. */
    un_dialect dialect = {table->dialect.separator, table->dialect.mark,
                          table->dialect.mark == '.'};
    double value;
    if (un_read_cell(number, &dialect, &value) == UN_CELL_NUMBER) return value;
    dialect.is_sure = false;
    return un_read_cell(number, &dialect, &value) == UN_CELL_NUMBER ? value : 0;
}

/* The number under a phrase that heads a column of the lines above the rows. */
static double read_below(const un_table *table, size_t row, const char *after) {
    if (row + 1 >= table->first_row) return 0;
    un_span rest = table->sample[row].text, below = table->sample[row + 1].text, cell, under;
    double value;
    while (un_next_cell(&rest, table->dialect.separator, &cell) &&
           un_next_cell(&below, table->dialect.separator, &under))
        if (un_unquote(cell).end == after &&
            un_read_cell(under, &table->dialect, &value) == UN_CELL_NUMBER)
            return value;
    return 0;
}

static double find_quantity(un_table *table, const char *anywhere, const char *leading,
                            const char **words) {
    for (size_t i = 0; i < table->first_row; i++) {
        const un_line *line = &table->sample[i];
        const char *after = find_phrase(line->text, anywhere, leading);
        if (!after) continue;
        double beside = read_quantity(table, (un_span){after, line->text.end}, words);
        double value = beside != 0 ? beside : read_below(table, i, after);
        if (!(value > 1e-15 && value < 1e15)) continue;
        if (beside != 0) table->rate_line = line;
        return value;
    }
    return 0;
}

static double in_hertz(double rate, const char *words) {
    if (!words || rate == 0) return rate;
    if (un_mentions(words, "khz|ks|ksps|ksa|k|")) return rate * 1e3;
    if (un_mentions(words, "mhz|msps|msa|") || strstr(words, "MS/s")) return rate * 1e6;
    if (un_mentions(words, "ghz|gs|gsa|")) return rate * 1e9;
    /* Some write "sample rate: 2 ms". */
    bool is_step = un_time_unit_in(words) && !strchr(words, '/') && !un_mentions(words, "per|hz|");
    return is_step ? 1 / (rate * un_time_unit_in(words)) : rate;
}

void un_table_read_rate(un_table *table) {
    static const char rates[] = "sample rate|sampling rate|sample frequency|sampling frequency|"
                                "sampling freq|sampled at|samples per second|abtastrate|"
                                "abtastfrequenz|messrate|sfreq|srate|";
    static const char steps[] = "sample interval|sampling interval|sample period|sampling period|"
                                "time step|increment|";
    const char *words = NULL;
    double rate = find_quantity(table, rates, "fs|rate|", &words);
    table->stated_rate = in_hertz(rate, words);
    double step = find_quantity(table, steps, "delta x|delta t|dt|interval|", &words);
    table->stated_step = un_time_unit_in(words) ? step * un_time_unit_in(words) : step;
}
