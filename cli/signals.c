/* A thread may be about to create a file, so none can tidy up for another. Instead the signal is
 * handed from thread to thread: each removes its own files and halts, and the last ends all. */
#include "signals.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "base/common.h"
#include "base/threads.h"

static struct {
    _Atomic pthread_t thread;
    un_files *_Atomic files;
} slots[UN_MAX_THREADS];
static atomic_bool is_stopping;

static void halt_if_stopping(void) {
    while (is_stopping) pause();
}

static void abandon(size_t slot) {
    un_files *files = slots[slot].files;
    if (files) un_files_abandon(files);
    slots[slot].files = NULL;
}

static void stop_at_once(int signal_number) {
    is_stopping = true;
    for (size_t i = 0; i < UN_COUNT(slots); i++)
        if (slots[i].files && pthread_equal(slots[i].thread, pthread_self())) abandon(i);
    for (size_t i = 0; i < UN_COUNT(slots); i++)
        if (slots[i].files && pthread_kill(slots[i].thread, signal_number) == 0) halt_if_stopping();
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

void cli_catch_signals(void) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction stop = {.sa_handler = stop_at_once}, old;
    for (size_t i = 0; i < UN_COUNT(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) /* As under nohup. */
            sigaction(fatal[i], &stop, NULL);
    signal(SIGPIPE, SIG_IGN); /* These two become failed writes, with a message. */
    signal(SIGXFSZ, SIG_IGN);
}

void cli_guard_files(uint32_t slot, un_files *files) {
    slots[slot].thread = pthread_self();
    slots[slot].files = files;
    halt_if_stopping();
}

void cli_release_files(uint32_t slot) {
    un_files *files = slots[slot].files;
    abandon(slot);
    halt_if_stopping(); /* The signal may be on its way to this thread. */
    un_files_destroy(files);
}
