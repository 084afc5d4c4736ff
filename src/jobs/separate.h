/* The parts of the separate job. */
#ifndef UN_JOBS_SEPARATE_H
#define UN_JOBS_SEPARATE_H

#include "jobs/feed.h"
#include "separation/separator.h"

/* Either sink may be NULL. */
un_status un_separate_write_matrices(const un_feed *feed, const un_separation *found,
                                     un_sink *mixing, un_sink *unmixing, un_error *err);

/* Says and records what was found. `learnt_share` is the part of the recording that was learnt
 * from. */
void un_separate_verdict(const un_feed *feed, const un_separation *found,
                         const un_separator_options *options, double learnt_share);

#endif
