/* Pictures along frequency. */
#include <math.h>

#include "base/common.h"
#include "report/media.h"
#include "report/views.h"

enum { SPECTRUM_POINTS = 700, IMAGE_WIDTH = 768, IMAGE_HEIGHT = 160, MOST_IMAGES = 4 };
static const double SPECTRUM_DEPTH_DB = 120, IMAGE_DEPTH_DB = 70, SHALLOWEST_DB = 20;
static const double LOWEST_SOUND_HZ = 20;
static const double WIDE_BAND_HZ = 5000; /* Above it, an even scale would squeeze speech flat. */

/* Without a rate, frequencies are in cycles a sample. */
static double rate_of(const un_trace *trace) { return trace->rate > 0 ? trace->rate : 1; }

static un_axis frequency_axis(const un_view *view) {
    bool has_rate = view->traces[0]->rate > 0;
    un_axis axis = {.title = has_rate ? "frequency (Hz)" : "frequency (cycles a sample)"};
    for (size_t i = 0; i < view->count; i++) un_axis_include(&axis, rate_of(view->traces[i]) / 2);
    return axis;
}

static const char *density_unit(un_page *page, const un_trace *trace) {
    if (!(trace->rate > 0)) return "dB";
    if (trace->is_audio) return "dBFS/Hz";
    return trace->unit ? un_page_format(page, "dB re 1 %s\u00b2/Hz", trace->unit) : "dB/Hz";
}

bool un_view_has_spectra(const un_view *view) {
    for (size_t i = 0; i < view->count; i++)
        if (!view->traces[i]->spectrum.columns || !view->traces[i]->spectrogram.columns)
            return false;
    return view->count > 0;
}

static size_t nearest_bin(const un_trace *trace, const un_spectra *spectra, double frequency) {
    double bin = round(frequency / rate_of(trace) * (double)spectra->size);
    return (size_t)un_clamp(bin, 0, (double)spectra->bins - 1);
}

double un_spectrum_peak_db(const un_trace *trace, double low, double high) {
    const un_spectra *spectrum = &trace->spectrum;
    if (!spectrum->columns || !(low <= rate_of(trace) / 2)) return NAN;
    double peak = NAN;
    for (size_t k = nearest_bin(trace, spectrum, low); k <= nearest_bin(trace, spectrum, high); k++)
        peak = fmax(peak, un_spectra_density(spectrum, 0, spectrum->columns - 1, k, k));
    return 10 * log10(peak / rate_of(trace));
}

/* One point for each bin while the bins are wider than the picture's steps; after that the highest
 * of each step, so that no line is lost. Returns how many points there are. */
static size_t trace_spectrum(const un_trace *trace, const un_axis *x, double *frequency,
                             double *db) {
    double spacing = rate_of(trace) / (double)trace->spectrum.size;
    size_t count = 0, first = nearest_bin(trace, &trace->spectrum, x->low);
    for (int step = 1; step <= SPECTRUM_POINTS; step++) {
        size_t last =
            nearest_bin(trace, &trace->spectrum, un_axis_value(x, (double)step / SPECTRUM_POINTS));
        if (last < first) continue;
        frequency[count] = spacing * (double)(first + last) / 2;
        db[count++] = un_spectrum_peak_db(trace, spacing * (double)first, spacing * (double)last);
        first = last + 1;
    }
    return count;
}

bool un_plot_spectra(un_plot *plot, un_page *page, const un_view *view) {
    if (!un_view_has_spectra(view)) return false;
    double **rows = un_pool_rows(&page->pool, 2 * view->count, SPECTRUM_POINTS);
    if (!rows) return false;
    size_t points[UN_MOST_TRACES] = {0};
    plot->y =
        un_axis_empty(un_page_format(page, "power (%s)", density_unit(page, view->traces[0])));
    for (size_t i = 0; i < view->count; i++) {
        points[i] = trace_spectrum(view->traces[i], &plot->x, rows[2 * i], rows[2 * i + 1]);
        for (size_t k = 0; k < points[i]; k++) un_axis_include(&plot->y, rows[2 * i + 1][k]);
    }
    plot->y.low = fmax(plot->y.low, plot->y.high - SPECTRUM_DEPTH_DB);
    un_axis_pad(&plot->y, SHALLOWEST_DB);
    un_plot_begin(plot, page);
    for (size_t i = 0; i < view->count; i++) {
        un_pen pen = un_pen_down(plot, view->keys[i].colour, view->keys[i].stroke);
        for (size_t k = 0; k < points[i]; k++) un_pen_to(&pen, rows[2 * i][k], rows[2 * i + 1][k]);
        un_pen_up(&pen);
    }
    return true;
}

void un_draw_spectrum(un_page *page, const un_view *view) {
    if (!un_view_has_spectra(view)) return;
    const un_trace *first = view->traces[0];
    un_plot plot = {
        .x = frequency_axis(view), .shape = UN_TALL, .keys = view->keys, .key_count = view->count};
    if (un_is_playable(first->rate)) {
        plot.x.scale = UN_LOGARITHMIC;
        plot.x.low = fmax(LOWEST_SOUND_HZ, first->rate / (double)first->spectrum.size);
    }
    un_section_begin(page, "Spectrum",
                     "The power at each frequency, over the whole recording. A spike is a steady "
                     "tone, such as hum.");
    if (un_plot_spectra(&plot, page, view)) un_plot_end(&plot);
    un_section_end(page);
}

/* Fills `db` with the picture's rows from the bottom up. */
static void render(const un_trace *trace, const un_axis *y, double *db) {
    const un_spectra *spectra = &trace->spectrogram;
    for (size_t row = 0; row < IMAGE_HEIGHT; row++) {
        double low = un_axis_value(y, (double)row / IMAGE_HEIGHT);
        double high = un_axis_value(y, ((double)row + 1) / IMAGE_HEIGHT), centre = (low + high) / 2;
        size_t first = nearest_bin(trace, spectra, (low + centre) / 2);
        size_t last = nearest_bin(trace, spectra, high);
        for (size_t x = 0; x < IMAGE_WIDTH; x++) {
            double middle = ((double)x + 0.5) / IMAGE_WIDTH * (double)trace->length;
            double place = (middle - (double)spectra->size / 2) / (double)spectra->span;
            size_t column = (size_t)un_clamp(place, 0, (double)spectra->columns - 1);
            double density = un_spectra_density(spectra, column, column, first, last);
            *db++ = low > rate_of(trace) / 2 ? NAN : 10 * log10(density / rate_of(trace));
        }
    }
}

static void draw_spectrogram(un_page *page, un_plot *plot, const double *db, const un_axis *depth) {
    uint8_t *shades = un_pool_take(&page->pool, IMAGE_WIDTH, IMAGE_HEIGHT);
    if (!shades) return;
    for (size_t i = 0; i < IMAGE_WIDTH * IMAGE_HEIGHT; i++) {
        double share = un_axis_share(depth, db[i]);
        shades[i] = share > 0 ? (uint8_t)(UINT8_MAX * fmin(share, 1)) : 0;
    }
    un_plot_begin(plot, page);
    un_plot_image(plot, shades, IMAGE_WIDTH, IMAGE_HEIGHT);
    un_plot_end(plot);
}

void un_draw_spectrograms(un_page *page, const un_view *view) {
    if (!un_view_has_spectra(view)) return;
    size_t count = un_min(view->count, MOST_IMAGES);
    double **db = un_pool_rows(&page->pool, count, IMAGE_WIDTH * IMAGE_HEIGHT);
    if (!db) return;
    un_axis y = frequency_axis(view), depth = un_axis_empty(NULL);
    if (y.high > WIDE_BAND_HZ) y.scale = UN_SQUARE_ROOT;
    for (size_t i = 0; i < count; i++) {
        render(view->traces[i], &y, db[i]);
        for (size_t k = 0; k < IMAGE_WIDTH * IMAGE_HEIGHT; k++) un_axis_include(&depth, db[i][k]);
    }
    depth.high = isfinite(depth.high) ? ceil(depth.high) : 0;
    depth.low = depth.high - IMAGE_DEPTH_DB;
    un_section_begin(page, "Spectrogram",
                     "The power at each time and frequency: brighter is stronger. Hiss is a haze, "
                     "a steady tone a level line.");
    for (size_t i = 0; i < count; i++) {
        double per_sample;
        un_plot plot = {.title = view->keys[i].name,
                        .x = un_time_axis(view->traces[i], 0, view->traces[i]->length, &per_sample),
                        .y = y,
                        .shape = count > 2 ? UN_LOW : UN_TALL};
        if (i + 1 < count) plot.x.title = NULL;
        draw_spectrogram(page, &plot, db[i], &depth);
    }
    if (count < view->count)
        un_page_element(page, "p", un_page_format(page, "These are the first %zu only.", count));
    un_draw_shade_scale(
        page, un_page_format(page, "%.0f", depth.low),
        un_page_format(page, "%.0f %s", depth.high, density_unit(page, view->traces[0])));
    un_section_end(page);
}
