#include "jobs/rates.h"

#include <math.h>

#include "base/layout.h"

double un_frame_rate(const un_task *task) {
    const un_layout *layout = &task->inputs[0]->layout;
    return isnan(task->common.rate) ? layout->rate : task->common.rate / un_most_per_frame(layout);
}

double un_rate_beside(const un_layout *other, const un_layout *primary) {
    double own = other->rate, rate = primary->rate;
    if (!(own > 0 && rate > 0)) return own;
    double simple = own > rate ? rate * rint(own / rate) : rate / rint(rate / own);
    return fabs(own - simple) <= (other->rate_doubt + primary->rate_doubt) * simple ? simple : own;
}

un_status un_report_frames(un_task *task, const un_layout *layout, int64_t frames, un_error *err) {
    double done = (double)frames, total = (double)layout->frames;
    return un_task_progress(task, total > 0 ? done / total : NAN,
                            layout->rate > 0 ? done / layout->rate : NAN, err);
}
