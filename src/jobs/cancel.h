/* The parts of the cancel job. */
#ifndef UN_JOBS_CANCEL_H
#define UN_JOBS_CANCEL_H

#include "jobs/outlet.h"
#include "unnoise/filter.h"

/* The adaptive ones are in the order of un_filter_method. */
typedef enum {
    UN_CANCEL_AUTO,
    UN_CANCEL_ADALINE,
    UN_CANCEL_LMS,
    UN_CANCEL_NLMS,
    UN_CANCEL_APA,
    UN_CANCEL_RLS,
    UN_CANCEL_WIENER
} un_cancel_method;
extern const char *const un_cancel_methods[];

typedef struct {
    un_sink *output, *noise;
    un_list reference_channels;
    uint32_t stream, suppress, method, taps;
    double lowpass;
    const char *load_weights;
    un_document save_weights;
    un_filter_options tuning; /* Only the fields of un_filter_tuning are set. */
} un_cancel_settings;

/* Each runs its methods to the end of the input, finishes the outlet and gives the verdict. */
un_status un_cancel_auto(un_outlet *outlet, bool stream, un_error *err);
un_status un_cancel_classic(un_outlet *outlet, un_cancel_settings *settings, un_error *err);

static const double UN_CANCEL_LITTLE_DB = 0.5;

/* The verdict's first line. Returns true if little was removed. */
bool un_cancel_say_removed(const un_outlet *outlet);

#endif
