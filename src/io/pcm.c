/* The loops are written for the compiler to vectorise, and are inlined for one and two channels. */
#include "io/pcm.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/common.h"

#define INLINE static inline __attribute__((always_inline))

enum { CODE_BLOCK = 1024, LEAST_TILE = 32, TILE_BYTES = 1 << 13 };

un_pcm un_pcm_for_sound(un_pcm_kind kind, uint32_t bytes) {
    return (un_pcm){.kind = kind,
                    .bytes = bytes,
                    .step = ldexp(1, 1 - 8 * (int)bytes),
                    .zero = kind == UN_UNSIGNED ? -1 : 0};
}

un_pcm un_pcm_named(const char *name) {
    char *order;
    uint32_t bytes = (uint32_t)strtoul(name + 1, &order, 10) / 8;
    un_pcm pcm = un_pcm_for_sound(*name == 'f'   ? UN_FLOATING
                                  : *name == 'u' ? UN_UNSIGNED
                                                 : UN_SIGNED,
                                  bytes);
    pcm.big_endian = *order == 'b';
    return pcm;
}

/* To the host's byte order and back. Three bytes are handled lowest first on any host. */
static void reorder(const un_pcm *pcm, uint8_t *stored, size_t count) {
    size_t size = pcm->bytes;
    if (pcm->big_endian == (size != 3 && UN_HOST_IS_BIG_ENDIAN)) return;
    for (; count--; stored += size) {
        for (size_t i = 0; i < size / 2; i++) {
            uint8_t low = stored[i];
            stored[i] = stored[size - 1 - i];
            stored[size - 1 - i] = low;
        }
    }
}

static double from_half(uint16_t half) {
    enum { FRACTION_BITS = 10, ONE = 1 << FRACTION_BITS, SPECIAL = 31, BIAS = 25 };
    int exponent = half >> FRACTION_BITS & SPECIAL, fraction = half & (ONE - 1);
    double size = exponent == SPECIAL ? NAN
                  : exponent          ? ldexp(ONE + fraction, exponent - BIAS)
                                      : ldexp(fraction, 1 - BIAS);
    return half >> 15 ? -size : size;
}

INLINE int32_t load_24(const uint8_t *at) { return at[0] | at[1] << 8 | (int8_t)at[2] * 65536; }

#define LOAD_EACH(type, value)                                                                     \
    for (size_t n = 0; n < count; n++) {                                                           \
        type d;                                                                                    \
        memcpy(&d, stored + n * stride * sizeof d, sizeof d);                                      \
        row[n] = (value);                                                                          \
    }                                                                                              \
    break
#define TYPE(kind, bytes) ((kind)*16 + (bytes))

INLINE void decode_row(const un_pcm *pcm, const uint8_t *restrict stored, size_t stride,
                       size_t count, double *restrict row) {
    double step = pcm->step, zero = pcm->zero;
    switch (TYPE(pcm->kind, pcm->bytes)) {
    case TYPE(UN_SIGNED, 1): LOAD_EACH(int8_t, zero + d * step);
    case TYPE(UN_SIGNED, 2): LOAD_EACH(int16_t, zero + d * step);
    case TYPE(UN_SIGNED, 4): LOAD_EACH(int32_t, zero + d * step);
    case TYPE(UN_SIGNED, 8): LOAD_EACH(int64_t, zero + (double)d * step);
    case TYPE(UN_UNSIGNED, 1): LOAD_EACH(uint8_t, zero + d * step);
    case TYPE(UN_UNSIGNED, 2): LOAD_EACH(uint16_t, zero + d * step);
    case TYPE(UN_UNSIGNED, 4): LOAD_EACH(uint32_t, zero + d * step);
    case TYPE(UN_UNSIGNED, 8): LOAD_EACH(uint64_t, zero + (double)d * step);
    case TYPE(UN_FLOATING, 2): LOAD_EACH(uint16_t, from_half(d));
    case TYPE(UN_FLOATING, 4): LOAD_EACH(float, d);
    case TYPE(UN_FLOATING, 8): LOAD_EACH(double, d);
    default:
        for (size_t n = 0; n < count; n++) row[n] = zero + load_24(stored + 3 * n * stride) * step;
    }
}

/* So many frames stay in the nearest cache while each channel is picked from them. */
static size_t tile_frames(const un_pcm *pcm, size_t channels) {
    return un_min(CODE_BLOCK, un_max(LEAST_TILE, TILE_BYTES / (channels * pcm->bytes)));
}

void un_pcm_decode(const un_pcm *pcm, void *stored, size_t frames, size_t channels,
                   double *const *rows, size_t at) {
    reorder(pcm, stored, frames * channels);
    for (size_t done = 0, count; done < frames; done += count) {
        count = un_min(frames - done, tile_frames(pcm, channels));
        for (size_t c = 0; c < channels; c++) {
            const uint8_t *first = (uint8_t *)stored + (done * channels + c) * pcm->bytes;
            if (channels == 1)
                decode_row(pcm, first, 1, count, rows[c] + at + done);
            else if (channels == 2)
                decode_row(pcm, first, 2, count, rows[c] + at + done);
            else
                decode_row(pcm, first, channels, count, rows[c] + at + done);
        }
    }
}

/* Adding 1.5 * 2^52 leaves the rounded value in the low bits. False if any is out of range. */
static bool quantise_within_range(const double *restrict values, size_t count, double gain,
                                  double zero, uint32_t bits, int32_t *restrict codes) {
    const double rounder = 0x1.8p52;
    uint64_t lowest, seen = 0;
    memcpy(&lowest, &rounder, sizeof lowest);
    lowest -= UINT64_C(1) << (bits - 1);
    for (size_t n = 0; n < count; n++) {
        double shifted = (values[n] - zero) * gain + rounder;
        uint64_t pattern;
        memcpy(&pattern, &shifted, sizeof pattern);
        seen |= pattern - lowest;
        codes[n] = (int32_t)pattern;
    }
    return seen >> bits == 0;
}

void un_pcm_quantise(const double *values, size_t count, double step, double zero, uint32_t bits,
                     int32_t *codes, un_pcm_losses *losses) {
    double gain = 1 / step, full = (double)(UINT64_C(1) << (bits - 1));
    if (quantise_within_range(values, count, gain, zero, bits, codes)) return;
    for (size_t n = 0; n < count; n++) {
        bool is_gap = !isfinite(values[n]);
        double code = rint(((is_gap ? 0 : values[n]) - zero) * gain);
        double kept = fmin(fmax(code, -full), full - 1);
        losses->gaps += is_gap;
        losses->clamped += !is_gap && kept != code;
        codes[n] = (int32_t)kept;
    }
}

#define STORE_EACH(type, value)                                                                    \
    for (size_t n = 0; n < count; n++) {                                                           \
        type d = (type)(value);                                                                    \
        memcpy(stored + n * stride * sizeof d, &d, sizeof d);                                      \
    }                                                                                              \
    break

INLINE void encode_integers(const un_pcm *pcm, const double *restrict row, size_t count,
                            uint8_t *restrict stored, size_t stride, un_pcm_losses *losses) {
    int32_t codes[CODE_BLOCK];
    uint32_t bits = 8 * pcm->bytes;
    uint32_t middle = pcm->kind == UN_UNSIGNED ? 1U << (bits - 1) : 0;
    un_pcm_quantise(row, count, pcm->step, pcm->zero + middle * pcm->step, bits, codes, losses);
    switch (bits) {
    case 8: STORE_EACH(uint8_t, codes[n] + middle);
    case 16: STORE_EACH(uint16_t, codes[n] + middle);
    case 32: STORE_EACH(uint32_t, codes[n] + middle);
    default:
        for (size_t n = 0; n < count; n++)
            for (size_t i = 0; i < 3; i++)
                stored[3 * n * stride + i] = (uint8_t)((uint32_t)codes[n] >> 8 * i);
    }
}

INLINE void encode_row(const un_pcm *pcm, const double *restrict row, size_t count,
                       uint8_t *restrict stored, size_t stride, un_pcm_losses *losses) {
    switch (TYPE(pcm->kind, pcm->bytes)) {
    case TYPE(UN_FLOATING, 4): STORE_EACH(float, row[n]);
    case TYPE(UN_FLOATING, 8): STORE_EACH(double, row[n]);
    default: encode_integers(pcm, row, count, stored, stride, losses);
    }
}

void un_pcm_encode(const un_pcm *pcm, const double *const *rows, size_t at, size_t frames,
                   size_t channels, void *stored, un_pcm_losses *losses) {
    for (size_t done = 0, count; done < frames; done += count) {
        count = un_min(frames - done, tile_frames(pcm, channels));
        for (size_t c = 0; c < channels; c++) {
            uint8_t *first = (uint8_t *)stored + (done * channels + c) * pcm->bytes;
            if (channels == 1)
                encode_row(pcm, rows[c] + at + done, count, first, 1, losses);
            else
                encode_row(pcm, rows[c] + at + done, count, first, channels, losses);
        }
    }
    reorder(pcm, stored, frames * channels);
}

void un_pcm_note_losses(un_notes *notes, const un_pcm_losses *losses) {
    if (losses->clamped)
        un_note(notes, "%" PRId64 " sample%s clamped to full scale.", losses->clamped,
                losses->clamped == 1 ? " was" : "s were");
    if (losses->gaps)
        un_note(notes, "It cannot mark gaps, so it holds 0 for %" PRId64 " missing sample%s.",
                losses->gaps, un_plural(losses->gaps));
}
