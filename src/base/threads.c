#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/common.h"
#include "base/cpu.h"
#include "base/status.h"

typedef struct {
    const un_machine *machine;
    un_work_fn *work;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    pthread_mutex_t lock; /* Guards the rest. */
    size_t failed_index;
    un_status status;
    un_error *err;
} loop;

uint32_t un_core_count(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed; /* A cluster's scheduler grants only some of a machine's cores. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores = CPU_COUNT(&allowed);
#endif
    return (uint32_t)un_clamp((double)cores, 1, UN_MAX_THREADS);
}

un_status un_check_stop(const un_machine *machine, un_error *err) {
    bool stopped = machine->stop && atomic_load_explicit(machine->stop, memory_order_relaxed);
    return stopped ? UN_FAIL(err, UN_ESTOPPED, "stopped") : UN_OK;
}

static void note_failure(loop *l, size_t index, un_status status, const un_error *err) {
    atomic_store(&l->next_index, l->count);
    pthread_mutex_lock(&l->lock);
    if (index < l->failed_index) {
        l->failed_index = index;
        l->status = status;
        if (l->err) *l->err = *err;
    }
    pthread_mutex_unlock(&l->lock);
}

static void *take_turns(void *argument) {
    loop *l = argument;
    uint64_t mode = un_flush_subnormals();
    uint32_t worker = atomic_fetch_add(&l->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&l->next_index, 1)) < l->count;) {
        un_error err;
        err.text[0] = '\0';
        un_status status = un_check_stop(l->machine, &err);
        if (status == UN_OK) status = l->work(l->context, index, worker, &err);
        if (status != UN_OK) note_failure(l, index, status, &err);
    }
    un_restore_subnormals(mode);
    return NULL;
}

un_status un_parallel(const un_machine *machine, size_t count, un_work_fn *work, void *context,
                      un_error *err) {
    loop l = {.machine = machine,
              .work = work,
              .context = context,
              .count = count,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .failed_index = SIZE_MAX,
              .err = err};
    pthread_t helpers[UN_MAX_THREADS];
    size_t wanted = un_min(un_min(machine->threads, UN_MAX_THREADS), count), started = 0;
    /* If a thread cannot be had, those that run do its share. */
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, take_turns, &l) == 0)
        started++;
    take_turns(&l);
    while (started) pthread_join(helpers[--started], NULL);
    pthread_mutex_destroy(&l.lock);
    return l.status;
}
