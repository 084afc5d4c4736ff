/* What a report keeps of one channel, in memory that does not grow with its length: an envelope,
 * spectra, and one excerpt of the samples themselves. */
#ifndef UN_REPORT_TRACE_H
#define UN_REPORT_TRACE_H

#include "report/spectra.h"
#include "unnoise/stream.h"

enum { UN_TRACE_COLUMNS = 2048 };

/* Of the samples in a span that are not gaps. The sums are about the trace's centre. */
typedef struct {
    double range[2], sums[2], count;
} un_column;

typedef struct un_trace un_trace;
struct un_trace {
    uint32_t channel;         /* From 0. */
    const char *label, *unit; /* NULL if there is none. */
    double rate;              /* 0 if unknown. */
    bool is_audio;
    int64_t length;

    double centre; /* The first sample that is not a gap. */
    int64_t span;  /* Samples in a column. It doubles whenever the columns are used up. */
    un_column columns[UN_TRACE_COLUMNS];
    un_spectra spectrogram, spectrum;

    /* The signal is cut into windows, and the loudest is kept. A trace that has a leader, which
     * must be fed first, keeps the same window as its leader. */
    const un_trace *leader;
    double *excerpt, *window;
    size_t excerpt_length, window_length, filled;
    int64_t excerpt_start;
    double excerpt_deviation;
    un_pool *pool;
};

/* `rate` is the layout's, or what the user gave instead. NULL if memory runs out. */
un_trace *un_trace_create(un_pool *pool, const un_layout *layout, uint32_t channel, double rate,
                          const un_trace *leader);
/* After either, test the pool. */
void un_trace_add(un_trace *trace, const double *samples, size_t count);
void un_trace_finish(un_trace *trace);

size_t un_trace_columns(const un_trace *trace);
/* The power about the whole trace's mean, over `group` columns at a time, into `power`. */
size_t un_trace_power(const un_trace *trace, size_t group, double power[UN_TRACE_COLUMNS]);
/* Whether the two have the same samples in time, and the same excerpt. */
bool un_traces_are_in_step(const un_trace *a, const un_trace *b);

#endif
