/* The nearest neighbours of a delay vector, among those that start in a stretch of a series. */
#ifndef UN_KERNELS_NEIGHBOURS_H
#define UN_KERNELS_NEIGHBOURS_H

#include "kernels/dispatch.h"

/* The vector at n holds series[n + c * stride + j * delay], for c < channels and j < length. */
typedef struct {
    size_t channels, stride, length, delay;
} un_embedding;

/* Candidates are scanned in buckets, and only a bucket with a small minimum is looked at again. */
enum { UN_BUCKET = 8, UN_SCAN_UNIT = UN_BUCKET * UN_MAX_LANES };

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Every array is read or written up to `count` rounded up to UN_SCAN_UNIT. */
#define UN_SCAN(real)                                                                              \
    struct {                                                                                       \
        un_embedding shape;                                                                        \
        size_t count;                                                                              \
        const real *query, *candidates; /* Where the query and the first candidate start. */       \
        const real *barred;             /* For each candidate: 0, or infinity to leave it out. */  \
        size_t clear_from, clear_to;    /* Candidates that are known not to be barred, if any. */  \
        const real *levels;             /* To take off each candidate, or NULL. */                 \
        real query_level;                                                                          \
        real *distance, *least; /* Squared, for each candidate and for each bucket. */             \
        real *near;             /* Scratch. */                                                     \
        real guess;             /* Where the last search ended. It speeds up the next. */          \
        uint32_t *found, *buckets;                                                                 \
    }

#define UN_NEIGHBOUR_KERNELS(real, scan)                                                           \
    struct {                                                                                       \
        void (*measure)(const scan *s);                                                            \
        /* As `measure` without levels, if the query and the candidates have both moved on by one  \
         * delay since the last call. It subtracts, so it needs double precision. */               \
        void (*slide)(const scan *s);                                                              \
        /* Lists in `found` all within a squared radius, but no fewer than `fewest` if there are   \
         * that many, and no more than `most`. Of equals it prefers the earlier. */                \
        size_t (*pick)(scan * s, size_t fewest, size_t most, real radius);                         \
        /* Each row, of `width` floats, becomes a found candidate minus the query. */              \
        void (*gather)(const scan *s, size_t found, float *rows, size_t width);                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef UN_SCAN(float) un_scan_f32;
typedef UN_SCAN(double) un_scan_f64;
typedef UN_NEIGHBOUR_KERNELS(float, un_scan_f32) un_neighbour_kernels_f32;
typedef UN_NEIGHBOUR_KERNELS(double, un_scan_f64) un_neighbour_kernels_f64;
UN_KERNELS(un_neighbour_kernels_f32, un_neighbours_f32)
UN_KERNELS(un_neighbour_kernels_f64, un_neighbours_f64)

#endif
