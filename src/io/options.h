/* What the user can say about files, where their content or their name does not tell. */
#ifndef UN_IO_OPTIONS_H
#define UN_IO_OPTIONS_H

#include "base/memory.h"
#include "unnoise/option.h"

/* In the order of the options' choices. */
enum { UN_AXES_AUTO, UN_FRAMES_FIRST, UN_CHANNELS_FIRST };
enum { UN_DECIMAL_AUTO, UN_DECIMAL_POINT, UN_DECIMAL_COMMA };

/* A choice of 0 always means "not given". */
typedef struct {
    uint32_t format, encoding;
    uint32_t raw, raw_channels;
    uint32_t separator, decimal, time_unit;
    const char *time_column;
    uint32_t axes;
    double rate;     /* The job's --rate, or 0. */
    uint32_t stream; /* The job's --stream: a pipe is live. */
} un_file_options;

extern const un_option un_file_option_table[];

/* Takes the table's options, "rate" and "stream", and ignores any other name. */
un_status un_file_options_set(un_file_options *options, un_pool *pool, const char *name,
                              const char *value, un_error *err);
/* The text of a choice: un_file_choice("raw", options->raw). */
const char *un_file_choice(const char *name, uint32_t index);

#endif
