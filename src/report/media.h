/* Pictures and sounds, held inside the page. */
#ifndef UN_REPORT_MEDIA_H
#define UN_REPORT_MEDIA_H

#include "report/page.h"

/* Writes a data URL. Shades run from 0 (dark) to 255 (bright), in rows from the bottom up. */
void un_embed_image(un_page *page, const uint8_t *shades, size_t width, size_t height);
/* The key to the shades, between the words for its two ends. */
void un_draw_shade_scale(un_page *page, const char *darkest, const char *brightest);

typedef struct {
    const char *name;
    const double *samples;
} un_clip;

/* Whether browsers play sound at this rate. */
bool un_is_playable(double rate);
/* How many samples of each of `count` clips a page has room for. */
size_t un_clip_room(size_t count);
/* A player for each clip. They share one gain, so that their loudness can be compared. */
void un_draw_clips(un_page *page, const un_clip *clips, size_t count, size_t length, double rate);

#endif
