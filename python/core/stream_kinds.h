/* The library's streaming objects behind one interface. */
#ifndef UN_PYTHON_STREAM_KINDS_H
#define UN_PYTHON_STREAM_KINDS_H

#include "unnoise/unnoise.h"

typedef union {
    un_filter_options filter;
    un_canceller_options canceller;
    un_suppressor_options suppressor;
    un_dehummer_options dehummer;
    un_enhancer_options enhancer;
} py_stream_options;

typedef struct {
    bool is_double;
    size_t count;
    const void *primary, *references; /* The second holds a pointer for each. */
    void *cleaned;
} py_block;

typedef struct {
    const char *name, *summary;
    const un_option *tables[2]; /* Into py_stream_options. The second may be NULL. */
    void (*defaults)(py_stream_options *options);
    un_status (*create)(void **object, const py_stream_options *options, un_error *err);
    un_status (*process)(void *object, const py_block *block, un_error *err);
    size_t (*latency)(const void *object); /* NULL if there is none. */
    void (*reset)(void *object);
    void (*destroy)(void *object);
    uint32_t bits; /* Of the only samples that it takes, if no option says. 0: float and double. */
} py_stream_kind;

extern const py_stream_kind py_stream_kinds[]; /* The classic filter is first. A NULL name ends. */

#endif
