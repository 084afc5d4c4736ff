#include "jobs/workshops.h"

#include "base/common.h"

void *un_workshop(un_workshops *workshops, uint32_t worker) {
    if (!workshops->objects[worker]) {
        un_arena arena = {0};
        workshops->lay_out(&arena, workshops->context);
        arena = un_pool_arena(&workshops->pools[worker], &arena);
        if (workshops->pools[worker].failed) return NULL;
        workshops->objects[worker] = workshops->lay_out(&arena, workshops->context);
    }
    return workshops->objects[worker];
}

void un_workshops_free(un_workshops *workshops) {
    for (size_t w = 0; w < UN_MAX_THREADS; w++) un_pool_free(&workshops->pools[w]);
}

/* An unknown length, -1, counts as the largest. */
size_t un_longest_segment(const un_feed *feed, const un_segment_method *method) {
    return un_min(method->length / 2 * 3 + 2 * method->margin,
                  (size_t)feed->primary->layout.frames);
}
