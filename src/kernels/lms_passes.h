/* For block LMS: the two passes over one reference's weights, in the two ways of storing them. */
#ifndef UN_KERNELS_LMS_PASSES_H
#define UN_KERNELS_LMS_PASSES_H

#include "kernels/lms_lags.h"

enum { TILE = 4 }; /* Vectors that are held in registers together. */

/* ---- Short filters read the reference as it lies. Their weights run from the oldest tap to the
 * newest, with zeros in front to fill whole vectors. `end` is just past the newest. ---- */

/* rest.at[j] -= w.x(t + j), where x points to sample t. */
UN_INLINE void filter_short(const real *end, ptrdiff_t taps, const real *x, int chains,
                            strip *rest) {
    EACH_PART {
        vec sum[TILE] = {rest->part[p]};
        for (ptrdiff_t tap = 0; tap < taps; tap += chains) {
            UNROLL for (int c = 0; c < TILE; c++) {
                if (c >= chains) continue;
                sum[c] = vmsub(vsplat(end[-1 - tap - c]), part_at(x - tap - c, p), sum[c]);
            }
        }
        UNROLL for (int half = TILE / 2; half; half /= 2) {
            UNROLL for (int c = 0; c < TILE / 2; c++) {
                if (c < half && c + half < chains) sum[c] += sum[c + half];
            }
        }
        rest->part[p] = sum[0];
    }
}

/* w += the sum of gain[j] x(t + j). `live` marks the taps in the first row. */
UN_INLINE void update_short(vec *w, ptrdiff_t rows, mask live, const real *x,
                            const vec gain[BLOCK]) {
    x += 1 - rows * LANES;
    for (ptrdiff_t m = 0; m < rows; m++, x += LANES, live = ~(mask){0}) {
        vec row = w[m];
        UNROLL for (int j = 0; j < BLOCK; j++) row = vmadd(gain[j], vload(x + j), row);
        w[m] = vkeep(live, row);
    }
}

/* ---- In long filters, lane l of row m holds tap l rows + m, and lane l of line[t] holds sample
 * t - l rows. Row m meets line[t - m], so every load is aligned, and serves several rows. ---- */

/* One load into a register. Left alone, compilers load again for each multiply-add, or spill. */
UN_INLINE vec load_once(const volatile vec *from) { return *from; }

UN_INLINE void filter_rows(int count, const vec *w, const vec *line, vec sum[BLOCK]) {
    vec row[TILE];
    UNROLL for (int i = 0; i < TILE; i++) row[i] = i < count ? load_once(w + i) : (vec){0};
    UNROLL_FURTHER for (int u = BLOCK - 1; u > -TILE; u--) {
        if (u <= -count) continue;
        vec input = load_once(line + u);
        UNROLL for (int i = 0; i < TILE; i++) {
            if (i < count && u + i >= 0 && u + i < BLOCK)
                sum[u + i] = vmadd(row[i], input, sum[u + i]);
        }
    }
}

/* The lanes of sum[j] gain w.x(t + j), where `line` points to sample t. */
UN_INLINE void filter_long(const vec *w, ptrdiff_t rows, const vec *line, vec sum[BLOCK]) {
    const vec *end = w + rows;
    for (; end - w >= TILE; w += TILE, line -= TILE) filter_rows(TILE, w, line, sum);
    UNROLL for (int count = 1; count < TILE; count++) {
        if (end - w == count) filter_rows(count, w, line, sum);
    }
}

/* `live` is NULL for rows that hold no padding. */
UN_INLINE void update_rows(int count, vec *w, const mask *live, const vec *line,
                           const vec gain[BLOCK]) {
    vec row[TILE];
    UNROLL for (int i = 0; i < TILE; i++) row[i] = i < count ? w[i] : (vec){0};
    UNROLL_FURTHER for (int u = 1 - TILE; u < BLOCK; u++) {
        if (u <= -count) continue;
        vec input = load_once(line + u);
        UNROLL for (int i = 0; i < TILE; i++) {
            if (i < count && u + i >= 0 && u + i < BLOCK)
                row[i] = vmadd(gain[u + i], input, row[i]);
        }
    }
    UNROLL for (int i = 0; i < TILE; i++) {
        if (i < count) w[i] = live ? vkeep(live[i], row[i]) : row[i];
    }
}

/* The first `full` rows hold no padding; live[m] marks the taps in row m. */
UN_INLINE void update_long(vec *w, ptrdiff_t rows, ptrdiff_t full, const mask *live,
                           const vec *line, const vec gain[BLOCK]) {
    if (!live) __builtin_unreachable();
    ptrdiff_t m = 0;
    for (; m + TILE <= full; m += TILE) update_rows(TILE, w + m, NULL, line - m, gain);
    for (; m + TILE <= rows; m += TILE) update_rows(TILE, w + m, live + m, line - m, gain);
    UNROLL for (int count = 1; count < TILE; count++) {
        if (rows - m == count) update_rows(count, w + m, live + m, line - m, gain);
    }
}

#endif
