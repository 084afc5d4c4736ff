#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

/* Lies just before each allocation. */
typedef struct {
    void *block; /* What calloc returned. */
    void *older; /* The allocation before this one in its pool. */
} header;

static header *header_of(void *memory) { return (header *)memory - 1; }

/* A fault for every 4 KiB can cost more than the work done in a large array. */
static void ask_for_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
    const size_t huge = (size_t)2 << 20, skipped = (0 - (uintptr_t)block) % huge;
    if (bytes >= 2 * huge) madvise(block + skipped, (bytes - skipped) / huge * huge, MADV_HUGEPAGE);
#else
    (void)block, (void)bytes;
#endif
}

/* calloc, unlike aligned_alloc and memset, leaves pages untouched until they are used. */
void *un_alloc(size_t count, size_t size) {
    const size_t extra = sizeof(header) + UN_ALIGNMENT;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - extra) return NULL;
    char *block = calloc(1, bytes + extra);
    if (!block) return NULL;
    ask_for_huge_pages(block, bytes);
    void *memory = un_arena_on(block + sizeof(header)).base;
    header_of(memory)->block = block;
    return memory;
}

void un_free(void *memory) {
    if (memory) free(header_of(memory)->block);
}

void *un_pool_take(un_pool *pool, size_t count, size_t size) {
    void *memory = un_alloc(count, size);
    if (!memory) {
        pool->failed = true;
        return NULL;
    }
    header_of(memory)->older = pool->newest;
    return pool->newest = memory;
}

double **un_pool_rows(un_pool *pool, size_t rows, size_t length) {
    double **table = un_pool_take(pool, rows, sizeof *table);
    for (size_t r = 0; table && r < rows; r++) {
        table[r] = un_pool_take(pool, length, sizeof **table);
        if (!table[r]) return NULL;
    }
    return table;
}

char *un_pool_copy(un_pool *pool, const char *text) {
    size_t bytes = strlen(text) + 1;
    char *copy = un_pool_take(pool, bytes, 1);
    return copy ? memcpy(copy, text, bytes) : NULL;
}

un_arena un_pool_arena(un_pool *pool, const un_arena *measured) {
    return (un_arena){.base = un_pool_take(pool, measured->used, 1)};
}

void un_pool_adopt(un_pool *pool, un_pool *other) {
    void **oldest = &other->newest;
    while (*oldest) oldest = &header_of(*oldest)->older;
    *oldest = pool->newest;
    pool->newest = other->newest;
    other->newest = NULL;
}

void un_pool_free(un_pool *pool) {
    while (pool->newest) {
        void *memory = pool->newest;
        pool->newest = header_of(memory)->older;
        un_free(memory);
    }
    pool->failed = false;
}
