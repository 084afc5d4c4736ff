/* The latest samples of a signal, side by side and the newest first. */
#ifndef UN_ADAPTIVE_DELAY_LINE_H
#define UN_ADAPTIVE_DELAY_LINE_H

#include <string.h>

#include "base/arena.h"

/* Each sample is stored twice, a length apart, so that no window wraps. */
typedef struct {
    double *ring;
    size_t length, newest;
} un_delay_line;

static inline un_delay_line un_delay_line_take(un_arena *arena, size_t length) {
    return (un_delay_line){un_arena_take(arena, 2 * length, sizeof(double)), length, 0};
}

static inline void un_delay_line_clear(un_delay_line *line) {
    memset(line->ring, 0, 2 * line->length * sizeof(double));
}

static inline const double *un_delay_line_window(const un_delay_line *line) {
    return line->ring + line->newest;
}

static inline const double *un_delay_line_push(un_delay_line *line, double sample) {
    line->newest = (line->newest ? line->newest : line->length) - 1;
    line->ring[line->newest] = line->ring[line->newest + line->length] = sample;
    return un_delay_line_window(line);
}

#endif
