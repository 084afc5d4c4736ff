#include "jobs/view.h"

#include <math.h>
#include <soxr.h>
#include <string.h>

#include "base/common.h"
#include "base/layout.h"
#include "base/status.h"

enum { FEED_BLOCK = 1024, MOST_RATIO = 10000 };
static const double PASSBAND = 0.98; /* Noise in the band that is lost cannot be cancelled. */

/* The samples of one channel that have been read and are still needed. */
typedef struct {
    double ratio; /* Its samples for one of the view's. 0 if it stands empty. */
    double *queue;
    size_t capacity, length;
    int64_t first, fed; /* The queue's first sample, and the next for the resampler. */
    soxr_t resampler;
    double centre, held; /* Its first value, which is taken out, and its last, which fills gaps. */
} lane;

typedef struct {
    un_source source, *real;
    un_pool *pool;
    lane *lanes;
    double **rows, frame_ratio;
    size_t block;
    int64_t position, real_frames;
    bool ended;
} view;

bool un_same_rate(double a, double b) { return fabs(a - b) <= 1e-9 * fmax(a, b); }

static bool enqueue(view *v, lane *l, const double *samples, size_t count) {
    size_t used = un_min(l->length,
                         (size_t)fmax(0, floor((double)v->position * l->ratio) - (double)l->first));
    if (l->resampler) used = un_min(used, (size_t)(l->fed - l->first));
    if (l->length + count > l->capacity) {
        double *to = l->queue;
        if (2 * (l->length - used + count) > l->capacity) {
            l->capacity = 4 * (l->length - used + count);
            to = un_pool_take(v->pool, l->capacity, sizeof *to);
        }
        if (!to) return false;
        l->length -= used;
        if (l->length) memmove(to, l->queue + used, l->length * sizeof *to);
        l->first += (int64_t)used;
        l->queue = to;
    }
    if (count) memcpy(l->queue + l->length, samples, count * sizeof *samples);
    l->length += count;
    return true;
}

/* Reads about as much as makes `frames` of the view's, since a live pipe must not be waited for. */
static un_status read_more(view *v, size_t frames, un_error *err) {
    size_t wanted = (size_t)un_clamp(ceil((double)frames * v->frame_ratio), 1, (double)v->block),
           got;
    UN_TRY(v->real->read(v->real, v->rows, wanted, &got, err));
    v->ended = got < wanted;
    v->real_frames += (int64_t)got;
    for (uint32_t c = 0; c < v->source.layout.channels; c++)
        if (v->lanes[c].ratio > 0 &&
            !enqueue(v, &v->lanes[c], v->rows[c], got * v->real->layout.channel[c].per_frame))
            return UN_OUT_OF_MEMORY(err);
    return UN_OK;
}

static int64_t frames_for(const view *v, int64_t real_frames) {
    return llrint((double)real_frames / v->frame_ratio);
}

/* The resampler sees no gap, no offset and no end, each of which would make it ring. */
static size_t smooth_input(const view *v, lane *l, double input[FEED_BLOCK]) {
    size_t at = un_min((size_t)(l->fed - l->first), l->length);
    size_t count = v->ended ? FEED_BLOCK : un_min(FEED_BLOCK, l->length - at);
    double held = l->held;
    for (size_t n = 0; n < count; n++) {
        if (at + n < l->length && isfinite(l->queue[at + n])) held = l->queue[at + n];
        if (isnan(l->centre)) l->centre = held;
        input[n] = isnan(held) ? 0 : held - l->centre;
    }
    return count;
}

static un_status resample(view *v, lane *l, double *row, size_t frames, un_error *err) {
    for (size_t done = 0, made; done < frames; done += made) {
        double input[FEED_BLOCK];
        size_t count = smooth_input(v, l, input), taken;
        if (soxr_process(l->resampler, input, count, &taken, row + done, frames - done, &made))
            return UN_OUT_OF_MEMORY(err);
        for (size_t at = (size_t)(l->fed - l->first), n = at; n < un_min(at + taken, l->length);
             n++)
            if (isfinite(l->queue[n])) l->held = l->queue[n];
        l->fed += (int64_t)taken;
        if (count == 0 && made == 0) UN_TRY(read_more(v, frames - done, err));
    }
    for (size_t n = 0; n < frames; n++) {
        int64_t nearest = llrint((double)(v->position + (int64_t)n) * l->ratio);
        size_t at = un_min((size_t)(nearest - l->first), l->length - 1);
        row[n] = l->length && isfinite(l->queue[at]) ? row[n] + l->centre : NAN;
    }
    return UN_OK;
}

static un_status read_view(un_source *source, double *const *rows, size_t frames, size_t *got,
                           un_error *err) {
    view *v = (view *)source;
    for (size_t ready; (ready = (size_t)(frames_for(v, v->real_frames) - v->position)) < frames;) {
        if (v->ended)
            frames = ready;
        else
            UN_TRY(read_more(v, frames - ready, err));
    }
    for (uint32_t c = 0; frames && c < source->layout.channels; c++) {
        lane *l = &v->lanes[c];
        if (l->resampler)
            UN_TRY(resample(v, l, rows[c], frames, err));
        else if (l->ratio > 0)
            memcpy(rows[c], l->queue + (v->position - l->first), frames * sizeof(double));
        else
            memset(rows[c], 0, frames * sizeof(double));
    }
    v->position += (int64_t)frames;
    *got = frames;
    return UN_OK;
}

static void close_view(un_source *source) {
    view *v = (view *)source;
    for (lane *l = v->lanes; l < v->lanes + source->layout.channels; l++) {
        if (l->resampler) soxr_delete(l->resampler);
        l->resampler = NULL;
    }
}

static un_status restart(view *v, un_error *err) {
    soxr_io_spec_t doubles = soxr_io_spec(SOXR_FLOAT64_I, SOXR_FLOAT64_I);
    soxr_quality_spec_t quality = soxr_quality_spec(SOXR_VHQ, 0);
    if (v->real->rewind) quality.passband_end = PASSBAND; /* Which would delay a live pipe. */
    close_view(&v->source);
    v->position = v->real_frames = 0;
    v->ended = false;
    for (lane *l = v->lanes; l < v->lanes + v->source.layout.channels; l++) {
        *l = (lane){.ratio = l->ratio,
                    .queue = l->queue,
                    .capacity = l->capacity,
                    .centre = NAN,
                    .held = NAN};
        if (l->ratio == 0 || l->ratio == 1) continue;
        l->resampler = soxr_create(l->ratio, 1, 1, NULL, &doubles, &quality, NULL);
        if (l->resampler) continue;
        close_view(&v->source);
        return UN_OUT_OF_MEMORY(err);
    }
    return UN_OK;
}

static un_status rewind_view(un_source *source, un_error *err) {
    view *v = (view *)source;
    UN_TRY(v->real->rewind(v->real, err));
    return restart(v, err);
}

un_status un_view_open(un_source **source, un_pool *pool, un_source *real, double frame_rate,
                       double rate, const bool *wanted, un_error *err) {
    const un_layout *layout = &real->layout;
    view *v = un_pool_take(pool, 1, sizeof *v);
    un_channel *channel = un_pool_take(pool, layout->channels, sizeof *channel);
    if (!v || !channel) return UN_OUT_OF_MEMORY(err);
    *v = (view){.source = *real, .real = real, .pool = pool, .frame_ratio = frame_rate / rate};
    v->lanes = un_pool_take(pool, layout->channels, sizeof *v->lanes);
    v->rows = un_block_rows(pool, layout, &v->block);
    if (!v->lanes || !v->rows) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < layout->channels; c++) {
        double own = frame_rate * layout->channel[c].per_frame, ratio = own / rate;
        if (un_same_rate(own, rate)) v->frame_ratio = 1.0 / layout->channel[c].per_frame;
        v->lanes[c].ratio = un_same_rate(own, rate) ? 1 : wanted[c] ? ratio : 0;
        if (wanted[c] && !(ratio <= MOST_RATIO && 1 / ratio <= MOST_RATIO))
            return UN_FAIL(err, UN_EDATA, "%s is at %g Hz, too far from %g Hz to be a reference",
                           real->name, own, rate);
        channel[c] = layout->channel[c];
        channel[c].per_frame = 1;
        channel[c].auxiliary |= v->lanes[c].ratio == 0;
    }
    v->source.layout.channel = channel;
    v->source.layout.rate = rate;
    if (layout->frames > 0) v->source.layout.frames = frames_for(v, layout->frames);
    v->source.read = read_view;
    v->source.rewind = real->rewind ? rewind_view : NULL;
    v->source.close = close_view;
    UN_TRY(restart(v, err));
    *source = &v->source;
    return UN_OK;
}
