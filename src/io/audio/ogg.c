/* The checksums of Ogg pages (RFC 3533). libsndfile passes over a page that fails its own, which
 * moves all that follows it in time. */
#include <string.h>

#include "io/audio/audio.h"

enum { FLAGS_AT = 5, CHECKSUM_AT = 22, SEGMENTS_AT = 26, PAGE_HEAD = 27, LAST_PAGE = 4 };
enum { LONGEST_PAGE = PAGE_HEAD + 255 + 255 * 255, POLYNOMIAL = 0x04C11DB7 };

static void fill_remainders(uint32_t remainders[256]) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t rest = byte << 24;
        for (int bit = 0; bit < 8; bit++) rest = rest << 1 ^ (rest >> 31 ? POLYNOMIAL : 0);
        remainders[byte] = rest;
    }
}

/* The checksum is taken with its own field at zero. */
static bool matches_checksum(uint8_t *page, size_t bytes, const uint32_t remainders[256]) {
    uint32_t stated = un_little_endian(page + CHECKSUM_AT, 4), sum = 0;
    memset(page + CHECKSUM_AT, 0, 4);
    for (size_t i = 0; i < bytes; i++) sum = sum << 8 ^ remainders[sum >> 24 ^ page[i]];
    return sum == stated;
}

/* *bytes is 0 if the file ends within the page. */
static un_status read_page(un_input *input, int64_t at, uint8_t *page, size_t *bytes,
                           un_error *err) {
    size_t got, head;
    *bytes = 0;
    UN_TRY(un_input_read(input, at, page, PAGE_HEAD + 255, &got, err));
    if (got < PAGE_HEAD || got < (head = PAGE_HEAD + (size_t)page[SEGMENTS_AT])) return UN_OK;
    size_t body = 0;
    for (size_t i = PAGE_HEAD; i < head; i++) body += page[i];
    UN_TRY(un_input_read(input, at + (int64_t)head, page + head, body, &got, err));
    if (got == body) *bytes = head + body;
    return UN_OK;
}

un_status un_ogg_check(un_file_source *file, un_error *err) {
    uint32_t remainders[256];
    fill_remainders(remainders);
    uint8_t *page = un_pool_take(file->pool, LONGEST_PAGE, 1);
    if (!page) return UN_OUT_OF_MEMORY(err);
    size_t bytes;
    for (int64_t at = 0;; at += (int64_t)bytes) {
        UN_TRY(read_page(file->input, at, page, &bytes, err));
        if (bytes == 0) break;
        if (!matches_checksum(page, bytes, remainders))
            return UN_BAD_FILE(file, err, "it is damaged after byte %lld; copy or save it again",
                               (long long)at);
        if (page[FLAGS_AT] & LAST_PAGE) return UN_OK;
    }
    un_note(&file->notes, UN_STOPS_EARLY);
    return UN_OK;
}
