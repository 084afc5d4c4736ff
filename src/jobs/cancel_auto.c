/* cancel with no --method. For now that is NLMS with fixed settings. */
#include "jobs/cancel.h"

un_status un_cancel_auto(un_outlet *outlet, bool stream, un_error *err) {
    un_cancel_settings settings = {.stream = stream, .taps = 64, .step = 0.1};
    return un_cancel_classic(outlet, &settings, err);
}
