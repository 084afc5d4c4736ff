/* Pictures for the jobs that clean a channel. */
#include <math.h>

#include "base/common.h"
#include "numeric/score.h"
#include "report/pictures.h"

void un_draw_taps(un_page *page, const double *taps, size_t count, const char *title,
                  double first_lag) {
    enum { MOST_BARS = 64 };
    un_plot plot = {
        .title = title,
        .x = {"lag (samples)", first_lag - 0.5, first_lag + (double)count - 0.5, .whole = true},
        .y = {.title = "weight (gain)"},
        .shape = UN_LOW};
    for (size_t k = 0; k < count; k++) un_axis_include(&plot.y, taps[k]);
    un_axis_pad(&plot.y, 0);
    un_plot_begin(&plot, page);
    un_pen pen = un_pen_down(&plot, UN_AFTER, count <= MOST_BARS ? UN_BARS : UN_LINE);
    for (size_t k = 0; k < count; k++) un_pen_to(&pen, first_lag + (double)k, taps[k]);
    un_pen_up(&pen);
    un_plot_end(&plot);
}

static void draw_weights(un_page *page, const cJSON *list, const char *title, double first_lag) {
    double *taps = un_pool_take(&page->pool, (size_t)cJSON_GetArraySize(list), sizeof *taps);
    if (!taps) return;
    size_t count = 0;
    const cJSON *tap;
    cJSON_ArrayForEach(tap, list) taps[count++] = cJSON_GetNumberValue(tap);
    un_draw_taps(page, taps, count, title, first_lag);
}

void un_picture_learning(un_page *page, const un_evidence *evidence) {
    enum { MOST_REFERENCES = 4 };
    un_draw_learning_curve(page, &evidence->pair);
    const cJSON *weights = un_item(evidence->facts, "weights");
    int references = cJSON_GetArraySize(weights);
    if (references == 0) {
        un_picture_path(page, evidence);
        return;
    }
    double first_lag = un_number(evidence->facts, "weights_first_lag");
    un_section_begin(page, "Weights",
                     "The filter as it ended, for the first channel that was cleaned: how much of "
                     "each earlier sample goes into its estimate.");
    for (int r = 0; r < references && r < MOST_REFERENCES; r++)
        draw_weights(page, cJSON_GetArrayItem(weights, r),
                     references > 1 ? un_page_format(page, "Reference %d", r + 1) : NULL,
                     isnan(first_lag) ? 0 : first_lag);
    un_section_end(page);
}

static double highest_harmonic(const cJSON *lines) {
    double highest = NAN;
    const cJSON *line, *hz;
    cJSON_ArrayForEach(line, lines) {
        cJSON_ArrayForEach(hz, un_item(line, "harmonics_hz")) {
            highest = fmax(highest, cJSON_GetNumberValue(hz));
        }
    }
    return highest;
}

static void mark_lines(const un_plot *plot, const cJSON *lines, const un_trace *trace, bool removed,
                       const un_key *key) {
    double reach = trace->rate / (double)trace->spectrum.size;
    const cJSON *line, *item;
    un_pen pen = un_pen_down(plot, key->colour, key->stroke);
    cJSON_ArrayForEach(line, lines) {
        if ((bool)cJSON_IsFalse(un_item(line, "removed")) == removed) continue;
        cJSON_ArrayForEach(item, un_item(line, "harmonics_hz")) {
            double hz = cJSON_GetNumberValue(item);
            un_pen_to(&pen, hz, un_spectrum_peak_db(trace, hz - reach, hz + reach));
        }
    }
    un_pen_up(&pen);
}

void un_picture_lines(un_page *page, const un_evidence *evidence) {
    const double room = 1.2; /* Beyond the highest line. */
    const un_view *pair = &evidence->pair;
    const cJSON *lines = un_item(evidence->facts, "lines"), *line;
    double highest = highest_harmonic(lines);
    if (isnan(highest) || !un_view_is_pair(pair) || !un_view_has_spectra(pair)) return;
    bool any_left = false;
    cJSON_ArrayForEach(line, lines) any_left |= cJSON_IsFalse(un_item(line, "removed"));
    const un_key keys[] = {pair->keys[0],
                           pair->keys[1],
                           {"found and removed", UN_GREY, UN_MARKS},
                           {"found, but left in", UN_FOURTH, UN_MARKS}};
    un_plot plot = {
        .x = {.title = "frequency (Hz)", .high = fmin(room * highest, pair->traces[0]->rate / 2)},
        .shape = UN_TALL,
        .keys = keys,
        .key_count = UN_COUNT(keys) - !any_left};
    un_section_begin(page, "The lines found",
                     "Each dot is a steady tone. A removed one should be gone from the second "
                     "curve, with the spectrum beside it unchanged.");
    if (un_plot_spectra(&plot, page, pair)) {
        mark_lines(&plot, lines, pair->traces[0], true, &keys[2]);
        if (any_left) mark_lines(&plot, lines, pair->traces[0], false, &keys[3]);
        un_plot_end(&plot);
    }
    un_section_end(page);
}

/* The first lag at which the signal is unlike enough to itself for the portrait to open up. */
static size_t portrait_lag(const double *samples, size_t count) {
    enum { LONGEST_LAG = 200 };
    const double open_below = 0.5;
    size_t lag = 1;
    while (lag < un_min(LONGEST_LAG, count / 4) &&
           un_score(samples, samples + lag, count - lag, 0).correlation > open_below)
        lag++;
    return lag;
}

void un_picture_phase_portrait(un_page *page, const un_evidence *evidence) {
    enum { MOST_POINTS = 4000, FEWEST_POINTS = 8 };
    const un_view *pair = &evidence->pair;
    if (!un_view_is_pair(pair) || pair->traces[0]->excerpt_length < FEWEST_POINTS) return;
    size_t count = un_min(pair->traces[0]->excerpt_length, MOST_POINTS);
    size_t lag = portrait_lag(pair->traces[1]->excerpt, count);
    un_axis now = un_axis_empty(un_amplitude_title(page, "value", pair->traces[0]));
    for (size_t n = 0; n < count; n++)
        for (size_t i = 0; i < 2; i++) un_axis_include(&now, pair->traces[i]->excerpt[n]);
    un_axis_pad(&now, 0);
    un_axis later = now;
    later.title = un_page_format(page, "value %zu sample%s later", lag, un_plural(lag));

    un_section_begin(page, "Phase portrait",
                     "Each value against a later one. A signal that repeats itself traces thin "
                     "loops, which noise blurs into a cloud.");
    UN_MARKUP(page, "<div class=\"row\">");
    for (size_t i = 0; i < 2; i++) {
        const double *samples = pair->traces[i]->excerpt;
        un_plot plot = {.title = pair->keys[i].name, .x = now, .y = later, .shape = UN_SQUARE};
        un_plot_begin(&plot, page);
        /* A map jumps about from one sample to the next, so its points are not joined. */
        un_pen pen = un_pen_down(&plot, pair->keys[i].colour, lag > 1 ? UN_FAINT : UN_DOTS);
        for (size_t n = 0; n + lag < count; n++) un_pen_to(&pen, samples[n], samples[n + lag]);
        un_pen_up(&pen);
        un_plot_end(&plot);
    }
    UN_MARKUP(page, "</div>");
    un_section_end(page);
}

void un_draw_removal_by_channel(un_page *page, const un_evidence *evidence) {
    const cJSON *channels = un_item(evidence->facts, "channels"), *channel;
    if (cJSON_GetArraySize(channels) < 2 || isnan(un_number(channels->child, "removed_db"))) return;
    un_plot plot = {.x = un_axis_empty("channel"), .y = {.title = "removed (dB)"}, .shape = UN_LOW};
    cJSON_ArrayForEach(channel, channels) {
        un_axis_include(&plot.x, un_number(channel, "channel"));
        un_axis_include(&plot.y, un_number(channel, "removed_db"));
    }
    plot.x.low -= 0.5, plot.x.high += 0.5, plot.x.whole = true;
    un_axis_pad(&plot.y, 0);
    un_section_begin(page, "Noise removed from each channel",
                     "How far the power fell, over the whole recording.");
    un_plot_begin(&plot, page);
    un_pen pen = un_pen_down(&plot, UN_AFTER, UN_BARS);
    cJSON_ArrayForEach(channel, channels) {
        un_pen_to(&pen, un_number(channel, "channel"), un_number(channel, "removed_db"));
    }
    un_pen_up(&pen);
    un_plot_end(&plot);
    un_section_end(page);
}
