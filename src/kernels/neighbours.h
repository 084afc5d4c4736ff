/* The nearest neighbours of a delay vector, among those that start in a stretch of a series. */
#ifndef UN_KERNELS_NEIGHBOURS_H
#define UN_KERNELS_NEIGHBOURS_H

#include "kernels/dispatch.h"

/* The vector at n holds series[n + c * stride + j * delay], for c < channels and j < length. */
typedef struct {
    size_t channels, stride, length, delay;
} un_embedding;

/* A tile is UN_BUCKET vectors of consecutive candidates, and a bucket is one lane of a tile.
 * Only a bucket with a small minimum is looked at a second time. */
enum { UN_BUCKET = 8, UN_SCAN_UNIT = UN_BUCKET * UN_MAX_LANES };

/* Every array here is read or written up to the count rounded up to UN_SCAN_UNIT. */
typedef struct {
    size_t count;
    size_t lanes;            /* Of the kernel that measured. */
    float *distance, *least; /* Squared, for each candidate and for each bucket. */
    uint32_t *found;
    float *near; /* Scratch, as are the rest. */
    uint32_t *buckets;
    float guess;
} un_scan;

typedef struct {
    un_embedding shape;
    const float *query, *candidates; /* Where the query and the first candidate start. */
    const float *barred;             /* For each candidate: 0, or infinity to leave it out. */
    const float *levels;             /* To take off each candidate, or NULL. */
    float query_level;
} un_query;

typedef struct {
    void (*measure)(const un_query *query, un_scan *scan);
    /* Lists in `found` all within a squared radius, but no fewer than `fewest` if there are that
     * many, and no more than `most`. Of equals it prefers the earlier. */
    size_t (*pick)(un_scan *scan, size_t fewest, size_t most, float radius);
} un_neighbour_kernels;

UN_KERNELS(un_neighbour_kernels, un_neighbours_f32)

#endif
