/* The streaming canceller, for the job. */
#ifndef UN_CANCELLER_CANCELLER_H
#define UN_CANCELLER_CANCELLER_H

#include "unnoise/canceller.h"

/* As un_canceller_create, for input that is not live. Most of the memory is room for the filter to
 * grow, and takes up none until it does. */
un_status un_canceller_create_unmapped(un_canceller **canceller,
                                       const un_canceller_options *options, un_error *err);

#endif
