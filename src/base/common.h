/* Small arithmetic that every folder needs. */
#ifndef UN_BASE_COMMON_H
#define UN_BASE_COMMON_H

#include <stddef.h>

#define UN_PI 3.14159265358979323846
#define UN_COUNT(array) (sizeof(array) / sizeof *(array))

static inline size_t un_min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t un_max(size_t a, size_t b) { return a > b ? a : b; }
static inline size_t un_divide_up(size_t count, size_t unit) { return (count + unit - 1) / unit; }
static inline size_t un_round_up(size_t count, size_t unit) {
    return un_divide_up(count, unit) * unit;
}
static inline double un_square(double x) { return x * x; }
static inline double un_clamp(double x, double low, double high) {
    return x < low ? low : x > high ? high : x;
}

#endif
