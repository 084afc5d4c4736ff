/* An axis: where a value lies on it, and which values get a tick. */
#ifndef UN_REPORT_AXIS_H
#define UN_REPORT_AXIS_H

#include <stdbool.h>
#include <stddef.h>

typedef enum { UN_LINEAR, UN_SQUARE_ROOT, UN_LOGARITHMIC } un_scale;

typedef struct {
    const char *title; /* With its unit. An axis whose title is NULL has no labels. */
    double low, high;
    un_scale scale;
    bool whole; /* Ticks at whole numbers only. */
} un_axis;

/* A linear axis that holds nothing yet. */
un_axis un_axis_empty(const char *title);
void un_axis_include(un_axis *axis, double value); /* Ignores a gap. */
/* Leaves a little room at both ends, and makes it at least `least_range` long. */
void un_axis_pad(un_axis *axis, double least_range);

/* From 0 at the low end to 1 at the high end, and back. */
double un_axis_share(const un_axis *axis, double value);
double un_axis_value(const un_axis *axis, double share);

enum { UN_MOST_TICKS = 12 };
typedef struct {
    double share;
    char label[32];
} un_tick;

/* Round values, about `most` of them or fewer. Returns how many there are. */
size_t un_axis_ticks(const un_axis *axis, int most, un_tick ticks[UN_MOST_TICKS]);

#endif
