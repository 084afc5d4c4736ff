/* Carves an object's arrays out of one block, without a heap.
 *
 * An object has one function that takes what it needs from an arena. Run on a zeroed arena, which
 * hands out NULL, it measures the object; run on real memory, it lays the object out. */
#ifndef UN_BASE_ARENA_H
#define UN_BASE_ARENA_H

#include <stddef.h>

enum { UN_ALIGNMENT = 64 }; /* The widest vector, and a cache line. */

typedef struct {
    char *base;  /* NULL while measuring. */
    size_t used; /* Sticks at SIZE_MAX on overflow. */
} un_arena;

/* `memory` may have any alignment, and must hold the un_arena_bytes of a measuring run. */
un_arena un_arena_on(void *memory);
/* An aligned array. It is not cleared. */
void *un_arena_take(un_arena *arena, size_t count, size_t size);
/* The same, with room for `before` elements ahead of it and `after` elements past its end. */
void *un_arena_take_padded(un_arena *arena, size_t before, size_t count, size_t after, size_t size);
size_t un_arena_bytes(const un_arena *arena);

#endif
