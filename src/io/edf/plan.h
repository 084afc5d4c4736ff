/* What an EDF output will hold. */
#ifndef UN_IO_EDF_PLAN_H
#define UN_IO_EDF_PLAN_H

#include "io/edf/fit.h"

typedef struct {
    int32_t channel;          /* Or -1 for annotations. */
    const un_edf_signal *old; /* In the input, or NULL. */
    bool is_copied;           /* Byte for byte, from `old`. */
    un_pcm pcm;
    /* Unless the step is 0, what is written is the low bits of (value - zero) / step. */
    double code_step, code_zero;
    size_t samples, offset; /* In a record. The offset is in bytes. */
} un_edf_planned;

typedef struct {
    un_holding_sink hold;
    const un_edf_source *like; /* Or NULL. */
    uint32_t bytes;            /* Of a sample. */
    size_t split; /* If the input's records are kept: the output's frames in one of its. Else 0. */
    un_edf_planned *signal;
    size_t signals;
    int64_t records;
    size_t record_frames, record_bytes;
} un_edf_sink;

/* Once the ranges are known: settles each signal's scale, and writes the header. */
un_status un_edf_write_header(un_edf_sink *edf, un_error *err);

#endif
