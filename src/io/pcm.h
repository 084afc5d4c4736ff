/* Samples as they are stored: integers and floats of any common size and byte order. */
#ifndef UN_IO_PCM_H
#define UN_IO_PCM_H

#include "io/words.h"

typedef enum { UN_SIGNED, UN_UNSIGNED, UN_FLOATING } un_pcm_kind;

/* An integer d stands for zero + d step. Floats stand for themselves. */
typedef struct {
    un_pcm_kind kind;
    uint32_t bytes;
    bool big_endian;
    double step, zero;
} un_pcm;

enum { UN_HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ };

/* Little-endian, with integers that span -1 to 1. */
un_pcm un_pcm_for_sound(un_pcm_kind kind, uint32_t bytes);
/* The same from a name such as "s16", "u8" or "f32be". */
un_pcm un_pcm_named(const char *name);

/* The samples that could not be stored as they were. */
typedef struct {
    int64_t clamped, gaps;
} un_pcm_losses;

/* Rounds to the nearest step of a signed integer of `bits` bits. A gap becomes the value 0. */
void un_pcm_quantise(const double *values, size_t count, double step, double zero, uint32_t bits,
                     int32_t *codes, un_pcm_losses *losses);

/* Between interleaved frames and rows[c][at] onwards. Decoding spoils `stored`. Encoding takes
 * integers of up to 4 bytes and floats of 4 and 8. */
void un_pcm_decode(const un_pcm *pcm, void *stored, size_t frames, size_t channels,
                   double *const *rows, size_t at);
void un_pcm_encode(const un_pcm *pcm, const double *const *rows, size_t at, size_t frames,
                   size_t channels, void *stored, un_pcm_losses *losses);

void un_pcm_note_losses(un_notes *notes, const un_pcm_losses *losses);

#endif
