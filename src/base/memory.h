/* The heap. All of the library's own allocations go through un_alloc. */
#ifndef UN_BASE_MEMORY_H
#define UN_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

/* Zeroed and aligned for any vector. NULL if memory runs out or the size overflows. */
void *un_alloc(size_t count, size_t size);
void un_free(void *memory); /* Accepts NULL. */

/* Allocations that are freed together. Start from {0}, take several, then test `failed` once. */
typedef struct {
    void *newest;
    bool failed;
} un_pool;

void *un_pool_take(un_pool *pool, size_t count, size_t size); /* As un_alloc. */
double **un_pool_rows(un_pool *pool, size_t rows, size_t length);
char *un_pool_copy(un_pool *pool, const char *text);
/* Real memory for what `measured` has counted. */
un_arena un_pool_arena(un_pool *pool, const un_arena *measured);
/* Moves all that `other` holds into `pool`. */
void un_pool_adopt(un_pool *pool, un_pool *other);
void un_pool_free(un_pool *pool);

#endif
