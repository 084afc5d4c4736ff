#include "io/table/trend.h"

#include <math.h>

#include "base/common.h"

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

void un_trend_add(un_trend *t, bool is_clock, const double *values, size_t count,
                  int64_t first_row) {
    for (size_t n = 0; n < count; n++) {
        double x = values[n], change = x - t->last;
        int64_t row = first_row + (int64_t)n;
        if (!isfinite(x)) continue;
        if (is_clock && change < -UN_DAY_SECONDS / 2) change += UN_DAY_SECONDS;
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
bool un_trend_has_pauses(const un_trend *t) {
    enum { FEW_JUMPS = 3, ROWS_PER_JUMP = 1000 };
    return t->jumps > 0 && t->jumps <= FEW_JUMPS + t->span_rows / ROWS_PER_JUMP;
}

double un_mean_step(const un_trend *t) {
    if (t->span_rows == 0) return 0;
    if (un_trend_has_pauses(t)) return fabs(t->span) / (double)t->span_rows;
    return fabs(t->span + t->jump_span) / (double)(t->span_rows + t->jump_rows);
}

/* The share by which the mean step may be off: each stretch has two ends, and their stamps stray
 * as far as the steps differ. */
double un_step_doubt(const un_trend *t) {
    double stray = t->largest - t->smallest, span = fabs(t->span), jumps = (double)t->jumps;
    if (un_trend_has_pauses(t)) return stray * (1 + jumps) / span;
    double packet = t->jumps ? fabs(t->jump_span) / jumps : 0;
    return (stray + packet) / (span + fabs(t->jump_span));
}

bool un_trend_advances(const un_trend *t) {
    double moves = (double)(t->rises + t->falls);
    return moves > 0 && (double)t->rises >= UN_MOSTLY * moves && t->span > 0;
}

bool un_trend_is_even(const un_trend *t) {
    const double tolerance = 0.02;
    return t->values > 2 && t->falls == 0 && t->largest - t->smallest <= tolerance * t->smallest &&
           t->smallest > 0;
}

double un_epoch_unit(const un_trend *t) {
    static const double units[] = {1, 1e-3, 1e-6, 1e-9};
    for (size_t i = 0; i < UN_COUNT(units); i++)
        if (t->least * units[i] >= 1e9 && t->most * units[i] < 4.1e9) return units[i];
    return 0;
}
