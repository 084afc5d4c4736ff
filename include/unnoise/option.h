/* An option's row: the one place that gives its name, default, range and help.
 * Front ends build their flags, keywords and manuals from these rows. */
#ifndef UNNOISE_OPTION_H
#define UNNOISE_OPTION_H

#include "base.h"

typedef enum {
    UN_OPT_FLAG,        /* uint32_t: 0 or 1. */
    UN_OPT_COUNT,       /* uint32_t. A default below `min` means "chosen from the data". */
    UN_OPT_REAL,        /* double. A default of NaN means "chosen from the data". */
    UN_OPT_CHOICE,      /* uint32_t: an index into `choices`. */
    UN_OPT_TEXT,        /* const char *. */
    UN_OPT_LIST,        /* un_list: the option may be given again and again. */
    UN_OPT_SOURCE,      /* un_source *: samples to read. */
    UN_OPT_SINK,        /* un_sink *: samples to write. */
    UN_OPT_DOCUMENT_IN, /* const char *: the content of a small text file. */
    UN_OPT_DOCUMENT_OUT /* un_document: a small text file that the job makes on request. */
} un_option_type;

typedef struct {
    const char *name;           /* As on the command line, without dashes. NULL ends a table. */
    const char *value_name;     /* Stands for the value in the help: "HZ". */
    const char *help;           /* What it is: lower case, no full stop. */
    const char *advice;         /* Whole sentences on when to change it, or NULL. */
    const char *const *choices; /* Ends with NULL. */
    size_t offset;              /* Of the field in the struct that the table describes. */
    double def, min, max;
    un_option_type type;
    char letter; /* The short flag, or 0. */
    bool required;
    bool off_by_default; /* Without a value nothing is chosen in its place. */
} un_option;

#endif
