/* The rows of un_enhancer_options that the enhance job offers too. */
#ifndef UN_ADAPTIVE_ENHANCER_H
#define UN_ADAPTIVE_ENHANCER_H

#include "unnoise/enhance.h"
#include "unnoise/option.h"

enum { UN_ENHANCER_OWN_ROWS = 2 }; /* `isa` and `rate` come first. A job has them from elsewhere. */
extern const un_option un_enhancer_table[];

#endif
