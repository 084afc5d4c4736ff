/* The default canceller on a stretch of a recording that is all at hand. */
#ifndef UN_CANCELLER_OFFLINE_H
#define UN_CANCELLER_OFFLINE_H

#include "base/threads.h"
#include "numeric/delay.h"
#include "unnoise/canceller.h"

typedef struct {
    const double *primary;
    size_t frames;
    /* The references may reach further, so that a large delay loses nothing at the ends. */
    const double *const *references;
    size_t reference_count, reference_frames;
    size_t primary_start; /* The frame of the references at which the primary starts. */
    double rate;
} un_offline_input;

typedef struct {
    un_canceller_findings filters;
    un_delay delays[UN_CANCELLER_MAX_REFERENCES];
} un_offline_findings;

un_status un_cancel_offline(const un_offline_input *input, double *cleaned,
                            un_offline_findings *findings, const un_machine *machine,
                            un_error *err);

#endif
