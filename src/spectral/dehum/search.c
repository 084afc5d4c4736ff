#include "spectral/dehum/search.h"

#include <math.h>
#include <string.h>

#include "base/common.h"

enum {
    OVERLAP = 4,
    COMB_POINTS = 64, /* Across the tolerance of a nominal frequency. */
    TEETH = 40,       /* Harmonics that count as support. */
    MEMBERS = 8,
    HIGHEST_ORDER = 12, /* Of the harmonic that a ridge may be. */
    RIDGE_WIDTH = 4,
    LEAST_PERIODS = 20 /* Of a fundamental that is not itself the ridge, in a frame. */
};
static const double FRAME_SECONDS[] = {1, 0.25};
static const int RIDGES[] = {3, 1};
static const float COMB_COST = 1, RIDGE_COST = 0.4F;
static const float NOISE_SCORE = 0.3F, LASTING_SCORE = 1.5F, CLEAR_SCORE = 2.2F;
static const double LEAST_RUN_SECONDS = 8;
static const double ORDER_DISCOUNT = 0.98, ORDER_COST = 0.3;

typedef struct {
    const un_line_spectrum *spectrum;
    size_t frames, hop, heard;
    double seconds;
} spectrogram;

static size_t count_frames(const un_line_spectrum *spectrum, size_t count) {
    return (count - un_min(count, spectrum->length)) / (spectrum->length / OVERLAP) + 1;
}

void un_hum_search_init(un_hum_search *search, un_arena *arena, const un_hum_plan *plan,
                        size_t most) {
    search->plan = *plan;
    un_leveller_init(&search->leveller, arena, plan->rate, plan->isa);
    size_t frames = 0, cells = 0;
    for (size_t i = 0; i < UN_COUNT(search->spectra); i++) {
        un_line_spectrum *spectrum = &search->spectra[i];
        un_line_spectrum_init(spectrum, arena, plan->rate, FRAME_SECONDS[i], &search->leveller,
                              plan->isa);
        frames = un_max(frames, count_frames(spectrum, most));
        cells = un_max(cells, count_frames(spectrum, most) *
                                  (un_max(spectrum->stride, COMB_POINTS) + 2 * UN_RIDGE_REACH));
    }
    search->levelled = un_arena_take(arena, most + search->leveller.stft.hop, sizeof(float));
    search->scores = un_arena_take(arena, cells, sizeof(float));
    search->totals = un_arena_take(arena, cells, sizeof(float));
    search->comb = un_arena_take(arena, frames * COMB_POINTS, sizeof(float));
    search->path = un_arena_take(arena, frames, sizeof *search->path);
    search->is_heard = un_arena_take(arena, frames, sizeof(bool));
    for (size_t c = 0; c < UN_MOST_CANDIDATES; c++)
        search->found[c].track = un_arena_take(arena, frames, sizeof(float));
}

static void level(un_hum_search *s, const float *samples, size_t count) {
    size_t hop = s->leveller.stft.hop, lag = UN_LEVELLER_LAG * hop;
    un_leveller_reset(&s->leveller);
    for (size_t at = 0; at < count + lag; at += hop) {
        size_t from = un_min(at, count);
        const float *done =
            un_leveller_step(&s->leveller, samples + from, un_min(hop, count - from));
        if (at >= lag) memcpy(s->levelled + at - lag, done, hop * sizeof *done);
    }
}

static spectrogram draw(un_hum_search *s, size_t which, const float *samples, size_t count) {
    un_line_spectrum *spectrum = &s->spectra[which];
    spectrogram g = {spectrum, count_frames(spectrum, count), spectrum->length / OVERLAP, 0,
                     FRAME_SECONDS[which]};
    for (size_t t = 0; t < g.frames; t++) {
        un_line_spectrum_score(spectrum, s->levelled + t * g.hop, s->scores + t * spectrum->stride);
        g.heard += s->is_heard[t] = !isnan(samples[t * g.hop + spectrum->length / 2]);
    }
    return g;
}

/* A fundamental is sought at its alias too. Aliases of harmonics lie too thick to be evidence. */
static size_t count_teeth(const un_hum_search *s, double frequency) {
    return (size_t)un_clamp(s->plan.rate / 2 / frequency, 1, TEETH);
}

static float score_at(const un_hum_search *s, const spectrogram *g, size_t t, double frequency) {
    if (frequency > s->plan.rate / 2) frequency = un_alias(frequency, s->plan.rate);
    return s->scores[t * g->spectrum->stride + (size_t)(frequency / g->spectrum->bin_hz + 0.5)];
}

/* Fills s->path with the best way through a table. */
static void find_ridge(un_hum_search *s, const float *table, size_t frames, size_t stride,
                       float cost) {
    size_t padded = stride + 2 * UN_RIDGE_REACH, at = 0;
    float *row = s->totals + UN_RIDGE_REACH;
    memcpy(row, table, stride * sizeof *row);
    for (size_t t = 0;; t++, row += padded) {
        for (size_t d = 1; d <= UN_RIDGE_REACH; d++) *(row - d) = row[stride - 1 + d] = -INFINITY;
        if (t + 1 == frames) break;
        s->leveller.kernels->climb(row + padded, row, table + (t + 1) * stride, cost, stride);
    }
    for (size_t k = 1; k < stride; k++)
        if (row[k] > row[at]) at = k;
    for (size_t t = frames - 1; s->path[t] = at, t > 0; t--) {
        row -= padded;
        const float *from = row + at;
        int best = 0;
        for (int d = -UN_RIDGE_REACH; d <= UN_RIDGE_REACH; d++)
            if (from[d] - cost * fabsf((float)d) > from[best] - cost * fabsf((float)best)) best = d;
        at += (size_t)best;
    }
}

/* The scores along a multiple of a track, counted in steps. */
enum { STEPS_PER_SCORE = 16, SCORE_STEPS = 8 * STEPS_PER_SCORE };
typedef struct {
    uint32_t count[SCORE_STEPS];
    size_t total;
} histogram;

static histogram follow(const un_hum_search *s, const spectrogram *g, const float *track,
                        double multiple) {
    histogram h = {.total = g->heard};
    for (size_t t = 0; t < g->frames; t++) {
        float step = STEPS_PER_SCORE * score_at(s, g, t, multiple * track[t]);
        h.count[step < SCORE_STEPS ? (size_t)step : SCORE_STEPS - 1] += s->is_heard[t];
    }
    return h;
}

static float quantile(const histogram *h, double share) {
    size_t step = 0;
    for (size_t below = h->count[0]; (double)below < share * (double)h->total;)
        below += h->count[++step];
    return ((float)step + 0.5F) / STEPS_PER_SCORE;
}

/* A line that is there throughout need only be faint; one that comes or goes must be clear. */
static double weigh_harmonics(const un_hum_search *s, const spectrogram *g, const float *track,
                              double frequency, double multiple, double *strength) {
    double sum = 0, chance = NOISE_SCORE + 3 / sqrt((double)g->heard);
    memset(strength, 0, TEETH * sizeof *strength);
    for (size_t k = 0; k < count_teeth(s, multiple * frequency); k++) {
        histogram h = follow(s, g, track, multiple * (double)(k + 1));
        double throughout = quantile(&h, 0.2) - chance, at_times = quantile(&h, 0.85) - CLEAR_SCORE;
        sum += strength[k] = fmax(0, fmax(throughout, at_times / 4));
    }
    return sum;
}

static double mean(const float *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum / (double)count;
}

/* Keeps the next candidate, whose track is filled in, if any of its harmonics has support. */
static void propose(un_hum_search *s, const spectrogram *g) {
    un_hum_candidate *c = &s->found[s->count];
    double strength[TEETH];
    *c = (un_hum_candidate){.frequency = mean(c->track, g->frames),
                            .is_quick = g->seconds < 1,
                            .points = g->frames,
                            .spacing = g->hop,
                            .first_centre = g->spectrum->length / 2,
                            .track = c->track};
    c->support = weigh_harmonics(s, g, c->track, c->frequency, 1, strength);
    for (size_t k = 0; k < TEETH; k++) {
        size_t stronger = 0;
        for (size_t other = 0; other < TEETH; other++) stronger += strength[other] > strength[k];
        c->is_member[k] = strength[k] > 0 && stronger < MEMBERS;
    }
    s->count += c->support > 0;
}

static void try_nominal(un_hum_search *s, const spectrogram *g, double nominal) {
    double step = 2 * un_hum_tolerance(nominal) / COMB_POINTS;
    double lowest = nominal - step * (COMB_POINTS - 1) / 2;
    size_t teeth = count_teeth(s, nominal);
    for (size_t t = 0; t < g->frames; t++) {
        for (size_t i = 0; i < COMB_POINTS; i++) {
            float sum = 0;
            for (size_t k = 1; k <= teeth; k++)
                sum += score_at(s, g, t, (double)k * (lowest + step * (double)i));
            s->comb[t * COMB_POINTS + i] = sum;
        }
    }
    find_ridge(s, s->comb, g->frames, COMB_POINTS, COMB_COST);
    for (size_t t = 0; t < g->frames; t++)
        s->found[s->count].track[t] = (float)(lowest + step * (double)s->path[t]);
    propose(s, g);
}

/* Whether a ridge is clear nearly throughout, or for a long run; outside that it is held level. */
static bool lasts(const un_hum_search *s, const spectrogram *g, float *line) {
    histogram h = follow(s, g, line, 1);
    if (quantile(&h, 0.1) > LASTING_SCORE) return true;
    size_t start = 0, length = 0;
    for (size_t t = 0, run = 0; t < g->frames; t++) {
        run = score_at(s, g, t, line[t]) > LASTING_SCORE ? run + 1 : 0;
        if (run > length) length = run, start = t + 1 - run;
    }
    if ((double)(length * g->hop) < LEAST_RUN_SECONDS * s->plan.rate) return false;
    for (size_t t = 0; t < g->frames; t++)
        line[t] = line[un_min(un_max(t, start), start + length - 1)];
    return true;
}

/* Which harmonic a line is, of the fundamental that explains most. */
static int choose_order(const un_hum_search *s, const spectrogram *g, const float *line) {
    double frequency = mean(line, g->frames), strength[TEETH], best = -1;
    int chosen = 1;
    for (int m = 1; m == 1 || (m <= HIGHEST_ORDER && frequency * g->seconds > LEAST_PERIODS * m);
         m++) {
        double worth = weigh_harmonics(s, g, line, frequency, 1.0 / m, strength);
        worth = worth * pow(ORDER_DISCOUNT, m) - (m > 1 ? ORDER_COST : 0);
        if (worth > best) best = worth, chosen = m;
    }
    return chosen;
}

/* Returns false once no ridge stands out of the noise. */
static bool try_ridge(un_hum_search *s, const spectrogram *g) {
    size_t stride = g->spectrum->stride;
    float *track = s->found[s->count].track;
    find_ridge(s, s->scores, g->frames, stride, RIDGE_COST);
    for (size_t t = 0; t < g->frames; t++)
        track[t] = (float)(g->spectrum->bin_hz * (double)s->path[t]);
    histogram h = follow(s, g, track, 1);
    if (quantile(&h, 0.8) < CLEAR_SCORE) return false;
    if (lasts(s, g, track)) {
        int order = choose_order(s, g, track);
        for (size_t t = 0; t < g->frames; t++) track[t] /= (float)order;
        propose(s, g);
    }
    for (size_t t = 0; t < g->frames; t++) {
        size_t from = s->path[t] - un_min(s->path[t], RIDGE_WIDTH);
        size_t to = un_min(stride, s->path[t] + RIDGE_WIDTH + 1);
        memset(s->scores + t * stride + from, 0, (to - from) * sizeof(float));
    }
    return true;
}

/* What would be removed goes first, and then the best supported: otherwise 50 Hz would claim every
 * sixth line of 60 Hz hum, or a whistle. A buzz at twice the mains frequency is mains. */
static double rank(const un_hum_search *s, const un_hum_candidate *c) {
    enum { AHEAD = 1000 };
    if (un_hum_fate_of(&s->plan, c->frequency, false) != UN_HUM_REMOVED) return c->support;
    bool is_buzz =
        un_hum_is_mains(&s->plan, c->frequency / 2) || un_hum_is_mains(&s->plan, c->frequency / 3);
    return c->support + (is_buzz ? 0 : AHEAD);
}

static void sort(un_hum_search *s) {
    for (size_t i = 1; i < s->count; i++) {
        un_hum_candidate moved = s->found[i];
        size_t at = i;
        for (; at > 0 && rank(s, &s->found[at - 1]) < rank(s, &moved); at--)
            s->found[at] = s->found[at - 1];
        s->found[at] = moved;
    }
}

void un_hum_search_run(un_hum_search *search, const float *samples, size_t count) {
    search->count = 0;
    level(search, samples, count);
    for (size_t which = 0; which < UN_COUNT(search->spectra); which++) {
        spectrogram g = draw(search, which, samples, count);
        if (g.heard == 0) break;
        double nominals[2];
        for (size_t i = which ? 0 : un_hum_nominals(&search->plan, nominals); i-- > 0;)
            try_nominal(search, &g, nominals[i]);
        for (int i = 0; i < RIDGES[which] && try_ridge(search, &g);) i++;
    }
    sort(search);
}
