/* The input side of a job: the channels of its sources, sorted by role and read in step. */
#ifndef UN_JOBS_FEED_H
#define UN_JOBS_FEED_H

#include "jobs/task.h"

/* A block is a table of rows: first the targets (the channels to clean), then the references, then
 * the rest. The first input is the primary; the signals of any further input are references. */
typedef struct {
    un_task *task;
    un_source *primary;
    double rate; /* 0 if unknown. */
    uint32_t rows, targets, references;
    uint32_t *row_of;     /* For each channel of each input, in order. */
    uint32_t *channel_of; /* For each target: its channel in the primary, from 0. */
    int64_t position;     /* Frames read so far. */
    int64_t *ended_at;    /* For each input: its length once it has ended, else -1. */
    double **by_channel;  /* Scratch. */
} un_feed;

un_status un_feed_open(un_feed *feed, un_task *task, un_error *err);
/* Fails, asking for --rate, if the input states none. */
un_status un_feed_require_rate(const un_feed *feed, un_error *err);

/* Fills rows[r][offset] and on. *got is less than `frames` only at the primary's end. A reference
 * that ends before the primary goes on as a gap. */
un_status un_feed_read(un_feed *feed, double *const *rows, size_t offset, size_t frames,
                       size_t *got, un_error *err);
/* Once, after the primary's end: what the other inputs hold beyond it. Every row is filled, with
 * gaps where there is nothing. The position stays. */
un_status un_feed_read_beyond(un_feed *feed, double *const *rows, size_t offset, size_t frames,
                              un_error *err);
/* For methods that need everything at once. The rows last as long as the task. */
un_status un_feed_read_all(un_feed *feed, double ***rows, size_t *frames, un_error *err);

/* Whether an input is a pipe, which may be live and cannot be read twice. */
bool un_feed_is_piped(const un_feed *feed);
un_status un_feed_rewind(un_feed *feed, un_error *err);

#endif
