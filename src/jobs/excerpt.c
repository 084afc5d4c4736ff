#include "jobs/excerpt.h"

#include <string.h>

#include "base/common.h"

un_excerpt un_excerpt_take(un_pool *pool, size_t row_count, size_t most_frames, size_t stretches) {
    size_t stretch = un_divide_up(most_frames, stretches),
           capacity = stretch * un_round_up(stretches, 2);
    return (un_excerpt){.rows = un_pool_rows(pool, row_count, capacity),
                        .row_count = row_count,
                        .stretch = stretch,
                        .capacity = capacity,
                        .every = 1};
}

static void drop_every_other(un_excerpt *e) {
    e->frames /= 2;
    e->every *= 2;
    for (size_t r = 0; r < e->row_count; r++)
        for (size_t to = e->stretch; to < e->frames; to += e->stretch)
            memcpy(e->rows[r] + to, e->rows[r] + 2 * to, e->stretch * sizeof(double));
}

void un_excerpt_add(un_excerpt *e, double *const *rows, size_t offset, size_t frames) {
    for (size_t end = offset + frames, count; offset < end; offset += count, e->seen += count) {
        count = un_min(end - offset, e->stretch - e->seen % e->stretch);
        if (e->seen / e->stretch % e->every) continue;
        if (e->frames == e->capacity) drop_every_other(e);
        for (size_t r = 0; r < e->row_count; r++)
            memcpy(e->rows[r] + e->frames, rows[r] + offset, count * sizeof(double));
        e->frames += count;
    }
}
