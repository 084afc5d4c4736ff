#include "base/arena.h"

#include <stdint.h>

un_arena un_arena_on(void *memory) {
    return (un_arena){.base = (char *)memory + (0 - (uintptr_t)memory) % UN_ALIGNMENT};
}

static size_t saturating_add(size_t a, size_t b) { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }

void *un_arena_take(un_arena *arena, size_t count, size_t size) {
    void *start = arena->base ? arena->base + arena->used : NULL;
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
    arena->used = saturating_add(arena->used, saturating_add(bytes, (0 - bytes) % UN_ALIGNMENT));
    return start;
}

void *un_arena_take_padded(un_arena *arena, size_t before, size_t count, size_t after,
                           size_t size) {
    char *start = un_arena_take(arena, saturating_add(saturating_add(before, count), after), size);
    return start ? start + before * size : NULL;
}

size_t un_arena_bytes(const un_arena *arena) { return saturating_add(arena->used, UN_ALIGNMENT); }
