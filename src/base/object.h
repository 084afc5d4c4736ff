/* The bytes, init, create and destroy functions of a public streaming object. */
#ifndef UN_BASE_OBJECT_H
#define UN_BASE_OBJECT_H

#include "base/arena.h"
#include "unnoise/option.h"

/* The first member of every object. */
typedef struct {
    void *heap; /* NULL if the memory is lent. */
} un_object;

/* The row for a `double rate` that has no default. */
#define UN_RATE_OPTION(owner, lowest, highest)                                                     \
    {                                                                                              \
        .name = "rate", .type = UN_OPT_REAL, .offset = offsetof(owner, rate), .min = (lowest),     \
        .max = (highest), .required = true, .help = "samples a second"                             \
    }

enum { UN_MAX_OPTIONS_BYTES = 128 };

typedef struct {
    const un_option *table;
    size_t options_size, isa_offset;
    /* Takes the object from the arena, then its arrays, and returns the object. Real memory comes
     * zeroed; a measuring arena gives NULL. The options are checked, and their `isa` resolved. */
    void *(*lay_out)(un_arena *arena, const void *options);
    /* What the table cannot check. May be NULL. */
    un_status (*check)(const void *options, un_error *err);
} un_object_class;

size_t un_object_bytes(const un_object_class *kind, const void *options); /* 0 if invalid. */
/* Both leave NULL in *object if they fail. Unless `mapped`, a page is mapped when it is first used.
 */
un_status un_object_init(const un_object_class *kind, void **object, void *memory, size_t bytes,
                         const void *options, un_error *err);
un_status un_object_create(const un_object_class *kind, void **object, const void *options,
                           bool mapped, un_error *err);
void un_object_destroy(void *object); /* Accepts NULL. */

/* Defines type_defaults, type_bytes, type_init, type_create and type_destroy. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UN_DEFINE_OBJECT(type, kind)                                                               \
    _Static_assert(sizeof(type##_options) <= UN_MAX_OPTIONS_BYTES, "the options are too large");   \
    void type##_defaults(type##_options *options, size_t size) {                                   \
        un_options_start((kind)->table, options, size);                                            \
    }                                                                                              \
    size_t type##_bytes(const type##_options *options) { return un_object_bytes(kind, options); }  \
    un_status type##_init(type **made, void *memory, size_t bytes, const type##_options *options,  \
                          un_error *err) {                                                         \
        void *object;                                                                              \
        un_status status = un_object_init(kind, &object, memory, bytes, options, err);             \
        *made = object;                                                                            \
        return status;                                                                             \
    }                                                                                              \
    un_status type##_create(type **made, const type##_options *options, un_error *err) {           \
        void *object;                                                                              \
        un_status status = un_object_create(kind, &object, options, true, err);                    \
        *made = object;                                                                            \
        return status;                                                                             \
    }                                                                                              \
    void type##_destroy(type *object) { un_object_destroy(object); }
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
