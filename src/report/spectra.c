#include "report/spectra.h"

#include <math.h>
#include <string.h>

#include "base/common.h"
#include "numeric/level.h"
#include "numeric/window.h"

enum { MOST_OVERLAP = 8 }; /* Frames that hold one sample. */

void un_spectra_init(un_spectra *spectra, un_pool *pool, size_t size, size_t capacity,
                     int64_t frames_in_span) {
    un_spectra s = {.size = size,
                    .bins = size / 2 + 1,
                    .capacity = capacity,
                    .span = (int64_t)size / MOST_OVERLAP,
                    .frames_in_span = frames_in_span};
    s.fft = un_pool_fft_f64(pool, size, un_isa_best());
    s.power = un_pool_take(pool, capacity * s.bins, sizeof *s.power);
    s.frames = un_pool_take(pool, capacity, sizeof *s.frames);
    double **rows = un_pool_rows(pool, 4, size);
    if (pool->failed) return;
    s.frame = rows[0], s.taper = rows[1], s.re = rows[2], s.im = rows[3];
    for (size_t n = 0; n < size; n++) s.taper[n] = un_hann(n, size);
    *spectra = s;
}

/* Halves an array of `count` items of `width` values each. */
static void merge_pairs(double *values, size_t count, size_t width) {
    for (size_t i = 0; i < count / 2; i++)
        for (size_t k = 0; k < width; k++)
            values[i * width + k] = values[2 * i * width + k] + values[(2 * i + 1) * width + k];
    memset(values + count / 2 * width, 0, count / 2 * width * sizeof *values);
}

/* The frame's mean is left out, or an offset would bury the lowest bins. */
static void analyse_frame(un_spectra *s) {
    while (s->next_start / s->span >= (int64_t)s->capacity) {
        merge_pairs(s->power, s->capacity, s->bins);
        merge_pairs(s->frames, s->capacity, 1);
        s->span *= 2;
    }
    size_t column = (size_t)(s->next_start / s->span);
    s->columns = column + 1;
    un_level level = un_measure_level(s->frame, s->size, un_isa_best());
    if (level.count == 0) return;
    for (size_t n = 0; n < s->size; n++)
        s->re[n] = isfinite(s->frame[n]) ? (s->frame[n] - level.mean) * s->taper[n] : 0;
    un_fft_forward_f64(&s->fft, s->re, s->re, s->im);
    double *power = s->power + column * s->bins;
    for (size_t k = 0; k < s->bins; k++) power[k] += un_square(s->re[k]) + un_square(s->im[k]);
    s->frames[column] += (double)level.count / (double)s->size;
}

static void move_to_next_frame(un_spectra *s) {
    size_t hop = un_max(s->size / MOST_OVERLAP, (size_t)(s->span / s->frames_in_span));
    s->next_start += (int64_t)hop;
    s->filled = s->size - un_min(hop, s->size);
    memmove(s->frame, s->frame + s->size - s->filled, s->filled * sizeof *s->frame);
}

void un_spectra_add(un_spectra *spectra, int64_t position, const double *samples, size_t count) {
    while (spectra->size) {
        size_t from = (size_t)(spectra->next_start + (int64_t)spectra->filled - position);
        if (from >= count) return;
        size_t taken = un_min(count - from, spectra->size - spectra->filled);
        memcpy(spectra->frame + spectra->filled, samples + from, taken * sizeof *samples);
        spectra->filled += taken;
        if (spectra->filled < spectra->size) return;
        analyse_frame(spectra);
        move_to_next_frame(spectra);
    }
}

double un_spectra_density(const un_spectra *spectra, size_t first_column, size_t last_column,
                          size_t first_bin, size_t last_bin) {
    double sum = 0, cells = 0;
    for (size_t c = first_column; c <= last_column; c++) {
        if (spectra->frames[c] == 0) continue;
        for (size_t k = first_bin; k <= last_bin; k++)
            sum += spectra->power[c * spectra->bins + k] / spectra->frames[c];
        cells += (double)(last_bin + 1 - first_bin);
    }
    return 2 * sum / (cells * UN_HANN_POWER * (double)spectra->size);
}
