/* Parallel loops, and stopping long work. */
#ifndef UN_BASE_THREADS_H
#define UN_BASE_THREADS_H

#include <stdatomic.h>

#include "unnoise/base.h"

enum { UN_MAX_THREADS = 256 };

/* How a long computation may use the machine. */
typedef struct {
    un_isa isa;              /* Never UN_ISA_BEST. */
    uint32_t threads;        /* At least 1. */
    const atomic_bool *stop; /* May be NULL. */
} un_machine;

uint32_t un_core_count(void);

/* UN_ESTOPPED once the caller has been asked to stop. */
un_status un_check_stop(const un_machine *machine, un_error *err);

/* `worker` is below machine->threads, and serves to pick scratch memory. For equal bits on any
 * number of threads, a result must depend on `index` alone. */
typedef un_status un_work_fn(void *context, size_t index, uint32_t worker, un_error *err);

/* Runs work for each index below `count`, and returns the failure of the lowest index. Threads
 * live only during the call, so a process may fork between calls. */
un_status un_parallel(const un_machine *machine, size_t count, un_work_fn *work, void *context,
                      un_error *err);

/* Called on the caller's thread after each round. Sets *more if there is to be another. */
typedef un_status un_between_fn(void *context, bool *more, un_error *err);
/* As un_parallel again and again, for rounds too short to start threads for each. The caller's
 * thread is worker 0. */
un_status un_parallel_rounds(const un_machine *machine, size_t count, un_work_fn *work,
                             un_between_fn *between, void *context, un_error *err);

#endif
