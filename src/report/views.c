#include "report/views.h"

#include <math.h>

void un_view_add(un_view *view, const char *name, unsigned colour, const un_trace *trace) {
    if (!trace || trace->length == 0 || view->count == UN_MOST_TRACES) return;
    view->traces[view->count] = trace;
    view->keys[view->count++] = (un_key){name, colour, UN_LINE};
}

bool un_view_is_pair(const un_view *view) {
    return view->count == 2 && un_traces_are_in_step(view->traces[0], view->traces[1]);
}

un_axis un_time_axis(const un_trace *trace, int64_t from, int64_t to, double *per_sample) {
    static const struct {
        const char *title;
        double seconds, used_up_to;
    } units[] = {{"time (ms)", 1e-3, 0.5},
                 {"time (s)", 1, 600},
                 {"time (min)", 60, 3 * 3600},
                 {"time (h)", 3600, 10 * 86400},
                 {"time (days)", 86400, INFINITY}};
    if (!(trace->rate > 0)) {
        *per_sample = 1;
        return (un_axis){"sample", (double)from, (double)to, .whole = true};
    }
    size_t u = 0;
    while ((double)to / trace->rate > units[u].used_up_to) u++;
    *per_sample = 1 / (trace->rate * units[u].seconds);
    return (un_axis){.title = units[u].title,
                     .low = (double)from * *per_sample,
                     .high = (double)to * *per_sample};
}

const char *un_amplitude_title(un_page *page, const char *what, const un_trace *trace) {
    const char *unit = trace->is_audio ? "full scale = 1" : "units of the input";
    return un_page_format(page, "%s (%s)", what, trace->unit ? trace->unit : unit);
}

const char *un_excerpt_place(un_page *page, const un_trace *trace) {
    double from = (double)trace->excerpt_start, to = from + (double)trace->excerpt_length;
    if ((int64_t)trace->excerpt_length == trace->length) return "the whole recording";
    if (!(trace->rate > 0)) return un_page_format(page, "samples %.0f to %.0f", from, to);
    return un_page_format(page, "the stretch from %.6g s to %.6g s", from / trace->rate,
                          to / trace->rate);
}
