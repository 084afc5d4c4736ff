/* Sources and sinks that pass everything on to real ones, and keep traces of what goes by. */
#ifndef UN_REPORT_TAP_H
#define UN_REPORT_TAP_H

#include "report/trace.h"

enum { UN_MOST_TRACES = 8 };

typedef struct un_watch un_watch;
struct un_watch {
    /* To be filled in first: */
    un_pool *pool;
    /* For each of a source's channels: whether to trace it, or the sink's that stands for it. NULL
     * asks for every signal that is not just passed through. */
    const bool *wanted;
    uint32_t first;         /* Channels below this one are left out. */
    double rate;            /* Of a source's frames, which the user may have corrected. */
    const un_watch *leader; /* Its first trace chooses the excerpt. NULL: this watch's own does. */

    un_trace *traces[UN_MOST_TRACES];
    uint32_t count;
    uint32_t offered; /* The channels that were wanted, whether traced or not. */
};

/* Both return NULL if memory runs out, and need no closing. A tapped sink hands its real one the
 * real source to copy headers from, so tap every sink of a task whose sources are tapped. */
un_source *un_tap_source(un_source *real, un_watch *watch);
/* If `real` is NULL, the samples go nowhere. */
un_sink *un_tap_sink(un_sink *real, un_watch *watch);

void un_watch_finish(un_watch *watch);

#endif
