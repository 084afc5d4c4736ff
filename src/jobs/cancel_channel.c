/* One target's textbook filter, fed in its own precision.
 *
 * A filter takes a gap in a reference for zero. With a bias it is the reference's level that
 * explains nothing, so while a gap is in the taps the output is worked out here. */
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "jobs/cancel_classic.h"
#include "kernels/vector.h"
#include "numeric/level.h"

enum { CURVE_POINTS = 256, PIECE = 256, FLOAT_PIECE = 1024, LEVEL_MEMORY = 1 << 14 };
/* In samples: the opening's mean serves only until the reference is heard. */
static const double OPENING_WEIGHT = 1e-9;

struct un_filled_reference {
    double sum, count; /* Their ratio is the level. */
    double *line;      /* `taps` samples, then the piece, with the level in each gap. */
};

static double opening_mean(const un_classic_run *run, uint32_t reference) {
    const un_opening *o = &run->preview;
    return un_measure_level(o->references[reference], o->frames, (un_isa)run->options.isa).mean;
}

static un_status prepare_for_gaps(un_classic_channel *c, un_error *err) {
    const un_classic_run *run = c->run;
    un_pool *pool = &run->feed->task->pool;
    c->filled = un_pool_take(pool, run->options.references, sizeof *c->filled);
    c->weights = un_pool_take(pool, un_classic_weight_count(run), sizeof *c->weights);
    c->references = un_pool_take(pool, run->options.references, sizeof *c->references);
    for (uint32_t r = 0; c->filled && r < run->options.references; r++)
        c->filled[r] =
            (un_filled_reference){OPENING_WEIGHT * opening_mean(run, r), OPENING_WEIGHT,
                                  un_pool_take(pool, run->options.taps + PIECE, sizeof(double))};
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

un_status un_classic_channel_init(un_classic_channel *c, const un_classic_run *run, uint32_t target,
                                  un_error *err) {
    un_pool *pool = &run->feed->task->pool;
    un_filter_options options = run->options;
    options.curve_points = target == 0 ? CURVE_POINTS : 0;
    size_t bytes = un_filter_bytes(&options);
    *c = (un_classic_channel){.run = run};
    UN_TRY(un_filter_init(&c->filter, un_pool_take(pool, bytes, 1), bytes, &options, err));
    if (run->weights) UN_TRY(un_filter_set_weights(c->filter, run->weights[target], err));
    if (options.bias) UN_TRY(prepare_for_gaps(c, err));
    if (options.bits != 32) return UN_OK;
    c->narrow = un_pool_take(pool, options.references + 1, sizeof *c->narrow);
    for (uint32_t r = 0; c->narrow && r <= options.references; r++)
        c->narrow[r] = un_pool_take(pool, FLOAT_PIECE, sizeof(float));
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static un_status run_filter(const un_classic_channel *c, const double *primary,
                            const double *const *references, double *cleaned, size_t frames,
                            un_error *err) {
    const un_filter_options *o = &c->run->options;
    if (o->bits != 32)
        return un_filter_process_f64(c->filter, primary, references, cleaned, frames, err);
    const un_vector_kernels_f32 *vector = un_vector_f32((un_isa)o->isa);
    float *narrow = c->narrow[o->references];
    for (size_t at = 0; at < frames; at += FLOAT_PIECE) {
        size_t count = un_min(FLOAT_PIECE, frames - at);
        vector->from_double(narrow, primary + at, count);
        for (uint32_t r = 0; r < o->references; r++)
            vector->from_double(c->narrow[r], references[r] + at, count);
        UN_TRY(un_filter_process_f32(c->filter, narrow, (const float *const *)c->narrow, narrow,
                                     count, err));
        vector->to_double(cleaned + at, narrow, count);
    }
    return UN_OK;
}

static void fill(un_filled_reference *f, size_t taps, const double *samples, size_t count,
                 bool *is_gap) {
    double sum = f->sum, heard = f->count, *piece = f->line + taps;
    for (size_t n = 0; n < count; n++) {
        if (isfinite(samples[n]))
            piece[n] = samples[n], sum += samples[n], heard++;
        else
            piece[n] = sum / heard, is_gap[n] = true;
        if (heard > LEVEL_MEMORY) sum /= 2, heard /= 2;
    }
    f->sum = sum, f->count = heard;
}

/* They are turned round, to meet the oldest sample first. */
static void freeze_weights(un_classic_channel *c) {
    const un_filter_options *o = &c->run->options;
    un_filter_get_weights(c->filter, c->weights);
    for (size_t r = 0; r < o->references; r++) {
        for (double *a = c->weights + r * o->taps, *b = a + o->taps - 1; a < b; a++, b--) {
            double first = *a;
            *a = *b, *b = first;
        }
    }
}

static double noise_at(const un_classic_channel *c, size_t n) {
    const un_filter_options *o = &c->run->options;
    double noise = c->weights[un_classic_weight_count(c->run) - 1];
    for (size_t r = 0; r < o->references; r++)
        noise += un_vector_f64((un_isa)o->isa)
                     ->dot(c->weights + r * o->taps, c->filled[r].line + n + 1, o->taps);
    return noise;
}

/* Samples `from` to `to` of the piece, all with or all without a gap in the taps. The filter is
 * shown no primary during a gap, or its guard would take the jump of its own error for a burst. */
static un_status run_stretch(un_classic_channel *c, const double *primary, double *cleaned,
                             size_t from, size_t to, bool in_gap, un_error *err) {
    if (in_gap && !c->was_in_gap) freeze_weights(c);
    c->was_in_gap = in_gap;
    if (!in_gap)
        return run_filter(c, primary + from, c->references, cleaned + from, to - from, err);
    double nothing[PIECE];
    for (size_t n = from; n < to; n++) nothing[n] = NAN, cleaned[n] = primary[n] - noise_at(c, n);
    return run_filter(c, nothing + from, c->references, nothing + from, to - from, err);
}

static un_status run_piece(un_classic_channel *c, const un_block *block, uint32_t target, size_t at,
                           size_t count, un_error *err) {
    const un_filter_options *o = &c->run->options;
    bool in_gap[PIECE] = {0};
    for (uint32_t r = 0; r < o->references; r++)
        fill(&c->filled[r], o->taps, block->references[r] + at, count, in_gap);
    for (size_t n = 0; n < count; n++) {
        if (in_gap[n]) c->held = o->taps;
        if (c->held) in_gap[n] = true, c->held--;
    }
    for (size_t from = 0, to; from < count; from = to) {
        const bool *change = memchr(in_gap + from, !in_gap[from], count - from);
        to = change ? (size_t)(change - in_gap) : count;
        for (uint32_t r = 0; r < o->references; r++)
            c->references[r] = block->references[r] + at + from;
        UN_TRY(run_stretch(c, block->targets[target] + at, block->cleaned[target] + at, from, to,
                           in_gap[from], err));
    }
    for (uint32_t r = 0; r < o->references; r++)
        memmove(c->filled[r].line, c->filled[r].line + count, o->taps * sizeof(double));
    return UN_OK;
}

un_status un_classic_channel_process(un_classic_channel *c, const un_block *block, uint32_t target,
                                     un_error *err) {
    if (!c->filled)
        return run_filter(c, block->targets[target], block->references, block->cleaned[target],
                          block->frames, err);
    for (size_t at = 0; at < block->frames; at += PIECE)
        UN_TRY(run_piece(c, block, target, at, un_min(PIECE, block->frames - at), err));
    return UN_OK;
}
