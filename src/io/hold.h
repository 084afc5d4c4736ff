/* Holds a sink's samples back until their range is known, for formats that state it up front. */
#ifndef UN_IO_HOLD_H
#define UN_IO_HOLD_H

#include "base/spool.h"
#include "io/sink.h"

typedef struct {
    double least, most; /* Both 0 if there are only gaps. */
    bool whole;         /* Every value is a whole number. */
    bool empty;
} un_range;

typedef struct {
    un_file_sink file;
    un_spool spool;
    uint32_t *per_frame; /* 0 for a channel that is not held. */
    un_range *range;
    double **rows; /* With room for `block` frames. */
    size_t block;
} un_holding_sink;

/* Holds every channel c but those with skipped[c]. `skipped` may be NULL. */
un_status un_hold_begin(un_holding_sink *hold, const bool *skipped, un_error *err);
/* Sets `range` from these frames. */
un_status un_hold_measure(un_holding_sink *hold, int64_t first, int64_t frames, un_error *err);

/* For the format's un_writer. */
un_status un_hold_write(un_file_sink *file, const double *const *rows, size_t frames,
                        un_error *err);
void un_hold_release(un_file_sink *file);

#endif
