/* Timing for the benchmarks, which print Markdown tables. */
#ifndef UN_BENCH_TIMING_H
#define UN_BENCH_TIMING_H

#include <stddef.h>

#include "base/status.h"

typedef struct {
    void (*run)(void *context);
    void *context;
    double seconds; /* The least CPU time of any round. */
} bench_entry;

/* Runs the entries in turn, `rounds` times, so that a change in the machine's load hits all. */
void bench_race(bench_entry *entries, size_t count, int rounds);

/* Exits with the message if `status` is a failure. */
void bench_check(un_status status, const un_error *err);
/* Zeroed memory, or exits. Free it with un_free. */
void *bench_alloc(size_t count, size_t size);

#endif
