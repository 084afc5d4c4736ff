/* Options' values as text: reading them, and wording their ranges. */
#ifndef UN_BASE_OPTION_TEXT_H
#define UN_BASE_OPTION_TEXT_H

#include "base/text.h"
#include "unnoise/option.h"

/* `row` is a flag, a choice, a count or a real, and `field` is where its value is kept. */
un_status un_option_parse(const un_option *row, void *field, const char *value, un_error *err);

/* Appends " (1 to 512; default 51)" or the like, if the row is a number's. */
void un_option_describe_range(un_text *text, const un_option *row);

#endif
