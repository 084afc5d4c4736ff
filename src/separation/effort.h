/* How long work uses the machine, and tells how far it has come. */
#ifndef UN_SEPARATION_EFFORT_H
#define UN_SEPARATION_EFFORT_H

#include "base/memory.h"
#include "base/status.h"
#include "base/threads.h"

typedef struct {
    un_machine machine;
    void (*progress)(void *context, double share); /* May be NULL. */
    void *context;
} un_effort;

/* For a library call, from the `isa` and `threads` of its options. */
un_status un_effort_init(un_effort *effort, uint32_t isa, uint32_t threads, un_error *err);
/* Reports progress, and fails once the work has been asked to stop. */
un_status un_effort_report(const un_effort *effort, double share, un_error *err);

/* A pass over rows of samples, a tile at a time, that adds up sums. The tiles are split into parts
 * by the data alone, and the parts' sums are merged in order. */
typedef struct {
    const un_machine *machine;
    size_t length, parts, scratch_bytes, most_sums;
    char *scratch;
    double *partial;
} un_pass;

typedef struct {
    size_t first, count;
    size_t padded; /* The count, rounded up to a whole grain. */
    void *scratch;
    double *sums;
} un_tile;

typedef void un_tile_fn(const void *context, const un_tile *tile);

/* `rows` tells how much work a sample is. Test pool->failed afterwards. */
void un_pass_init(un_pass *pass, un_pool *pool, const un_machine *machine, size_t rows,
                  size_t length, size_t scratch_bytes, size_t most_sums);
un_status un_pass_run(const un_pass *pass, un_tile_fn *visit, const void *context, double *sums,
                      size_t sum_count, un_error *err);

#endif
