#include "report/trace.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/compare.h"
#include "kernels/vector.h"
#include "numeric/level.h"
#include "report/media.h"

enum { SHORTEST_WINDOW = 16384, LONGEST_WINDOW = 288000 };
static const double WINDOW_SECONDS = 10;

/* Frames for the spectrogram are short enough to show syllables, and those for the spectrum long
 * enough to part the lines of hum. The sizes in samples are for what is not sound. */
typedef struct {
    double seconds;
    size_t usual_size, longest_size, fewest_frames, columns;
    int64_t frames_in_span;
} analysis;
static const analysis for_spectrogram = {0.04, 128, 2048, 16, 768, 4};
static const analysis for_spectrum = {0.6, 2048, 32768, 4, 8, 32};
enum { SHORTEST_FRAME = 32 };

static const un_column no_samples = {.range = {INFINITY, -INFINITY}};

static const char *copy_if_any(un_pool *pool, const char *text) {
    return text && *text ? un_pool_copy(pool, text) : NULL;
}

un_trace *un_trace_create(un_pool *pool, const un_layout *layout, uint32_t channel, double rate,
                          const un_trace *leader) {
    un_trace *trace = un_pool_take(pool, 1, sizeof *trace);
    if (!trace) return NULL;
    trace->channel = channel;
    trace->label = copy_if_any(pool, layout->channel[channel].label);
    trace->unit = copy_if_any(pool, layout->channel[channel].unit);
    trace->rate = rate > 0 ? rate * layout->channel[channel].per_frame : 0;
    trace->is_audio = layout->is_audio;
    trace->centre = NAN;
    trace->span = 1;
    for (size_t c = 0; c < UN_TRACE_COLUMNS; c++) trace->columns[c] = no_samples;
    trace->leader = leader && leader->rate == trace->rate ? leader : NULL;
    trace->window_length =
        (size_t)un_clamp(WINDOW_SECONDS * trace->rate, SHORTEST_WINDOW, LONGEST_WINDOW);
    trace->window = un_pool_take(pool, trace->window_length, sizeof *trace->window);
    trace->excerpt = un_pool_take(pool, trace->window_length, sizeof *trace->excerpt);
    trace->pool = pool;
    return pool->failed ? NULL : trace;
}

/* Called with the first window, which tells whether the signal is short. */
static void start_spectra(const un_trace *trace, un_spectra *spectra, const analysis *kind) {
    if (trace->filled < SHORTEST_FRAME) return;
    size_t wanted =
        un_is_playable(trace->rate) ? (size_t)(kind->seconds * trace->rate) : kind->usual_size;
    size_t most = un_min(un_min(wanted, kind->longest_size), trace->filled / kind->fewest_frames);
    size_t size = SHORTEST_FRAME;
    while (size * 2 <= most + most / 4) size *= 2;
    un_spectra_init(spectra, trace->pool, size, kind->columns, kind->frames_in_span);
}

static void merge(un_column *column, const un_column *other) {
    column->range[0] = fmin(column->range[0], other->range[0]);
    column->range[1] = fmax(column->range[1], other->range[1]);
    column->sums[0] += other->sums[0], column->sums[1] += other->sums[1];
    column->count += other->count;
}

static void double_span(un_trace *trace) {
    for (size_t c = 0; c < UN_TRACE_COLUMNS; c++) {
        un_column old = trace->columns[c];
        trace->columns[c] = no_samples;
        merge(&trace->columns[c / 2], &old);
    }
    trace->span *= 2;
}

/* False, with nothing added, if there is a gap. */
static bool add_stretch(un_column *column, const double *samples, size_t count, double centre) {
    un_column more = no_samples;
    un_vector_f64(un_isa_best())->moments(samples, centre, count, more.sums);
    if (!isfinite(more.sums[0])) return false;
    un_compare_f64(un_isa_best())->widen(samples, count, more.range);
    more.count = (double)count;
    merge(column, &more);
    return true;
}

static void add_to_column(un_trace *trace, un_column *column, const double *samples, size_t count) {
    if (add_stretch(column, samples, count, trace->centre)) return;
    for (size_t from = 0, to = 0; from < count; from = ++to) {
        while (to < count && isfinite(samples[to])) to++;
        if (to == from) continue;
        if (isnan(trace->centre)) trace->centre = samples[from];
        add_stretch(column, samples + from, to - from, trace->centre);
    }
}

static void add_to_envelope(un_trace *trace) {
    while (trace->length + (int64_t)trace->filled > trace->span * UN_TRACE_COLUMNS)
        double_span(trace);
    for (size_t at = 0, count; at < trace->filled; at += count) {
        int64_t position = trace->length + (int64_t)at;
        count = un_min(trace->filled - at, (size_t)(trace->span - position % trace->span));
        add_to_column(trace, &trace->columns[position / trace->span], trace->window + at, count);
    }
}

static bool is_excerpt(un_trace *trace) {
    if (trace->leader) return trace->leader->excerpt_start == trace->length;
    double deviation = un_measure_level(trace->window, trace->filled, un_isa_best()).deviation;
    bool is_whole = trace->filled == trace->window_length;
    if (trace->length > 0 && !(is_whole && deviation > trace->excerpt_deviation)) return false;
    trace->excerpt_deviation = deviation;
    return true;
}

static void take_window(un_trace *trace) {
    if (trace->length == 0) {
        start_spectra(trace, &trace->spectrogram, &for_spectrogram);
        start_spectra(trace, &trace->spectrum, &for_spectrum);
    }
    add_to_envelope(trace);
    un_spectra_add(&trace->spectrogram, trace->length, trace->window, trace->filled);
    un_spectra_add(&trace->spectrum, trace->length, trace->window, trace->filled);
    if (is_excerpt(trace)) {
        double *spare = trace->excerpt;
        trace->excerpt = trace->window, trace->window = spare;
        trace->excerpt_start = trace->length, trace->excerpt_length = trace->filled;
    }
    trace->length += (int64_t)trace->filled;
    trace->filled = 0;
}

void un_trace_add(un_trace *trace, const double *samples, size_t count) {
    for (size_t taken; count > 0; samples += taken, count -= taken) {
        taken = un_min(count, trace->window_length - trace->filled);
        memcpy(trace->window + trace->filled, samples, taken * sizeof *samples);
        trace->filled += taken;
        if (trace->filled == trace->window_length) take_window(trace);
    }
}

void un_trace_finish(un_trace *trace) {
    if (trace->filled) take_window(trace);
}

size_t un_trace_columns(const un_trace *trace) {
    return (size_t)((trace->length + trace->span - 1) / trace->span);
}

static un_column merged(const un_trace *trace, size_t from, size_t to) {
    un_column all = no_samples;
    for (size_t c = from; c < un_min(to, UN_TRACE_COLUMNS); c++) merge(&all, &trace->columns[c]);
    return all;
}

size_t un_trace_power(const un_trace *trace, size_t group, double power[UN_TRACE_COLUMNS]) {
    un_column whole = merged(trace, 0, UN_TRACE_COLUMNS);
    double mean = whole.sums[0] / whole.count;
    size_t count = un_trace_columns(trace) / group;
    for (size_t i = 0; i < count; i++) {
        un_column part = merged(trace, i * group, (i + 1) * group);
        power[i] = (part.sums[1] - 2 * mean * part.sums[0]) / part.count + mean * mean;
    }
    return count;
}

bool un_traces_are_in_step(const un_trace *a, const un_trace *b) {
    return a->rate == b->rate && a->length == b->length && a->excerpt_start == b->excerpt_start &&
           a->excerpt_length == b->excerpt_length;
}
