/* Linked into a copy of the command. The first allocation from the Nth distinct call stack fails,
 * where N is the variable UNNOISE_FAIL_SITE, and a line on standard error says that it did. */
#include <cjson/cJSON.h>
#include <errno.h>
#include <execinfo.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEPTH = 6, MOST_SITES = 1 << 14 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap names them. */
void *__real_calloc(size_t count, size_t size);
void *__wrap_calloc(size_t count, size_t size);

static bool fails_here(void) {
    static uint64_t seen[MOST_SITES];
    static long sites;
    void *stack[DEPTH];
    uint64_t site = 0;
    for (int i = backtrace(stack, DEPTH); i--;) site = site * 0x100000001b3U + (uintptr_t)stack[i];
    for (long i = 0; i < sites; i++)
        if (seen[i] == site) return false;
    if (sites == MOST_SITES) abort();
    seen[sites++] = site;
    const char *doomed = getenv("UNNOISE_FAIL_SITE");
    if (!doomed || strtol(doomed, NULL, 10) != sites) return false;
    fputs("[allocation failed]\n", stderr);
    errno = ENOMEM;
    return true;
}

void *__wrap_calloc(size_t count, size_t size) {
    return fails_here() ? NULL : __real_calloc(count, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void *json_malloc(size_t size) { return fails_here() ? NULL : malloc(size); }

__attribute__((constructor)) static void hook_json(void) {
    cJSON_InitHooks(&(cJSON_Hooks){json_malloc, free});
}
