/* How each signal format lays its samples out in bytes. */
#include "base/common.h"
#include "io/wfdb/wfdb.h"

static const un_wfdb_format formats[] = {
    {8, 8, 1, 1, false},    {16, 16, 1, 2, true},   {24, 24, 1, 3, true},   {32, 32, 1, 4, true},
    {61, 16, 1, 2, false},  {80, 8, 1, 1, true},    {160, 16, 1, 2, false}, {212, 12, 2, 3, true},
    {310, 10, 3, 4, false}, {311, 10, 3, 4, false},
};

const un_wfdb_format *un_wfdb_find_format(int64_t code) {
    for (size_t i = 0; i < UN_COUNT(formats); i++)
        if (formats[i].code == code) return &formats[i];
    return NULL;
}

int32_t un_wfdb_missing(const un_wfdb_format *format) {
    return (int32_t)(-(INT64_C(1) << (format->bits - 1)));
}

/* The last group may be cut after a sample. In format 310 the second one needs all four bytes. */
int64_t un_wfdb_samples_in(const un_wfdb_format *format, int64_t bytes) {
    int64_t rest = bytes % format->bytes;
    int64_t partial = format->code == 310 ? rest / 2 : rest * 8 / format->bits;
    return bytes / format->bytes * format->samples + partial;
}

static inline int32_t signed_bits(uint32_t value, int bits) {
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}
static inline uint32_t two(const uint8_t *at) { return at[0] | (uint32_t)at[1] << 8; }
static inline uint32_t four(const uint8_t *at) { return two(at) | two(at + 2) << 16; }

#define EACH_GROUP(size, samples, ...)                                                             \
    for (size_t g = 0; g < groups; g++) {                                                          \
        const uint8_t *b = bytes + g * (size);                                                     \
        const int32_t group[samples] = {__VA_ARGS__};                                              \
        for (size_t i = 0; i < (samples); i++) codes[g * (samples) + i] = group[i];                \
    }                                                                                              \
    break

void un_wfdb_unpack(const un_wfdb_format *format, const uint8_t *restrict bytes, size_t groups,
                    int32_t *restrict codes) {
    switch (format->code) {
    case 8: EACH_GROUP(1, 1, signed_bits(b[0], 8));
    case 80: EACH_GROUP(1, 1, b[0] - 128);
    case 16: EACH_GROUP(2, 1, signed_bits(two(b), 16));
    case 61: EACH_GROUP(2, 1, signed_bits(b[1] | (uint32_t)b[0] << 8, 16));
    case 160: EACH_GROUP(2, 1, (int32_t)two(b) - 32768);
    case 24: EACH_GROUP(3, 1, signed_bits(two(b) | (uint32_t)b[2] << 16, 24));
    case 32: EACH_GROUP(4, 1, (int32_t)four(b));
    case 212:
        EACH_GROUP(3, 2, signed_bits(two(b), 12), signed_bits(b[2] | (b[1] & 0xF0U) << 4, 12));
    case 310:
        EACH_GROUP(4, 3, signed_bits(two(b) >> 1, 10), signed_bits(two(b + 2) >> 1, 10),
                   signed_bits(two(b) >> 11 | two(b + 2) >> 11 << 5, 10));
    default:
        EACH_GROUP(4, 3, signed_bits(four(b), 10), signed_bits(four(b) >> 10, 10),
                   signed_bits(four(b) >> 20, 10));
    }
}

void un_wfdb_pack(const un_wfdb_format *format, const int32_t *codes, size_t groups,
                  uint8_t *bytes) {
    size_t size = format->bytes;
    int code = format->code;
    for (size_t g = 0; g < groups; g++) {
        uint32_t word;
        if (code == 212) {
            uint32_t first = (uint32_t)codes[2 * g], second = (uint32_t)codes[2 * g + 1];
            word = (first & 0xFFF) | (second & 0xF00) << 4 | (second & 0xFF) << 16;
        } else {
            word = (uint32_t)codes[g] + (code == 80 ? 128 : 0);
        }
        for (size_t i = 0; i < size; i++) *bytes++ = (uint8_t)(word >> 8 * i);
    }
}
