/* The settings of a textbook filter that the user left out. */
#include <math.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"
#include "numeric/level.h"

enum {
    GLIMPSE_FRAMES = 4096, /* Enough to tell the levels. */
    BLIND_TAPS = 64,       /* With no data to go by. */
    MOST_TAPS = 2048,
    MOST_LATTICE_TAPS = 1024,
    MOST_MATRIX_TAPS = 256,
    FRAMES_PER_TAP = 16
};
static const double LEAST_STEP = 0.01, MOST_STEP = 0.5, EARLY_SHARE = 0.04;

/* The longest that keeps the run quick: a power of two. */
static size_t longest_sensible(const un_classic_run *run) {
    const un_filter_options *o = &run->options;
    size_t most = MOST_TAPS, longest = 1;
    if (run->method == UN_CANCEL_RLS) {
        bool matrix = o->references > 1 || o->bias || o->exact_weights || o->random_start;
        most = matrix ? MOST_MATRIX_TAPS : MOST_LATTICE_TAPS;
    }
    size_t frames = run->preview.frames;
    most = un_min(most, frames ? frames / FRAMES_PER_TAP : SIZE_MAX) / o->references;
    while (2 * longest <= most) longest *= 2;
    return longest;
}

/* A step leaves step / 2 of the wanted signal as error, and lets the noise through for some
 * 4 taps / step samples. This balances the two over the recording, and hurries no more than it
 * takes to settle early in it. */
static double balanced_step(const un_classic_run *run, double left) {
    int64_t length = run->feed->primary->layout.frames;
    double frames = (double)(length > 0 ? (size_t)length : run->preview.frames);
    double learning = 4 * (double)un_classic_weight_count(run) / frames;
    double step = fmin(sqrt(learning * fmax(1 - left, 0) / left), learning / EARLY_SHARE);
    if (run->method == UN_CANCEL_APA) step /= run->options.order;
    double rounding = pow(10, ceil(log10(fmax(step, LEAST_STEP))) - 2);
    return un_clamp(round(step / rounding) * rounding, LEAST_STEP, MOST_STEP);
}

/* Squares must fit a float, and an offset must leave it enough digits for the rest. */
static bool rows_suit_float(double *const *rows, uint32_t count, size_t frames, un_isa isa) {
    for (uint32_t r = 0; r < count; r++) {
        un_level level = un_measure_level(rows[r], frames, isa);
        if (level.deviation == 0 && level.mean == 0) continue;
        if (level.deviation < 1e-9 || level.deviation > 1e9) return false;
        if (fabs(level.mean) > 16 * level.deviation) return false;
    }
    return true;
}

/* The other methods solve equations whose rounding errors float would magnify. */
static bool float_is_enough(const un_classic_run *run) {
    const un_opening *o = &run->preview;
    const un_task *task = run->feed->task;
    if (run->method > UN_CANCEL_NLMS) return false;
    for (uint32_t i = 0; i < task->input_count; i++) {
        const un_layout *layout = &task->inputs[i]->layout;
        if (!(layout->is_float ? layout->bits == 32 : layout->is_audio && layout->bits <= 16))
            return false;
    }
    return rows_suit_float(o->targets, o->target_count, o->frames, task->machine.isa) &&
           rows_suit_float(o->references, o->reference_count, o->frames, task->machine.isa);
}

static un_status look_ahead(un_classic_run *run, size_t frames, un_error *err) {
    UN_TRY(un_opening_take(&run->preview, run->feed, run->feed->targets, frames, err));
    return frames ? un_classic_scan(run->feed, un_opening_add, &run->preview, err) : UN_OK;
}

un_status un_classic_choose(un_classic_run *run, bool is_causal, un_error *err) {
    un_filter_options *o = &run->options;
    bool lacks_step =
        isnan(o->step) && (run->method == UN_CANCEL_NLMS || run->method == UN_CANCEL_APA);
    bool needs_survey = o->taps == 0 || lacks_step;
    UN_TRY(look_ahead(run, is_causal ? 0 : needs_survey ? UN_OPENING_FRAMES : GLIMPSE_FRAMES, err));
    o->bits = float_is_enough(run) ? 32 : 64;
    size_t longest = longest_sensible(run);
    if (run->preview.frames == 0 && o->taps == 0) o->taps = un_min(BLIND_TAPS, longest);
    if (run->preview.frames == 0 || !needs_survey) return UN_OK;

    un_taps_needed need;
    UN_TRY(un_classic_survey(run, o->taps ? un_min(o->taps, longest) : longest, &need, err));
    if (o->taps == 0) o->taps = (uint32_t)need.taps;
    if (lacks_step) o->step = balanced_step(run, need.left);
    return UN_OK;
}
