/* The parts of the cancel job. */
#ifndef UN_JOBS_CANCEL_H
#define UN_JOBS_CANCEL_H

#include "jobs/outlet.h"

typedef enum { UN_CANCEL_AUTO, UN_CANCEL_NLMS } un_cancel_method;

typedef struct {
    un_sink *output, *noise;
    un_list reference_channels;
    uint32_t stream, method, taps;
    double step;
} un_cancel_settings;

/* Each runs its methods to the end of the input, finishes the outlet and gives the verdict. */
un_status un_cancel_auto(un_outlet *outlet, bool stream, un_error *err);
un_status un_cancel_classic(un_outlet *outlet, const un_cancel_settings *settings, un_error *err);

/* The verdict's first line. Returns true if little was removed. */
bool un_cancel_say_removed(const un_outlet *outlet);

#endif
