#include "base/layout.h"

#include <string.h>
#include <strings.h>

#include "base/common.h"

enum { BLOCK_SAMPLES = 1 << 15 };

size_t un_frame_samples(const un_layout *layout) {
    size_t samples = 0;
    for (uint32_t c = 0; c < layout->channels; c++) samples += layout->channel[c].per_frame;
    return samples;
}

uint32_t un_most_per_frame(const un_layout *layout) {
    uint32_t most = 1;
    for (uint32_t c = 0; c < layout->channels; c++)
        if (layout->channel[c].per_frame > most) most = layout->channel[c].per_frame;
    return most;
}

bool un_has_one_rate(const un_layout *layout) { return un_most_per_frame(layout) == 1; }

uint32_t un_common_divisor(uint32_t a, uint32_t b) {
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

bool un_label_matches(const char *label, const char *name, size_t length) {
    if (!label || length == 0 || strncasecmp(label, name, length) != 0) return false;
    const char *rest = label + length + strspn(label + length, " ");
    return !label[length] || *rest == '(' || *rest == '[';
}

double **un_block_rows(un_pool *pool, const un_layout *layout, size_t *frames) {
    *frames = un_divide_up(BLOCK_SAMPLES, un_max(un_frame_samples(layout), 1));
    double **rows = un_pool_take(pool, layout->channels, sizeof *rows);
    for (uint32_t c = 0; rows && c < layout->channels; c++) {
        rows[c] = un_pool_take(pool, *frames * layout->channel[c].per_frame, sizeof **rows);
        if (!rows[c]) return NULL;
    }
    return rows;
}
