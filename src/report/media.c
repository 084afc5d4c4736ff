/* BMP and WAV are a header before the raw values, so a report needs no codec. */
#include "report/media.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/level.h"

enum { SHADES = 256 };
enum { SOUND_SAMPLES = 1000000 }; /* On a page: 2.7 MB. */
static const double SLOWEST_RATE = 4000, FASTEST_RATE = 384000;
static const double CLIP_PEAK = 0.7, CLIP_RMS = 0.1; /* Noise at full scale would hurt. */

/* Lightness rises all the way, so the picture reads in grey and for colour-blind eyes. */
static const uint8_t shade_stops[][3] = {
    {8, 6, 28}, {62, 22, 112}, {168, 50, 112}, {246, 134, 70}, {252, 246, 180}};

static void embed(un_page *page, const char *type, const uint8_t *bytes, size_t count) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = un_alloc(4 * un_divide_up(count, 3) + 1, 1), *end = text;
    if (!text) page->pool.failed = true;
    for (size_t i = 0; text && i < count; i += 3) {
        uint32_t group = 0;
        for (size_t k = 0; k < 3; k++) group = group << 8 | (i + k < count ? bytes[i + k] : 0);
        for (size_t k = 0; k < 4; k++)
            *end++ = i + k <= count ? digits[group >> (18 - 6 * k) & 63] : '=';
    }
    if (text) UN_MARKUP(page, "data:%s;base64,%s", type, text);
    un_free(text);
}

/* Both formats are little-endian. */
static void put(uint8_t **at, size_t value, int bytes) {
    for (int i = 0; i < bytes; i++) *(*at)++ = (uint8_t)(value >> 8 * i);
}

static void put_tag(uint8_t **at, const char *tag) {
    while (*tag) put(at, (uint8_t)*tag++, 1);
}

static void put_palette(uint8_t **at) {
    enum { STRETCHES = UN_COUNT(shade_stops) - 1 };
    for (int shade = 0; shade < SHADES; shade++) {
        double place = (double)shade * STRETCHES / SHADES;
        const uint8_t *below = shade_stops[(int)place], *above = shade_stops[(int)place + 1];
        for (int part = 2; part >= 0; part--) /* Blue, green, red, and a spare byte. */
            put(at, (size_t)(below[part] + (place - floor(place)) * (above[part] - below[part])),
                1);
        put(at, 0, 1);
    }
}

void un_embed_image(un_page *page, const uint8_t *shades, size_t width, size_t height) {
    enum { FILE_HEADER = 14, INFO_HEADER = 40, PIXELS_AT = FILE_HEADER + INFO_HEADER + 4 * SHADES };
    size_t stride = un_round_up(width, 4), size = PIXELS_AT + stride * height;
    uint8_t *file = un_pool_take(&page->pool, size, 1), *at = file;
    if (!file) return;
    put_tag(&at, "BM"), put(&at, size, 4), put(&at, 0, 4), put(&at, PIXELS_AT, 4);
    put(&at, INFO_HEADER, 4), put(&at, width, 4), put(&at, height, 4);
    put(&at, 1, 2), put(&at, 8, 2); /* Planes, and bits a pixel. The other fields may be 0. */
    at = file + FILE_HEADER + INFO_HEADER;
    put_palette(&at);
    for (size_t row = 0; row < height; row++)
        memcpy(at + row * stride, shades + row * width, width);
    embed(page, "image/bmp", file, size);
}

void un_draw_shade_scale(un_page *page, const char *darkest, const char *brightest) {
    UN_MARKUP(page, "<p>");
    un_page_text(page, darkest);
    UN_MARKUP(page, "<span class=\"scale\" style=\"background:linear-gradient(90deg");
    for (size_t i = 0; i < UN_COUNT(shade_stops); i++)
        UN_MARKUP(page, ",#%02x%02x%02x", shade_stops[i][0], shade_stops[i][1], shade_stops[i][2]);
    UN_MARKUP(page, ")\"></span>");
    un_page_text(page, brightest);
    UN_MARKUP(page, "</p>");
}

bool un_is_playable(double rate) { return rate >= SLOWEST_RATE && rate <= FASTEST_RATE; }

size_t un_clip_room(size_t count) { return SOUND_SAMPLES / count; }

/* An offset would click, and a gap is played as silence. */
static void embed_sound(un_page *page, const double *samples, size_t length, double rate,
                        double gain) {
    enum { HEADER = 44, FORMAT_BYTES = 16, PCM = 1 };
    size_t size = HEADER + 2 * length, hertz = (size_t)lround(rate);
    uint8_t *file = un_pool_take(&page->pool, size, 1), *at = file;
    if (!file) return;
    put_tag(&at, "RIFF"), put(&at, size - 8, 4), put_tag(&at, "WAVEfmt ");
    put(&at, FORMAT_BYTES, 4), put(&at, PCM, 2), put(&at, 1, 2);
    put(&at, hertz, 4), put(&at, 2 * hertz, 4), put(&at, 2, 2), put(&at, 16, 2);
    put_tag(&at, "data"), put(&at, 2 * length, 4);
    double mean = un_measure_level(samples, length, un_isa_best()).mean;
    for (size_t n = 0; n < length; n++) {
        double value = (samples[n] - mean) * gain;
        put(&at, isfinite(value) ? (size_t)lrint(INT16_MAX * un_clamp(value, -1, 1)) : 0, 2);
    }
    embed(page, "audio/wav", file, size);
}

static double safe_gain(const double *samples, size_t length) {
    un_level level = un_measure_level(samples, length, un_isa_best());
    double peak = 0;
    for (size_t n = 0; n < length; n++)
        if (isfinite(samples[n])) peak = fmax(peak, fabs(samples[n] - level.mean));
    return level.deviation > 0 ? fmin(CLIP_PEAK / peak, CLIP_RMS / level.deviation) : INFINITY;
}

void un_draw_clips(un_page *page, const un_clip *clips, size_t count, size_t length, double rate) {
    double gain = INFINITY;
    for (size_t i = 0; i < count; i++) gain = fmin(gain, safe_gain(clips[i].samples, length));
    UN_MARKUP(page, "<div class=\"row\">");
    for (size_t i = 0; i < count; i++) {
        UN_MARKUP(page, "<figure><figcaption>");
        un_page_element(page, "b", clips[i].name);
        UN_MARKUP(page, "</figcaption><audio controls src=\"");
        embed_sound(page, clips[i].samples, length, rate, isfinite(gain) ? gain : 0);
        UN_MARKUP(page, "\"></audio></figure>\n");
    }
    UN_MARKUP(page, "</div>");
}
