#include "spectral/suppress/ceiling.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum {
    FIRST_BIN = 3, /* Lower bins hold offsets and rumble, and share the fate of the first band. */
    BESIDE = 2,    /* A bin's neighbours this far off are nearly independent of it. */
    PATCH_STEP = 8,
    WINDOW_PATCHES = 40, /* 2.5 s */
    TRUSTED_PATCHES = 160
};

/* Gaussian noise gives 1.26, 0.07 and 0.15. Notes fall short of the first, and break the last. */
static const float LEAST_IN_BINS = 1.18F, MOST_IN_BINS = 1.33F;
static const float MOST_ALL_AT_ONCE = 0.13F, MOST_ROUGHNESS = 0.3F;

/* Evidence counts the bands and patches that behaved as noise: music does so now and then. */
static const float EVIDENCE_KEPT = 0.99F;
static const float ENOUGH_EVIDENCE = 3.5F, SPENT_EVIDENCE = 0.5F, MOST_EVIDENCE = 10;
static const float LEAP = 30; /* Over the noise that is known nearby. */
static const float FADING = 0.9F, UPWARD_FALL = 0.5F;
static const float ABOVE_HEARD = 4, ABOVE_NEARBY = 2;
/* Noise under everything else leaves no deep valleys; a cymbal does. It may swell, but slowly. */
static const float MOST_ABOVE_VALLEY = 7, VALLEY_RISE = 1.07F;
/* Noise with lines in it, as from a motor, is known by coming back to the same spectrum. */
static const float LOG_ABOVE_LOWEST = 0.4F, MOST_MISMATCH = 0.2F, MOST_ABOVE_NEARBY = 100;

void un_noise_ceiling_init(un_noise_ceiling *ceiling, un_arena *arena, size_t bins, size_t stride,
                           un_isa isa) {
    *ceiling = (un_noise_ceiling){.kernels = un_suppress_f32(isa),
                                  .stride = stride,
                                  .band_count = (bins - FIRST_BIN - BESIDE) / UN_BAND_BINS};
    ceiling->bands = un_arena_take(arena, ceiling->band_count, sizeof *ceiling->bands);
    ceiling->patch = un_arena_take(arena, UN_PATCH_FRAMES * stride, sizeof(float));
    float **rows[] = {&ceiling->power, &ceiling->mean,      &ceiling->log_mean,
                      &ceiling->heard, &ceiling->lowest[0], &ceiling->lowest[1]};
    for (size_t r = 0; r < UN_COUNT(rows); r++)
        *rows[r] = un_arena_take(arena, stride, sizeof(float));
}

void un_noise_ceiling_reset(un_noise_ceiling *ceiling) {
    ceiling->frames = 0, ceiling->evidence = 0, ceiling->has_noise = false;
    for (size_t b = 0; b < ceiling->band_count; b++)
        ceiling->bands[b] = (un_noise_band){.valley = INFINITY};
    memset(ceiling->heard, 0, ceiling->stride * sizeof(float));
    for (size_t k = 0; k < ceiling->stride; k++)
        ceiling->lowest[0][k] = ceiling->lowest[1][k] = -INFINITY;
}

static float lesser(float a, float b) { return a < b ? a : b; }
static float greater(float a, float b) { return a > b ? a : b; }

static size_t band_start(size_t band) { return FIRST_BIN + band * UN_BAND_BINS; }
/* The outer bands also stand for the bins beyond them. */
static size_t reach_from(size_t band) { return band ? band_start(band) : 0; }
static size_t reach_to(const un_noise_ceiling *ceiling, size_t band) {
    return band + 1 < ceiling->band_count ? band_start(band + 1) : ceiling->stride;
}

static float mean_power(const un_noise_ceiling *ceiling, size_t bin) {
    float sum = 0;
    for (size_t t = 0; t < UN_PATCH_FRAMES; t++) sum += ceiling->patch[t * ceiling->stride + bin];
    return sum / UN_PATCH_FRAMES;
}

static bool has_no_lines(const float *log_mean) {
    float roughness = 0;
    for (ptrdiff_t k = 0; k < UN_BAND_BINS; k++) {
        float bump = log_mean[k] - (log_mean[k - BESIDE] + log_mean[k + BESIDE]) / 2;
        roughness += bump * bump;
    }
    return roughness < MOST_ROUGHNESS * UN_BAND_BINS;
}

static bool is_as_before(const float *log_mean, const float *lowest) {
    float mismatch = 0;
    for (size_t k = 0; k < UN_BAND_BINS; k++) {
        float step = log_mean[k] - lowest[k] - LOG_ABOVE_LOWEST;
        mismatch += step * step;
    }
    return mismatch < MOST_MISMATCH * UN_BAND_BINS;
}

static void measure_patch(un_noise_ceiling *c) {
    for (size_t b = 0; b < c->band_count; b++)
        c->bands[b].variation =
            c->kernels->vary(c->mean + band_start(b), c->patch + band_start(b), c->stride);
    for (size_t k = 0; k < FIRST_BIN; k++) c->mean[k] = mean_power(c, k);
    for (size_t k = band_start(c->band_count); k < c->stride; k++) c->mean[k] = mean_power(c, k);
    c->kernels->logarithm(c->log_mean, c->mean, c->stride);
}

static bool holds_only_noise(un_noise_ceiling *c, size_t b, float level) {
    const un_noise_band *band = &c->bands[b];
    const float *log_mean = c->log_mean + band_start(b);
    if (band->variation.all_at_once > MOST_ALL_AT_ONCE || level > MOST_ABOVE_VALLEY * band->valley)
        return false;
    if (band->variation.in_bins > LEAST_IN_BINS && band->variation.in_bins < MOST_IN_BINS &&
        has_no_lines(log_mean)) {
        c->evidence++;
        return true;
    }
    return level < MOST_ABOVE_NEARBY * band->nearby &&
           is_as_before(log_mean, c->lowest[1] + band_start(b));
}

/* Once faint hiss is known, one dense chord that passes for noise would set the ceiling for
 * seconds. So a level far above the known noise needs as much evidence as the first did, in its own
 * band. */
static bool is_believable(const un_noise_ceiling *c, un_noise_band *band, float level) {
    return !c->has_noise || level < LEAP * band->nearby || ++band->leaps > ENOUGH_EVIDENCE;
}

/* What was heard stands until the band is quieter than that, or for too long shows no noise. */
static void update_band(un_noise_ceiling *c, size_t b) {
    un_noise_band *band = &c->bands[b];
    size_t from = reach_from(b), to = reach_to(c, b);
    float level = 0;
    for (size_t k = 0; k < UN_BAND_BINS; k++) level += c->mean[band_start(b) + k];
    level /= UN_BAND_BINS;
    band->valley = lesser(VALLEY_RISE * band->valley, level * band->variation.lowest);
    band->leaps *= EVIDENCE_KEPT;
    if (holds_only_noise(c, b, level) && is_believable(c, band, level)) {
        band->heard = level, band->age = 0;
        memcpy(c->heard + from, c->mean + from, (to - from) * sizeof(float));
        return;
    }
    float most = lesser(level, MOST_ABOVE_VALLEY * band->valley);
    float kept = ++band->age > TRUSTED_PATCHES ? FADING : 1;
    if (most < band->heard) kept = most / band->heard;
    band->heard *= kept;
    for (size_t k = from; kept < 1 && k < to; k++) c->heard[k] *= kept;
}

/* Noise is seldom weaker at lower frequencies, where speech may hide it for long. */
static void spread_to_neighbours(un_noise_ceiling *c) {
    float level = 0;
    for (size_t b = 0; b < c->band_count; b++)
        c->bands[b].nearby = level = greater(c->bands[b].heard, UPWARD_FALL * level);
    level = 0;
    for (size_t b = c->band_count; b-- > 0;)
        c->bands[b].nearby = level = greater(c->bands[b].nearby, level);
}

static void write_ceiling(un_noise_ceiling *c) {
    for (size_t b = 0; b < c->band_count; b++) {
        float least = ABOVE_NEARBY * c->bands[b].nearby;
        for (size_t k = reach_from(b), end = reach_to(c, b); k < end; k++) {
            c->lowest[0][k] = lesser(c->lowest[0][k], c->log_mean[k]);
            c->power[k] = greater(ABOVE_HEARD * c->heard[k], least);
        }
    }
}

static void judge_patch(un_noise_ceiling *c, size_t patch) {
    measure_patch(c);
    c->evidence *= EVIDENCE_KEPT;
    for (size_t b = 0; b < c->band_count; b++) update_band(c, b);
    c->evidence = lesser(c->evidence, MOST_EVIDENCE);
    c->has_noise = c->evidence > (c->has_noise ? SPENT_EVIDENCE : ENOUGH_EVIDENCE);
    spread_to_neighbours(c);
    if (patch % WINDOW_PATCHES == 0) {
        memcpy(c->lowest[1], c->lowest[0], c->stride * sizeof(float));
        memcpy(c->lowest[0], c->log_mean, c->stride * sizeof(float));
    }
    write_ceiling(c);
}

void un_noise_ceiling_hear(un_noise_ceiling *ceiling, const float *power) {
    size_t row = ceiling->frames++ % UN_PATCH_FRAMES;
    memcpy(ceiling->patch + row * ceiling->stride, power, ceiling->stride * sizeof *power);
    if (ceiling->frames >= UN_PATCH_FRAMES && ceiling->frames % PATCH_STEP == 0)
        judge_patch(ceiling, (ceiling->frames - UN_PATCH_FRAMES) / PATCH_STEP);
}
