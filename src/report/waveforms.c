/* Pictures along time, and the sounds themselves. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/level.h"
#include "report/media.h"
#include "report/views.h"

/* Two signals are there to be compared. Of more, a quiet one should still be seen. */
static bool shares_scale(const un_view *view) {
    if (view->count != 2) return false;
    const char *first = view->traces[0]->unit, *second = view->traces[1]->unit;
    return !first || !second || strcmp(first, second) == 0;
}

static un_axis amplitude_axis(un_page *page, const un_view *view, const un_trace *like) {
    un_axis axis = un_axis_empty(un_amplitude_title(page, "amplitude", like));
    for (size_t i = 0; i < view->count; i++) {
        const un_trace *trace = view->traces[i];
        if (trace != like && !shares_scale(view)) continue;
        for (size_t c = 0; c < un_trace_columns(trace); c++) {
            un_axis_include(&axis, trace->columns[c].range[0]);
            un_axis_include(&axis, trace->columns[c].range[1]);
        }
    }
    un_axis_pad(&axis, 0);
    return axis;
}

/* A zigzag between each column's extremes fills the envelope, and is the plain line when a column
 * holds one sample. */
static void draw_envelope(const un_plot *plot, const un_trace *trace, unsigned colour,
                          double per_sample) {
    un_pen pen = un_pen_down(plot, colour, UN_LINE);
    for (size_t c = 0; c < un_trace_columns(trace); c++) {
        const double *range = trace->columns[c].range;
        double at = ((double)c + 0.5) * (double)trace->span * per_sample;
        bool falls = c > 0 && range[0] < trace->columns[c - 1].range[0];
        un_pen_to(&pen, at, range[falls]);
        if (range[0] < range[1]) un_pen_to(&pen, at, range[!falls]);
    }
    un_pen_up(&pen);
}

void un_draw_waveforms(un_page *page, const char *title, const un_view *view) {
    if (view->count == 0) return;
    un_section_begin(page, title,
                     shares_scale(view) ? "From start to end, both on the same scale."
                                        : "From start to end.");
    for (size_t i = 0; i < view->count; i++) {
        const un_trace *trace = view->traces[i];
        double per_sample;
        un_plot plot = {.title = view->keys[i].name,
                        .x = un_time_axis(trace, 0, trace->length, &per_sample),
                        .y = amplitude_axis(page, view, trace),
                        .shape = view->count > 2 ? UN_STRIP : UN_LOW};
        if (i + 1 < view->count) plot.x.title = NULL;
        un_plot_begin(&plot, page);
        draw_envelope(&plot, trace, view->keys[i].colour, per_sample);
        un_plot_end(&plot);
    }
    un_section_end(page);
}

/* The start of the piece that varies most. A filter may still be learning in the first half. */
static size_t liveliest_piece(const un_trace *trace, size_t length) {
    size_t best = trace->excerpt_length / 2;
    double most = 0;
    for (size_t at = best; at + length <= trace->excerpt_length; at += length) {
        double deviation = un_measure_level(trace->excerpt + at, length, un_isa_best()).deviation;
        if (deviation > most) most = deviation, best = at;
    }
    return best;
}

void un_draw_close_up(un_page *page, const un_view *view) {
    enum { SOUND_SAMPLES = 320, SENSOR_SAMPLES = 800, FEWEST_SAMPLES = 100 };
    if (!un_view_is_pair(view) || view->traces[0]->length < 2 * FEWEST_SAMPLES) return;
    const un_trace *last = view->traces[1];
    size_t length = un_is_playable(last->rate) ? SOUND_SAMPLES : SENSOR_SAMPLES;
    length = un_max(FEWEST_SAMPLES, un_min(length, last->excerpt_length / 4));
    size_t from = liveliest_piece(last, length);
    int64_t start = last->excerpt_start + (int64_t)from;
    double per_sample;
    un_plot plot = {.x = un_time_axis(last, 0, (int64_t)length - 1, &per_sample),
                    .y = un_axis_empty(un_amplitude_title(page, "amplitude", last)),
                    .shape = UN_TALL,
                    .keys = view->keys,
                    .key_count = view->count};
    for (size_t i = 0; i < view->count; i++)
        for (size_t n = 0; n < length; n++)
            un_axis_include(&plot.y, view->traces[i]->excerpt[from + n]);
    un_axis_pad(&plot.y, 0);
    un_section_begin(page, "Close-up",
                     last->rate > 0 ? un_page_format(page, "Sample by sample, from %.3f s on.",
                                                     (double)start / last->rate)
                                    : un_page_format(page, "From sample %.0f on.", (double)start));
    un_plot_begin(&plot, page);
    for (size_t i = 0; i < view->count; i++) {
        un_pen pen = un_pen_down(&plot, view->keys[i].colour, i ? UN_CURVE : UN_LINE);
        for (size_t n = 0; n < length; n++)
            un_pen_to(&pen, (double)n * per_sample, view->traces[i]->excerpt[from + n]);
        un_pen_up(&pen);
    }
    un_plot_end(&plot);
    un_section_end(page);
}

/* The powers of a pair in dB, in steps long enough for a power to mean something. */
typedef struct {
    double db[2][UN_TRACE_COLUMNS], step;
    size_t count;
    un_axis time;
} levels;

static bool measure_levels(const un_view *pair, levels *out) {
    enum { MOST_STEPS = 200, FEWEST_SAMPLES = 32 };
    if (!un_view_is_pair(pair)) return false;
    const un_trace *first = pair->traces[0];
    size_t group = un_max(un_divide_up(un_trace_columns(first), MOST_STEPS),
                          un_divide_up(FEWEST_SAMPLES, (size_t)first->span));
    for (int i = 0; i < 2; i++) {
        out->count = un_trace_power(pair->traces[i], group, out->db[i]);
        for (size_t k = 0; k < out->count; k++) out->db[i][k] = 10 * log10(out->db[i][k]);
    }
    out->time = un_time_axis(first, 0, first->length, &out->step);
    out->step *= (double)group * (double)first->span;
    return out->count >= 2;
}

static void draw_levels(un_page *page, un_plot *plot, const levels *measured, size_t curves,
                        const un_key *keys) {
    const double least_range_db = 2;
    for (size_t i = 0; i < curves; i++)
        for (size_t k = 0; k < measured->count; k++) un_axis_include(&plot->y, measured->db[i][k]);
    un_axis_pad(&plot->y, least_range_db);
    plot->x = measured->time;
    un_plot_begin(plot, page);
    for (size_t i = 0; i < curves; i++) {
        un_pen pen = un_pen_down(plot, keys[i].colour, UN_CURVE);
        for (size_t k = 0; k < measured->count; k++)
            un_pen_to(&pen, ((double)k + 0.5) * measured->step, measured->db[i][k]);
        un_pen_up(&pen);
    }
    un_plot_end(plot);
}

void un_draw_removal(un_page *page, const un_view *pair) {
    levels measured;
    if (!measure_levels(pair, &measured)) return;
    for (size_t k = 0; k < measured.count; k++) measured.db[0][k] -= measured.db[1][k];
    un_section_begin(page, "Noise removed over time",
                     "How far the power fell: 10 dB is a tenth of it left, 20 dB a hundredth. It "
                     "dips wherever the wanted signal is loud, since that stays.");
    un_plot plot = {.y = un_axis_empty("removed (dB)"), .shape = UN_LOW};
    un_axis_include(&plot.y, 0);
    draw_levels(page, &plot, &measured, 1, &pair->keys[1]);
    un_section_end(page);
}

void un_draw_learning_curve(un_page *page, const un_view *pair) {
    levels measured;
    if (!measure_levels(pair, &measured)) return;
    un_section_begin(
        page, "Learning curve",
        "The power before and after. The second curve falls as the filter learns, until "
        "only the wanted signal and the noise that escapes are left.");
    un_plot plot = {
        .y = un_axis_empty("power (dB)"), .shape = UN_TALL, .keys = pair->keys, .key_count = 2};
    draw_levels(page, &plot, &measured, 2, pair->keys);
    un_section_end(page);
}

void un_draw_sounds(un_page *page, const un_view *view, const char *difference) {
    if (view->count == 0 || !un_is_playable(view->traces[0]->rate)) return;
    const un_trace *first = view->traces[0];
    un_clip clips[UN_MOST_TRACES + 1];
    size_t count = 0;
    for (size_t i = 0; i < view->count; i++)
        if (un_traces_are_in_step(first, view->traces[i]))
            clips[count++] = (un_clip){view->keys[i].name, view->traces[i]->excerpt};
    if (difference && un_view_is_pair(view)) {
        double *removed = un_pool_take(&page->pool, first->excerpt_length, sizeof *removed);
        for (size_t n = 0; removed && n < first->excerpt_length; n++)
            removed[n] = first->excerpt[n] - view->traces[1]->excerpt[n];
        if (removed) clips[count++] = (un_clip){difference, removed};
    }
    size_t length = un_min(first->excerpt_length, un_clip_room(count));
    un_section_begin(page, "Listen",
                     un_page_format(page, "%.3g s, starting at %.6g s. All clips share one volume.",
                                    (double)length / first->rate,
                                    (double)first->excerpt_start / first->rate));
    un_draw_clips(page, clips, count, length, first->rate);
    un_section_end(page);
}
