#include "base/object.h"

#include <string.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"

typedef struct {
    _Alignas(double) unsigned char options[UN_MAX_OPTIONS_BYTES];
    size_t bytes;
} blueprint;

static un_status draw_up(const un_object_class *kind, const void *given, blueprint *plan,
                         un_error *err) {
    UN_TRY(un_options_adopt(kind->table, plan->options, kind->options_size, given, err));
    uint32_t *wanted = (uint32_t *)(plan->options + kind->isa_offset);
    un_isa isa;
    UN_TRY(un_isa_resolve(*wanted, &isa, err));
    *wanted = isa;
    if (kind->check) UN_TRY(kind->check(plan->options, err));
    un_arena measuring = {0};
    kind->lay_out(&measuring, plan->options);
    plan->bytes = un_arena_bytes(&measuring);
    return UN_OK;
}

/* Clearing also maps every page, so that live sound never waits for one. */
static un_object *build(const un_object_class *kind, const blueprint *plan, void *memory,
                        bool clear) {
    if (clear) memset(memory, 0, plan->bytes);
    un_arena arena = un_arena_on(memory);
    return kind->lay_out(&arena, plan->options);
}

size_t un_object_bytes(const un_object_class *kind, const void *options) {
    blueprint plan;
    return draw_up(kind, options, &plan, NULL) == UN_OK ? plan.bytes : 0;
}

un_status un_object_init(const un_object_class *kind, void **object, void *memory, size_t bytes,
                         const void *options, un_error *err) {
    blueprint plan;
    *object = NULL;
    UN_TRY(draw_up(kind, options, &plan, err));
    if (!memory || bytes < plan.bytes)
        return UN_FAIL(err, UN_ENOMEM, "%zu bytes are needed, but %zu were given", plan.bytes,
                       memory ? bytes : 0);
    *object = build(kind, &plan, memory, true);
    return UN_OK;
}

un_status un_object_create(const un_object_class *kind, void **object, const void *options,
                           bool mapped, un_error *err) {
    blueprint plan;
    *object = NULL;
    UN_TRY(draw_up(kind, options, &plan, err));
    void *heap = un_alloc(plan.bytes, 1);
    if (!heap) return UN_OUT_OF_MEMORY(err);
    un_object *made = build(kind, &plan, heap, mapped);
    made->heap = heap;
    *object = made;
    return UN_OK;
}

void un_object_destroy(void *object) {
    if (object) un_free(((un_object *)object)->heap);
}
