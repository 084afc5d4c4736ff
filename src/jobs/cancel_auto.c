/* cancel with no --method. For now that is NLMS with fixed settings. */
#include "jobs/cancel.h"

un_status un_cancel_auto(un_outlet *outlet, bool stream, un_error *err) {
    un_cancel_settings settings = {.stream = stream, .method = UN_CANCEL_NLMS, .taps = 64};
    un_filter_defaults(&settings.tuning, sizeof settings.tuning);
    return un_cancel_classic(outlet, &settings, err);
}
