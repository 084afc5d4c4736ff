/* EDF and EDF+ (Kemp and others, 1992 and 2003), and BioSemi's 24-bit BDF and BDF+.
 *
 * After a header of text fields come records of equal length. Each holds a run of samples of the
 * first signal, then of the second, and so on. An annotation signal holds text instead. */
#ifndef UN_IO_EDF_H
#define UN_IO_EDF_H

#include "io/pcm.h"
#include "io/sink.h"

#define UN_BDF_MAGIC "\377BIOSEMI"

enum { UN_EDF_PAGE = 256 }; /* The header has one page, and one more for each signal. */

typedef enum {
    EDF_VERSION,
    EDF_PATIENT,
    EDF_RECORDING,
    EDF_DATE,
    EDF_TIME,
    EDF_HEADER_BYTES,
    EDF_VARIANT,
    EDF_RECORDS,
    EDF_DURATION,
    EDF_SIGNALS,
    /* One of each for each signal: */
    EDF_LABEL,
    EDF_TRANSDUCER,
    EDF_UNIT,
    EDF_PHYSICAL_MIN,
    EDF_PHYSICAL_MAX,
    EDF_DIGITAL_MIN,
    EDF_DIGITAL_MAX,
    EDF_FILTER,
    EDF_SAMPLES,
    EDF_RESERVED,
    EDF_FIELD_COUNT
} un_edf_field;

typedef struct {
    char *text;
    size_t signals;
} un_edf_header;

/* The whole field, with its padding. `signal` counts only from EDF_LABEL on. */
un_span un_edf_get(const un_edf_header *header, un_edf_field field, size_t signal);
/* Writes `text` as the format demands: in ASCII, from the left, and padded. False if it was cut. */
bool un_edf_put(un_edf_header *header, un_edf_field field, size_t signal, un_span text);
const char *un_edf_field_name(un_edf_field field);

/* Each pair is a minimum and a maximum. The physical ones may be the wrong way round. */
typedef struct {
    double physical[2], digital[2];
} un_edf_scale;

un_pcm un_edf_samples(const un_edf_scale *scale, uint32_t bytes);

typedef struct {
    un_edf_scale scale;
    size_t samples, offset; /* In a record. The offset is in bytes. */
    bool is_annotation;
    bool is_sound; /* Its scale keeps the format's rules, and may be written again as it is. */
} un_edf_signal;

/* Records that follow one another in time. Between two stretches lies a gap. */
typedef struct {
    int64_t first_record, first_frame;
} un_edf_stretch;

typedef struct {
    un_file_source file;
    un_edf_header header;
    un_edf_signal *signal;
    size_t *signal_of; /* For each channel. */
    uint32_t bytes;    /* Of a sample. */
    double duration;   /* Of a record, in seconds. */
    int64_t data_start, records;
    size_t record_bytes, record_frames;
    un_edf_stretch *stretch; /* One more marks the end. */
    size_t stretches, current;
    uint8_t *cache;
    int64_t cache_first, cached, cache_room; /* In records. */
} un_edf_source;

un_status un_edf_recognise(un_input *input, bool *is_edf, un_error *err);
un_status un_edf_open(un_files *files, un_input *input, un_source **source, un_error *err);
un_status un_edf_read_header(un_edf_source *edf, un_error *err);
/* Sets the start, the stretches and the length. */
un_status un_edf_read_times(un_edf_source *edf, un_error *err);

/* Sets the fields from EDF_PATIENT to EDF_TIME. `like` and `start` may be NULL. */
void un_edf_put_identity(un_edf_header *header, const un_edf_header *like, const un_start *start,
                         bool is_plus);

extern const un_writer un_edf_writer;

#endif
