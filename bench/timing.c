#include "timing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/memory.h"

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void bench_race(bench_entry *entries, size_t count, int rounds) {
    for (size_t i = 0; i < count; i++) entries[i].seconds = INFINITY;
    for (int round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++) {
            double start = cpu_seconds();
            entries[i].run(entries[i].context);
            entries[i].seconds = fmin(entries[i].seconds, cpu_seconds() - start);
        }
    }
}

void bench_check(un_status status, const un_error *err) {
    if (status == UN_OK) return;
    fprintf(stderr, "bench: %s\n", err->text);
    exit(1);
}

void *bench_alloc(size_t count, size_t size) {
    void *memory = un_alloc(count, size);
    if (!memory) bench_check(UN_ENOMEM, &(un_error){"out of memory"});
    return memory;
}
