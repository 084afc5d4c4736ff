#include "spectral/dehum/steps.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

static const double SIDE_SECONDS = 0.7, LONG_GAP_SECONDS = 1.5, LOOSE_HZ = 1.5, LEAST_WEIGHT = 1e-6;
static const double LEAST_JUMP = 0.2, LEAST_SIGNIFICANCE = 150;
static const double LEAST_ERROR = 1e-12;

typedef struct {
    double level, weight;
} side;

/* Levels are averaged without their phase, which a step may have thrown off. */
static void add_cell(side *sum, const un_hum_fit *fit, size_t cell, int lane, double sign) {
    double weight = sign * fit->cell_weights[cell].lane[lane];
    const un_phasors *mean = &fit->cells[0][cell];
    sum->level += weight * sqrt(un_square(mean->re[lane]) + un_square(mean->im[lane]));
    sum->weight += weight;
}

/* For each cell: how many more clear harmonics jump there than do not. A note moves only a few. */
static float *votes_of(const un_hum_fit *fit, size_t cells) { return fit->lead + cells; }

/* Adds to each cell's sums how one harmonic's mean before it differs from its mean after. */
static void compare_sides(un_hum_fit *fit, size_t cells, size_t reach, int lane, double least) {
    side before = {0}, after = {0};
    for (size_t c = 0; c < reach; c++)
        add_cell(&before, fit, c, lane, 1), add_cell(&after, fit, reach + c, lane, 1);
    for (size_t c = reach; c + reach < cells; c++) {
        if (before.weight > least && after.weight > least) {
            double weight = before.weight * after.weight / (before.weight + after.weight);
            double first = before.level / before.weight, second = after.level / after.weight;
            double jump = weight * un_square(first - second);
            double level = weight * un_square(first > second ? first : second);
            double vote = level / (level + LEAST_SIGNIFICANCE);
            fit->lead[c] += (float)jump, fit->trust[c] += (float)level;
            votes_of(fit, cells)[c] += (float)(jump > un_square(LEAST_JUMP) * level ? vote : -vote);
        }
        add_cell(&before, fit, c - reach, lane, -1), add_cell(&before, fit, c, lane, 1);
        add_cell(&after, fit, c, lane, -1), add_cell(&after, fit, c + reach, lane, 1);
    }
}

/* A stiff fit distrusts whichever side of a step is the shorter, so a loose one gives the weights.
 */
static void compare_bank(un_hum_fit *fit, size_t b, size_t cells, size_t reach) {
    const bool *is_member = fit->span.is_member + b * UN_BANK;
    if (!memchr(is_member, true, UN_BANK)) return;
    un_hum_bank loose = {
        .z = fit->banks[b].z, .a = fit->tables[0], .w = fit->power[0], .is_live = true};
    for (int l = 0; l < UN_BANK; l++) {
        loose.median_weight.lane[l] = 1;
        for (size_t t = 0; t < fit->rows; t++) loose.w[t].lane[l] = fit->usable[t];
    }
    un_hum_follow_loosely(fit, &loose, LOOSE_HZ);
    fit->kernels->pool(fit->cells[0], fit->cell_weights, loose.z, loose.w, fit->rows);
    for (int l = 0; l < UN_BANK; l++)
        if (is_member[l])
            compare_sides(fit, cells, reach, l, LEAST_WEIGHT * loose.median_weight.lane[l]);
}

static double level_at(const un_hum_fit *fit, size_t index, size_t t) {
    const un_phasors *z = &fit->banks[index / UN_BANK].z[t];
    return sqrt(un_square(z->re[index % UN_BANK]) + un_square(z->im[index % UN_BANK]));
}

/* The level that most rows have, which loud moments of the wanted signal do not shift. */
static double usual_level(const un_hum_fit *fit, size_t index, size_t from, size_t to) {
    double best = 0, least = INFINITY;
    for (size_t t = from; t < to; t++) {
        double level = level_at(fit, index, t), distance = 0;
        for (size_t u = from; u < to; u += 2)
            distance += fit->usable[u] * sqrt(fabs(level_at(fit, index, u) - level));
        if (distance < least) least = distance, best = level;
    }
    return best;
}

/* Where the rows stop being nearer to the earlier level than to the later. */
static size_t refine(un_hum_fit *fit, size_t rough, size_t reach) {
    size_t from = rough - reach, to = un_min(rough + reach, fit->rows), best = from;
    float *preference = fit->lead;
    for (size_t t = from; t < to; t++) preference[t] = 0;
    for (size_t i = 0; i < fit->bank_count * UN_BANK; i++) {
        if (!fit->span.is_member[i]) continue;
        double before = usual_level(fit, i, from - un_min(from, reach), from + reach / 2);
        double after = usual_level(fit, i, to - reach / 2, un_min(to + reach, fit->rows));
        double slack = un_square(LEAST_JUMP * (after - before)) + LEAST_ERROR;
        for (size_t t = from; t < to; t++) {
            double level = level_at(fit, i, t);
            preference[t] += fit->usable[t] * (float)log((un_square(level - before) + slack) /
                                                         (un_square(level - after) + slack));
        }
    }
    double cost = 0, least = 0;
    for (size_t t = from; t < to; t++)
        if ((cost += preference[t]) < least) least = cost, best = t + 1;
    return best;
}

size_t un_hum_find_step(un_hum_fit *fit) {
    size_t cells = un_divide_up(fit->rows, UN_CELL), found = 0;
    size_t reach = (size_t)ceil(SIDE_SECONDS / (UN_CELL * fit->row_seconds));
    if (cells <= 2 * reach || fit->usable_rows < UN_HUM_LEAST_ROWS) return 0;
    float *jump = fit->lead, *level = fit->trust, *votes = votes_of(fit, cells);
    for (size_t c = 0; c < cells; c++) jump[c] = level[c] = votes[c] = 0;
    for (size_t b = 0; b < fit->bank_count; b++) compare_bank(fit, b, cells, reach);
    double most = LEAST_SIGNIFICANCE;
    for (size_t c = 0; c < cells; c++)
        if (jump[c] > most && jump[c] > un_square(LEAST_JUMP) * level[c] && votes[c] > 0)
            most = jump[c], found = c;
    return found ? refine(fit, found * UN_CELL, reach * UN_CELL) : 0;
}

size_t un_hum_find_long_gap(const un_hum_fit *fit) {
    size_t longest = (size_t)(LONG_GAP_SECONDS / fit->row_seconds), hop = fit->carrier.hop;
    size_t last = fit->span.trusted_from / hop, end = fit->span.trusted_to / hop;
    if (fit->usable_rows == 0) return 0;
    for (size_t t = last; t <= end; t++) {
        if (t < end && !fit->usable[t]) continue;
        if (t - last > longest) return fit->usable[last] ? last + longest / 2 : t - longest / 2;
        last = t;
    }
    return 0;
}

/* Each block counts by how quiet the better of the two leaves it. */
size_t un_hum_place_step(const float *samples, const float *before, const float *after,
                         size_t count, size_t block) {
    double cost = 0, least = 0;
    size_t best = 0;
    for (size_t from = 0; from < count; from += block) {
        size_t to = un_min(count, from + block);
        double errors[2] = {0};
        for (size_t n = from; n < to; n++) {
            if (isnan(samples[n])) continue;
            errors[0] += un_square(samples[n] - before[n]);
            errors[1] += un_square(samples[n] - after[n]);
        }
        double weight = 1 / (fmin(errors[0], errors[1]) + LEAST_ERROR);
        for (size_t n = from; n < to; n++) {
            if (isnan(samples[n])) continue;
            cost += weight * (un_square(samples[n] - before[n]) - un_square(samples[n] - after[n]));
            if (cost < least) least = cost, best = n + 1;
        }
    }
    return best;
}
