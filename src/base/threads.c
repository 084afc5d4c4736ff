#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/common.h"
#include "base/cpu.h"
#include "base/status.h"

enum { YIELDS = 400 }; /* Before a thread sleeps, since waking it takes as long as some hundred. */

typedef struct {
    const un_machine *machine;
    un_work_fn *work;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    atomic_uint round, arrivals; /* Of helpers, at the end of this round. */
    atomic_bool is_last;
    pthread_cond_t changed;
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

static void take_turns(loop *l, uint32_t worker) {
    uint64_t mode = un_flush_subnormals();
    for (size_t index; (index = atomic_fetch_add(&l->next_index, 1)) < l->count;) {
        un_error err;
        err.text[0] = '\0';
        un_status status = un_check_stop(l->machine, &err);
        if (status == UN_OK) status = l->work(l->context, index, worker, &err);
        if (status != UN_OK) note_failure(l, index, status, &err);
    }
    un_restore_subnormals(mode);
}

static void count_up(loop *l, atomic_uint *counter) {
    pthread_mutex_lock(&l->lock);
    atomic_fetch_add(counter, 1);
    pthread_cond_broadcast(&l->changed);
    pthread_mutex_unlock(&l->lock);
}

static void await_count(loop *l, atomic_uint *counter, unsigned wanted) {
    for (int i = 0; i < YIELDS; i++) {
        if (atomic_load(counter) == wanted) return;
        sched_yield();
    }
    pthread_mutex_lock(&l->lock);
    while (atomic_load(counter) != wanted) pthread_cond_wait(&l->changed, &l->lock);
    pthread_mutex_unlock(&l->lock);
}

static void *help(void *argument) {
    loop *l = argument;
    uint32_t worker = atomic_fetch_add(&l->next_worker, 1) + 1;
    for (unsigned round = 1;; round++) {
        take_turns(l, worker);
        if (atomic_load(&l->is_last)) return NULL;
        count_up(l, &l->arrivals);
        await_count(l, &l->round, round);
    }
}

/* After a failure or the last round, the helpers get one more, which is empty. */
static void lead(loop *l, unsigned helpers, un_between_fn *between) {
    take_turns(l, 0);
    while (between && !atomic_load(&l->is_last)) {
        await_count(l, &l->arrivals, helpers);
        bool more = false;
        if (l->status == UN_OK) l->status = between(l->context, &more, l->err);
        more = more && l->status == UN_OK;
        atomic_store(&l->arrivals, 0), atomic_store(&l->is_last, !more);
        atomic_store(&l->next_index, more ? 0 : l->count);
        count_up(l, &l->round);
        take_turns(l, 0);
    }
}

un_status un_parallel_rounds(const un_machine *machine, size_t count, un_work_fn *work,
                             un_between_fn *between, void *context, un_error *err) {
    loop l = {.machine = machine,
              .work = work,
              .context = context,
              .count = count,
              .is_last = !between,
              .lock = PTHREAD_MUTEX_INITIALIZER,
              .failed_index = SIZE_MAX,
              .err = err};
    pthread_cond_init(&l.changed, NULL);
    pthread_t helpers[UN_MAX_THREADS];
    size_t wanted = un_min(un_min(machine->threads, UN_MAX_THREADS), count);
    unsigned started = 0;
    /* If a thread cannot be had, those that run do its share. */
    while (started + 1 < wanted && pthread_create(&helpers[started], NULL, help, &l) == 0)
        started++;
    lead(&l, started, between);
    while (started) pthread_join(helpers[--started], NULL);
    pthread_cond_destroy(&l.changed);
    pthread_mutex_destroy(&l.lock);
    return l.status;
}

un_status un_parallel(const un_machine *machine, size_t count, un_work_fn *work, void *context,
                      un_error *err) {
    return un_parallel_rounds(machine, count, work, NULL, context, err);
}
