#include "report/axis.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/common.h"

static const double SLACK = 1e-6; /* Of an axis: a tick this far past an end is rounding. */
static const double round_numbers[] = {1, 2, 5, 10};

un_axis un_axis_empty(const char *title) {
    return (un_axis){.title = title, .low = INFINITY, .high = -INFINITY};
}

void un_axis_include(un_axis *axis, double value) {
    if (isfinite(value)) axis->low = fmin(axis->low, value), axis->high = fmax(axis->high, value);
}

void un_axis_pad(un_axis *axis, double least_range) {
    const double room = 0.05;
    if (!(axis->low <= axis->high)) axis->low = axis->high = 0;
    double range = axis->high - axis->low;
    double margin = fmax(room * range, (least_range - range) / 2);
    if (margin == 0) margin = axis->low == 0 ? 1 : room * fabs(axis->low);
    axis->low -= margin, axis->high += margin;
}

static double warp(un_scale scale, double value) {
    return scale == UN_LOGARITHMIC ? log(value) : scale == UN_SQUARE_ROOT ? sqrt(value) : value;
}

double un_axis_share(const un_axis *axis, double value) {
    double low = warp(axis->scale, axis->low);
    return (warp(axis->scale, value) - low) / (warp(axis->scale, axis->high) - low);
}

double un_axis_value(const un_axis *axis, double share) {
    double low = warp(axis->scale, axis->low);
    double at = low + share * (warp(axis->scale, axis->high) - low);
    return axis->scale == UN_LOGARITHMIC ? exp(at) : axis->scale == UN_SQUARE_ROOT ? at * at : at;
}

static bool place_tick(const un_axis *axis, double value, int digits, un_tick *tick) {
    bool thousands = axis->scale != UN_LINEAR && value >= 1000;
    tick->share = un_axis_share(axis, value);
    snprintf(tick->label, sizeof tick->label, "%.*g%s", digits,
             (thousands ? value / 1000 : value) + 0.0, thousands ? "k" : "");
    return tick->share > -SLACK && tick->share < 1 + SLACK;
}

static size_t even_ticks(const un_axis *axis, int most, un_tick *ticks) {
    enum { PLAIN_DIGITS = 6 }; /* Numbers of this length are written without an exponent. */
    double least = fmax((axis->high - axis->low) / most, axis->whole ? 1 : 0);
    double decade = pow(10, floor(log10(least))), step = NAN;
    for (size_t i = UN_COUNT(round_numbers); i-- > 0;)
        if (round_numbers[i] * decade >= least) step = round_numbers[i] * decade;
    double steps = fmax(fabs(axis->low), fabs(axis->high)) / step;
    if (!isfinite(steps)) return 0;
    int digits = (int)un_clamp(log10(steps) + 2, PLAIN_DIGITS, DBL_DIG);
    size_t count = 0;
    for (int i = 0; i <= most; i++)
        count += place_tick(axis, (ceil(axis->low / step) + i) * step, digits, &ticks[count]);
    return count;
}

/* Downwards through 1, 0.5, 0.2, 0.1 and so on, leaving out those that would crowd. Their labels
 * are short, so they may stand closer than even ticks. */
static size_t spreading_ticks(const un_axis *axis, int most, un_tick *ticks) {
    enum { DIGITS = 6 };
    int decades = axis->scale == UN_LOGARITHMIC ? 6 : 3;
    size_t count = 0;
    double top = pow(10, floor(log10(axis->high))), spacing = 0.65 / most;
    bool decades_only =
        axis->scale == UN_LOGARITHMIC && log(2) < spacing * log(axis->high / axis->low);
    for (int d = 0; d < decades; d++) {
        for (int i = decades_only ? 0 : 2; i >= 0 && count < UN_MOST_TICKS; i--)
            count += place_tick(axis, round_numbers[i] * top / pow(10, d), DIGITS, &ticks[count]) &&
                     (count == 0 || ticks[count - 1].share - ticks[count].share >= spacing);
    }
    return count;
}

size_t un_axis_ticks(const un_axis *axis, int most, un_tick ticks[UN_MOST_TICKS]) {
    most = most < UN_MOST_TICKS ? most : UN_MOST_TICKS - 1;
    return axis->scale == UN_LINEAR ? even_ticks(axis, most, ticks)
                                    : spreading_ticks(axis, most, ticks);
}
