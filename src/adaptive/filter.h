/* What the library's own code needs of the classic filters, beyond their public interface. */
#ifndef UN_ADAPTIVE_FILTER_H
#define UN_ADAPTIVE_FILTER_H

#include "base/options.h"
#include "kernels/filter.h"

/* The settings that a command offers as they are. Offsets are into un_filter_options. */
extern const un_option un_filter_tuning[];

struct un_filter {
    un_filter_state *state;
    const un_filter_kernels *kernels;
    un_filter_options options;
    void *state_memory;
    size_t state_bytes;
    void *owned; /* What un_filter_destroy frees. */
};

/* Checks the options, and settles all that they leave open. */
un_status un_filter_plan_of(const un_filter_options *options, un_filter_plan *plan, un_error *err);
/* Copies the caller's version of the options, and checks each one's range. */
un_status un_filter_adopt(un_filter_options *options, const un_filter_options *given,
                          un_error *err);
/* UN_EDIVERGED, naming a step of LMS or ADALINE that is stable while x.x stays below `energy`. */
un_status un_filter_blame_step(const un_filter_options *options, double energy, un_error *err);

#endif
