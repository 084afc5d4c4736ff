/* Defaults and range checks from an option table. Needs no heap. */
#ifndef UN_BASE_OPTIONS_H
#define UN_BASE_OPTIONS_H

#include "unnoise/option.h"

typedef struct {
    const char **items;
    size_t count;
} un_list;

typedef struct {
    bool wanted;
    const char *text; /* Set by the job, in memory that lasts as long as its task. */
} un_document;

/* The row for the `isa` field of a struct. */
#define UN_ISA_OPTION(owner)                                                                       \
    {                                                                                              \
        .name = "isa", .type = UN_OPT_CHOICE, .offset = offsetof(owner, isa),                      \
        .choices = un_isa_names, .help = "the instruction set to compute with"                     \
    }

/* Gives the numeric fields within the first `size` bytes of `values` their defaults. */
void un_options_defaults(const un_option *table, void *values, size_t size);
/* For a public struct, whose first field is its `uint32_t size`: sets that, and all defaults. */
void un_options_start(const un_option *table, void *values, size_t size);
un_status un_options_check(const un_option *table, const void *values, un_error *err);

/* For such a struct too. Copies what the caller's version of it holds into `values`, gives later
 * fields their defaults, and checks them all. */
un_status un_options_adopt(const un_option *table, void *values, size_t size, const void *given,
                           un_error *err);

/* What the field of a flag, a choice, a count or a real holds. */
double un_option_value(const un_option *row, const void *values);
/* Checks the range of one number and stores it in the row's field. */
un_status un_option_store(const un_option *row, void *values, double number, un_error *err);

#endif
