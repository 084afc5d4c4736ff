/* Setting a flag, a choice or a number from text. */
#ifndef UN_BASE_OPTION_TEXT_H
#define UN_BASE_OPTION_TEXT_H

#include "unnoise/option.h"

/* `row` is a flag, a choice, a count or a real, and `field` is where its value is kept. */
un_status un_option_parse(const un_option *row, void *field, const char *value, un_error *err);

#endif
