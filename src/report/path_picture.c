/* The default canceller blends filters that change as they go, and has no one set of weights. So
 * its picture is the fixed filter that best turns the reference into what was removed. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "kernels/vector.h"
#include "numeric/level.h"
#include "numeric/toeplitz.h"
#include "numeric/window.h"
#include "report/pictures.h"

enum { SHORT_TAPS = 32, MOST_TAPS = 4096, LEAD_PART = 8 /* Of the taps lie before the delay. */ };
/* The stretch is short, so that a drifting clock smears it little. */
enum { FEWEST_FRAMES_PER_TAP = 4, FRAMES_PER_TAP = 16, USUAL_FRAMES = 16384 };
static const double RIDGE = 1e-5; /* Bands that the reference lacks get no gain. */

typedef struct {
    size_t taps, frames;
    ptrdiff_t first_lag;
    size_t from; /* In the pair's excerpt. The reference's stretch starts `first_lag` earlier. */
} stretch;

/* As late as it can be, since a stream is still learning at first. False if the excerpts share too
 * little. */
static bool choose_stretch(const un_evidence *evidence, stretch *s) {
    const un_trace *primary = evidence->pair.traces[0];
    double delay =
        cJSON_GetNumberValue(cJSON_GetArrayItem(un_item(evidence->facts, "delays_samples"), 0));
    double length = un_number(evidence->facts, "filter_length_s") * primary->rate;
    size_t most = un_min(MOST_TAPS, primary->excerpt_length / (2 * FEWEST_FRAMES_PER_TAP));
    double with_lead = ceil(length * LEAD_PART / (LEAD_PART - 1)); /* All may follow the delay. */
    s->taps = un_min(isnan(length) ? SHORT_TAPS : (size_t)with_lead, most);
    s->first_lag = (isnan(delay) ? 0 : (ptrdiff_t)delay) - (ptrdiff_t)(s->taps / LEAD_PART);
    double first = fmax(0, (double)s->first_lag);
    double end = fmin((double)primary->excerpt_length,
                      (double)evidence->reference->excerpt_length + (double)s->first_lag);
    if (s->taps == 0 || end - first < (double)(FEWEST_FRAMES_PER_TAP * s->taps)) return false;
    s->frames = un_min((size_t)(end - first), un_max(USUAL_FRAMES, FRAMES_PER_TAP * s->taps));
    s->from = (size_t)end - s->frames;
    return true;
}

/* Without its mean and gaps, and faded at both ends, which no filter would explain. */
static void taper(double *x, size_t count) {
    double mean = un_measure_level(x, count, un_isa_best()).mean;
    for (size_t n = 0; n < count; n++)
        x[n] = isfinite(x[n]) ? (x[n] - mean) * un_hann(n, count) : 0;
}

/* NULL if the reference is silent, or memory runs out. */
static const double *fit_path(un_pool *pool, const un_evidence *evidence, const stretch *s) {
    double **signals = un_pool_rows(pool, 2, s->frames), **sums = un_pool_rows(pool, 2, s->taps);
    double *path = un_pool_take(pool, 4 * s->taps, sizeof *path); /* And the solver's work. */
    if (pool->failed) return NULL;
    double *reference = signals[0], *removed = signals[1], *own = sums[0], *cross = sums[1];
    const double *before = evidence->pair.traces[0]->excerpt,
                 *after = evidence->pair.traces[1]->excerpt;
    memcpy(reference, evidence->reference->excerpt + ((ptrdiff_t)s->from - s->first_lag),
           s->frames * sizeof *reference);
    for (size_t n = 0; n < s->frames; n++) removed[n] = before[s->from + n] - after[s->from + n];
    taper(reference, s->frames), taper(removed, s->frames);
    const un_vector_kernels_f64 *vector = un_vector_f64(un_isa_best());
    for (size_t k = 0; k < s->taps; k++) {
        own[k] = vector->dot(reference, reference + k, s->frames - k);
        cross[k] = vector->dot(reference, removed + k, s->frames - k);
    }
    own[0] *= 1 + RIDGE;
    return un_toeplitz_solve(own, cross, s->taps, path, path + s->taps, un_isa_best()) ? path
                                                                                       : NULL;
}

void un_picture_path(un_page *page, const un_evidence *evidence) {
    const char *filter = cJSON_GetStringValue(un_item(evidence->facts, "filter"));
    if (!filter || strcmp(filter, "none") == 0 || !un_view_is_pair(&evidence->pair)) return;
    const un_trace *primary = evidence->pair.traces[0], *reference = evidence->reference;
    if (!reference || reference->rate != primary->rate ||
        reference->excerpt_start != primary->excerpt_start)
        return;
    stretch s;
    const double *path = choose_stretch(evidence, &s) ? fit_path(&page->pool, evidence, &s) : NULL;
    if (!path) return;
    double start = ((double)primary->excerpt_start + (double)s.from) / primary->rate;
    bool is_alone = cJSON_GetArraySize(un_item(evidence->facts, "delays_samples")) == 1;
    un_section_begin(page, "Path of the noise",
                     un_page_format(page,
                                    "The filter that turns the %sreference into what was removed, "
                                    "from %.4g s to %.4g s. A spike is the noise "
                                    "arriving directly, and a tail its echoes.",
                                    is_alone ? "" : "first ", start,
                                    start + (double)s.frames / primary->rate));
    un_draw_taps(page, path, s.taps, NULL, (double)s.first_lag);
    un_section_end(page);
}
