/* The offset of a stream, and a unit for it that keeps work in float within range. */
#ifndef UN_NUMERIC_RUNNING_LEVEL_H
#define UN_NUMERIC_RUNNING_LEVEL_H

#include "unnoise/base.h"

typedef struct {
    double centre; /* The mean of about the last `memory` blocks. */
    double unit;   /* Set by the first block that is not constant. */
    size_t blocks, memory;
    un_isa isa;
} un_running_level;

un_running_level un_running_level_start(size_t memory, un_isa isa);

/* Returns true if the unit has changed, at the start or for a block vastly louder than it. What
 * was learnt in the old unit is then void. */
bool un_running_level_add(un_running_level *level, const double *block, size_t count);

#endif
