#include "jobs/rates.h"

#include <math.h>

#include "base/layout.h"

double un_frame_rate(const un_task *task) {
    const un_layout *layout = &task->inputs[0]->layout;
    return isnan(task->common.rate) ? layout->rate : task->common.rate / un_most_per_frame(layout);
}

un_status un_report_frames(un_task *task, const un_layout *layout, int64_t frames, un_error *err) {
    double done = (double)frames, total = (double)layout->frames;
    return un_task_progress(task, total > 0 ? done / total : NAN,
                            layout->rate > 0 ? done / layout->rate : NAN, err);
}
