/* Samples of one type that simply follow one another: raw PCM, and the body of simple formats. */
#ifndef UN_IO_PACKED_H
#define UN_IO_PACKED_H

#include "io/pcm.h"
#include "io/sink.h"

typedef struct {
    un_pcm pcm;
    int64_t offset, channels;
    int64_t frames; /* As the header promises, or -1 for all that there are. */
    bool planar;    /* One channel after another, not one frame after another. */
} un_packing;

typedef struct {
    un_file_source file;
    un_packing packing;
    void *buffer;
} un_packed_source;

/* Sets up the channels, the length and the reading of a source that has been created. */
un_status un_packed_start(un_packed_source *packed, const un_packing *packing, un_error *err);
/* Records in the layout how the samples are stored. */
void un_packed_describe(un_file_source *file, const un_pcm *pcm);

void un_packed_write(un_file_sink *file, const un_pcm *pcm, const double *const *rows,
                     size_t frames, un_pcm_losses *losses);

#endif
