/* Writing one header and its signal file: a whole record, or one of its segments. */
#ifndef UN_IO_WFDB_PART_H
#define UN_IO_WFDB_PART_H

#include "io/hold.h"
#include "io/wfdb/wfdb.h"

typedef struct {
    uint32_t channel;
    const un_wfdb_signal *old; /* In the input, or NULL. */
    un_wfdb_scale scale;
    int32_t initial;
    uint32_t checksum;
} un_wfdb_written;

typedef struct {
    un_holding_sink hold; /* Its output is the record's header. */
    const un_wfdb_source *like;
    un_span name;
    un_output other; /* For each further file in turn. */
    /* The part in hand: */
    un_wfdb_written signal[UN_MAX_CHANNELS];
    size_t signals;
    const un_wfdb_format *format; /* NULL for a layout segment. */
    int32_t *codes;               /* Scratch. */
} un_wfdb_sink;

/* Opens `other` on a file whose name is the record's and then `suffix`. */
un_status un_wfdb_open_other(un_wfdb_sink *wfdb, const char *suffix, un_error *err);
un_status un_wfdb_close_other(un_wfdb_sink *wfdb, un_error *err);

/* Settles the scales and the format of the signals in hand, and writes these frames of them. */
un_status un_wfdb_write_samples(un_wfdb_sink *wfdb, const char *suffix, int64_t first,
                                int64_t frames, un_error *err);

#endif
