/* The output side of a job that cleans channels. It keeps the promises that all such jobs make:
 * other channels pass unchanged, gaps stay gaps, and no NaN is made. It measures what was removed.
 */
#ifndef UN_JOBS_OUTLET_H
#define UN_JOBS_OUTLET_H

#include "jobs/feed.h"
#include "numeric/level.h"

/* Sums about `centre`, so that a large offset costs no precision. */
typedef struct {
    double centre, before[2], after[2];
    int64_t samples, gaps;
    bool changed;
} un_channel_tally;

typedef struct un_stage un_stage; /* See outlet_stage.h. */

typedef struct {
    un_feed *feed;
    un_stage *stages;
    un_sink *output, *noise;
    un_layout output_layout, noise_layout;
    un_channel_tally *tally; /* For each target. */
    int64_t position;        /* Frames written so far. */
    int64_t reference_gaps;
    bool counts_offset;    /* The method removes offsets, so power is measured about zero. */
    bool is_tallied_ahead; /* See un_outlet_tally. */
    const double **table;  /* Scratch. */
    double **removed;
} un_outlet;

/* `noise` gets the noise estimate of each target, and may be NULL. */
un_status un_outlet_open(un_outlet *outlet, un_feed *feed, un_sink *output, un_sink *noise,
                         un_error *err);
/* `rows` is a block of the feed, and `cleaned` holds a row for each target; both are taken from
 * `offset` on. The gaps of `rows` are put back into `cleaned`. */
un_status un_outlet_write(un_outlet *outlet, double *const *rows, double *const *cleaned,
                          size_t offset, size_t frames, un_error *err);
/* Measuring can be left to the threads that made the results: this says whether, which it can if
 * there are no stages. If so, all that is written must first have passed through un_outlet_tally,
 * in order. Several targets may do that at once, and while earlier frames are written. */
bool un_outlet_tally_ahead(un_outlet *outlet);
un_status un_outlet_tally(un_outlet *outlet, uint32_t target, const double *input, double *cleaned,
                          size_t frames, un_error *err);
/* Finishes the sinks, and records the facts: frames, rate_hz, removed_db, gaps and channels. */
un_status un_outlet_finish(un_outlet *outlet, un_error *err);

/* Of a target as it came. */
un_level un_outlet_input_level(const un_outlet *outlet, uint32_t target);
/* How far the power about the mean fell: in one target, or in all of them on average. */
double un_outlet_channel_removed_db(const un_outlet *outlet, uint32_t target);
double un_outlet_removed_db(const un_outlet *outlet);
/* The target from which most (`sign` 1) or least (-1) was removed. */
uint32_t un_outlet_extreme_channel(const un_outlet *outlet, int sign);
bool un_outlet_changed(const un_outlet *outlet);
/* Adds lines on gaps and on references that ended early. Call it after the job's own findings. */
void un_outlet_remark(const un_outlet *outlet);

#endif
