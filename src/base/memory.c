#include "base/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

#include "base/common.h"

/* Lies just before each allocation. */
typedef struct {
    void *block; /* What calloc returned. */
    void *older; /* The allocation before this one in its pool. */
} header;

static header *header_of(void *memory) { return (header *)memory - 1; }

/* A fault for every 4 KiB can cost more than the work done in a large array, so that starts on a
 * huge page, and ends on one unless little of the last would be used. */
#ifdef MADV_HUGEPAGE
static const size_t HUGE_PAGE = (size_t)2 << 20, WORTH_A_HUGE_PAGE = (size_t)3 << 19;

static size_t huge_bytes(size_t bytes) {
    return (bytes + HUGE_PAGE - WORTH_A_HUGE_PAGE) / HUGE_PAGE * HUGE_PAGE;
}
static void ask_for_huge_pages(void *memory, size_t bytes) {
    madvise(memory, bytes, MADV_HUGEPAGE);
}
#else
static const size_t HUGE_PAGE = UN_ALIGNMENT;

static size_t huge_bytes(size_t bytes) { return (void)bytes, 0; }
static void ask_for_huge_pages(void *memory, size_t bytes) { (void)memory, (void)bytes; }
#endif

/* calloc, unlike aligned_alloc and memset, leaves pages untouched until they are used. */
void *un_alloc(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX / 2) return NULL;
    size_t huge = huge_bytes(bytes), alignment = huge ? HUGE_PAGE : UN_ALIGNMENT;
    char *block = calloc(1, sizeof(header) + alignment + un_max(bytes, huge));
    if (!block) return NULL;
    char *memory = block + sizeof(header);
    memory += (0 - (uintptr_t)memory) % alignment;
    if (huge) ask_for_huge_pages(memory, huge);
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

/* Rows lie an odd number of cache lines apart, so that a frame's samples do not evict each other.
 */
double **un_pool_rows(un_pool *pool, size_t rows, size_t length) {
    const size_t line = UN_ALIGNMENT / sizeof(double);
    size_t stride = (un_divide_up(un_min(length, SIZE_MAX / 16), line) | 1) * line;
    double **table = un_pool_take(pool, rows, sizeof *table);
    double *samples = un_pool_take(pool, rows, stride * sizeof *samples);
    if (!table || !samples) return NULL;
    for (size_t r = 0; r < rows; r++) table[r] = samples + r * stride;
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
