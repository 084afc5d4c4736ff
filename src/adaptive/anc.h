/* The rows of un_anc_options that the anc job offers too. */
#ifndef UN_ADAPTIVE_ANC_H
#define UN_ADAPTIVE_ANC_H

#include "unnoise/anc.h"
#include "unnoise/option.h"

enum { UN_ANC_OWN_ROWS = 2 }; /* `isa` and `model_taps` come first. */
extern const un_option un_anc_table[];

#endif
