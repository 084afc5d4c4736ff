/* The pictures of signals that all reports share. Each function writes one section, or nothing if
 * the signals are too short for it. */
#ifndef UN_REPORT_VIEWS_H
#define UN_REPORT_VIEWS_H

#include "report/plot.h"
#include "report/tap.h"

/* Signals that are drawn side by side, on the same scales. None is empty. */
typedef struct {
    size_t count;
    const un_trace *traces[UN_MOST_TRACES];
    un_key keys[UN_MOST_TRACES];
} un_view;

/* Leaves out a trace that is NULL or empty. */
void un_view_add(un_view *view, const char *name, unsigned colour, const un_trace *trace);
/* Whether it is a before and an after that can be compared sample by sample. */
bool un_view_is_pair(const un_view *view);

/* From sample `from` to sample `to`. *per_sample turns a sample's number into a place on it. */
un_axis un_time_axis(const un_trace *trace, int64_t from, int64_t to, double *per_sample);
/* "amplitude (mV)" */
const char *un_amplitude_title(un_page *page, const char *what, const un_trace *trace);
/* "from 10 s to 20 s" */
const char *un_excerpt_place(un_page *page, const un_trace *trace);

/* waveforms.c */
void un_draw_waveforms(un_page *page, const char *title, const un_view *view);
void un_draw_close_up(un_page *page, const un_view *view);
void un_draw_removal(un_page *page, const un_view *pair);
void un_draw_learning_curve(un_page *page, const un_view *pair);
/* For a pair, `difference` names a third clip: the first signal minus the second. */
void un_draw_sounds(un_page *page, const un_view *view, const char *difference);

/* frequencies.c */
bool un_view_has_spectra(const un_view *view);
void un_draw_spectrum(un_page *page, const un_view *view);
void un_draw_spectrograms(un_page *page, const un_view *view);
/* Begins a plot whose frequency axis is set, and draws the spectra. False if there are none. */
bool un_plot_spectra(un_plot *plot, un_page *page, const un_view *view);
/* The highest density between two frequencies in dB, or NaN. */
double un_spectrum_peak_db(const un_trace *trace, double low, double high);

#endif
