/* An iteration goes through the vectors in chunks. A chunk is cut into runs of vectors that lie one
 * delay apart, since the distances of each then follow from those of the one before. */
#include "projective/published.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/common.h"
#include "base/status.h"
#include "kernels/slide.h"
#include "kernels/vector.h"
#include "numeric/level.h"
#include "projective/scan.h"
#include "projective/subspace.h"

enum { RUN = 256, LONGEST_CHUNK = 1 << 14, CHUNK_FLOATS = 1 << 22, CLOUD_FLOATS = 1 << 21 };
enum { MOST_DIMENSIONS = 4096, MOST_SIDE = 512, LONGEST_SPAN = 1 << 16 };

typedef struct {
    un_slide slide;
    un_scan scans[UN_SLIDE_STEPS];
    un_subspaces subspaces;
    size_t place[UN_MAX_LANES]; /* Of the vector that each cloud surrounds. */
    size_t waiting;             /* Clouds in the batch. */
} worker;

typedef struct {
    const un_series *series;
    const un_project_options *opt;
    un_corrections *corrections;
    un_embedding shape;
    size_t span, vectors, window, most_neighbours;
    float radius;    /* Squared, in the units of `samples`. */
    double *samples; /* At unit level, with room on both sides for the scans to run over. */
    double *barred;  /* Infinite where no vector starts, or it holds a gap. */
    float *copies;   /* A row for each coordinate, with its changes by sample from `start` on. */
    float *changes;  /* The copies combined. */
    size_t width;    /* Of those rows. */
    size_t chunk;    /* The most vectors in a chunk, */
    size_t stretch;  /* and in each of its parts that holds one run for each phase of the delay. */
    size_t start, end; /* Of the chunk at hand. */
    bool has_gaps;
    worker *workers;
} filter;

static size_t span_of(const un_project_options *opt) {
    return (size_t)(opt->embedding - 1) * opt->delay;
}

size_t un_published_least_frames(const un_project_options *opt) {
    return span_of(opt) + opt->neighbours;
}

size_t un_published_reach(const un_project_options *opt) {
    return opt->iterations * (opt->window + span_of(opt));
}

un_status un_published_check(const un_project_options *opt, size_t channels, un_error *err) {
    size_t dimension = channels * opt->embedding;
    if (dimension > MOST_DIMENSIONS)
        return UN_FAIL(err, UN_EINVAL, "embedding is %u; with %zu joint channels use at most %zu",
                       opt->embedding, channels, MOST_DIMENSIONS / channels);
    if (dimension > MOST_SIDE && opt->neighbours > MOST_SIDE)
        return UN_FAIL(err, UN_EINVAL, "neighbours is %u; with vectors of %zu samples use 2 to %d",
                       opt->neighbours, dimension, MOST_SIDE);
    if (span_of(opt) > LONGEST_SPAN)
        return UN_FAIL(err, UN_EINVAL, "delay is %u; with an embedding of %u use at most %u",
                       opt->delay, opt->embedding, LONGEST_SPAN / (opt->embedding - 1));
    if (opt->rank >= dimension || opt->rank + 1 >= opt->neighbours)
        return UN_FAIL(err, UN_EINVAL,
                       "rank is %u, which would remove nothing from %u neighbours of %zu samples; "
                       "use at most %zu",
                       opt->rank, opt->neighbours, dimension,
                       un_min(dimension - 1, opt->neighbours - 2));
    if (opt->window && opt->window + 1 < opt->neighbours)
        return UN_FAIL(err, UN_EINVAL, "window is %u; for %u neighbours use at least %u, or 0",
                       opt->window, opt->neighbours, opt->neighbours - 1);
    return UN_OK;
}

static void plan(filter *f) {
    const un_project_options *opt = f->opt;
    size_t dimension = un_max(1, f->series->channels * opt->embedding);
    f->span = span_of(opt);
    f->vectors = f->series->frames - f->span;
    f->window = opt->window ? un_min(opt->window, f->vectors) : f->vectors;
    size_t room = dimension > MOST_SIDE ? MOST_SIDE : CLOUD_FLOATS / dimension;
    f->most_neighbours = opt->radius > 0 ? un_min(room, f->vectors) : opt->neighbours;
    f->chunk = un_min(un_min(LONGEST_CHUNK, CHUNK_FLOATS / dimension), f->vectors);
    f->stretch = un_min(f->chunk, (size_t)RUN * opt->delay);
    f->width = un_round_up(f->chunk + f->span, UN_MAX_LANES) + UN_MAX_LANES;
    f->shape = (un_embedding){.channels = f->series->channels,
                              .stride = f->series->frames + f->stretch + UN_SCAN_UNIT,
                              .length = opt->embedding,
                              .delay = opt->delay};
}

static bool allocate(filter *f, un_pool *pool) {
    const un_machine *machine = &f->series->machine;
    size_t dimension = f->shape.channels * f->shape.length;
    size_t most = un_min(2 * f->window + 1, f->vectors + f->stretch);
    f->samples =
        un_pool_take(pool, f->stretch + f->shape.channels * f->shape.stride, sizeof(double));
    f->barred = un_pool_take(pool, f->stretch + f->shape.stride, sizeof(double));
    f->copies = un_pool_take(pool, dimension * f->width, sizeof(float));
    f->changes = un_pool_take(pool, f->width, sizeof(float));
    f->workers = un_pool_take(pool, machine->threads, sizeof *f->workers);
    for (uint32_t t = 0; t < machine->threads && !pool->failed; t++) {
        worker *w = &f->workers[t];
        for (size_t step = 0; step < UN_SLIDE_STEPS; step++)
            w->scans[step] = un_scan_with_room(pool, most);
        w->slide.sums = un_pool_take(pool, most + UN_SCAN_UNIT, sizeof(double));
        w->slide.shape = f->shape;
        un_subspaces_init(&w->subspaces, pool, dimension, f->most_neighbours, f->opt->rank,
                          machine->isa);
    }
    if (pool->failed) return false;
    for (size_t n = 0; n < f->stretch + f->shape.stride; n++) f->barred[n] = INFINITY;
    f->samples += f->stretch, f->barred += f->stretch;
    return true;
}

static void bar_gaps(filter *f) {
    memset(f->barred, 0, f->vectors * sizeof *f->barred);
    for (size_t c = 0; c < f->shape.channels; c++) {
        for (size_t n = 0; n < f->series->frames; n++) {
            if (isfinite(f->series->samples[c][n])) continue;
            f->has_gaps = true;
            for (size_t back = 0; back <= un_min(n, f->span); back += f->shape.delay)
                f->barred[n - back] = INFINITY;
        }
    }
}

static void count_samples(const filter *f) {
    for (size_t n = f->series->from; n < f->series->to; n++) {
        bool covered = false;
        for (size_t back = 0; !covered && back <= un_min(n, f->span); back += f->shape.delay)
            covered = f->barred[n - back] == 0;
        for (size_t c = 0; c < f->shape.channels; c++) {
            if (!isfinite(f->series->samples[c][n])) continue;
            f->corrections[c].samples++;
            f->corrections[c].stranded += !covered;
        }
    }
}

static void load_samples(filter *f, size_t channel, un_level level) {
    const double *from = f->series->cleaned[channel];
    double *to = f->samples + channel * f->shape.stride, unit = f->corrections[channel].unit;
    for (size_t n = 0; n < f->series->frames; n++)
        to[n] = isfinite(from[n]) && unit > 0 ? (from[n] - level.mean) / unit : 0;
}

/* The rows were relative to the vector, so its change is the part of their centre off the axes. */
static void project_batch(const filter *f, worker *w) {
    const un_vector_kernels_f32 *vector = un_vector_f32(f->series->machine.isa);
    un_subspaces *s = &w->subspaces;
    (f->opt->norm == UN_PROJECT_L1 ? un_find_l1_axes : un_find_l2_axes)(s, w->waiting);
    for (size_t l = 0; l < w->waiting; l++) {
        float *change = s->cloud[l].centre, *copy = f->copies + (w->place[l] - f->start);
        for (size_t a = 0; a < s->cloud[l].rank; a++) {
            const float *axis = s->cloud[l].axes + a * s->width;
            vector->add_scaled(change, -vector->dot(axis, change, s->width), axis, s->width);
        }
        for (size_t c = 0; c < f->shape.channels; c++)
            for (size_t j = 0; j < f->shape.length; j++, copy += f->width)
                copy[j * f->shape.delay] = *change++;
    }
    w->waiting = 0;
}

static void add_cloud(const filter *f, worker *w, size_t place, size_t step) {
    un_isa isa = f->series->machine.isa;
    un_scan *scan = &w->scans[step];
    un_cloud *cloud = &w->subspaces.cloud[w->waiting];
    scan->guess = w->scans[(step + UN_SLIDE_STEPS - 1) % UN_SLIDE_STEPS].guess;
    cloud->count =
        un_neighbours_f32(isa)->pick(scan, f->opt->neighbours, f->most_neighbours, f->radius);
    un_slide_f64(isa)->gather(&w->slide, step, scan->found, cloud->count, cloud->rows,
                              w->subspaces.width);
    w->place[w->waiting++] = place;
    if (w->waiting == w->subspaces.capacity) project_batch(f, w);
}

static void aim(const filter *f, un_slide *slide, size_t place, size_t behind) {
    size_t last = place + (UN_SLIDE_STEPS - 1) * f->shape.delay;
    slide->query = f->samples + place;
    slide->candidates = f->samples + place - behind;
    slide->barred = f->barred + place - behind;
    slide->clear_from = behind - un_min(behind, place);
    slide->clear_to = f->has_gaps || last > f->vectors ? 0 : f->vectors - last + behind;
}

static un_status project_run(void *context, size_t index, uint32_t thread, un_error *err) {
    const filter *f = context;
    const un_slide_kernels *kernels = un_slide_f64(f->series->machine.isa);
    worker *w = &f->workers[thread];
    size_t delay = f->shape.delay, origin = f->start + index / delay * f->stretch;
    size_t first = origin + index % delay, end = un_min(origin + f->stretch, f->end);
    if (first >= end) return UN_OK;
    size_t behind = un_min(f->window, end - 1);
    w->slide.count = behind + 1 + un_min(f->window, f->vectors - 1 - first);

    for (size_t n = first; n < end;) {
        size_t steps = un_min(UN_SLIDE_STEPS, un_divide_up(end - n, delay));
        aim(f, &w->slide, n, behind);
        if (n == first) kernels->start(&w->slide);
        kernels->advance(&w->slide, w->scans, steps);
        for (size_t step = 0; step < steps; step++, n += delay)
            if (f->barred[n] == 0) add_cloud(f, w, n, step);
        UN_TRY(un_check_stop(&f->series->machine, err));
    }
    if (w->waiting) project_batch(f, w);
    return UN_OK;
}

/* Changes the first `count` samples of the chunk, which have all their copies. */
static void recombine(const filter *f, size_t count, size_t iteration) {
    const un_series *series = f->series;
    const un_cloud_kernels *kernels = un_cloud_f32(series->machine.isa);
    for (size_t c = 0; c < f->shape.channels; c++) {
        un_corrections *tally = &f->corrections[c];
        (f->opt->combine == UN_PROJECT_MEDIAN ? kernels->column_medians : kernels->column_means)(
            f->copies + c * f->shape.length * f->width, f->shape.length, f->width, count,
            f->changes);
        for (size_t i = 0, n = f->start; i < count; i++, n++) {
            if (f->changes[i] != 0) series->cleaned[c][n] += f->changes[i] * tally->unit;
            if (n >= series->from && n < series->to)
                tally->squares[iteration] += un_square(f->changes[i]);
        }
    }
}

/* Moves the copies that later samples still need to the front, and marks the rest as missing. */
static void advance_copies(const filter *f, size_t done, size_t kept) {
    for (size_t row = 0; row < f->shape.channels * f->shape.length; row++) {
        float *copies = f->copies + row * f->width;
        memmove(copies, copies + done, kept * sizeof *copies);
        for (size_t n = kept; n < f->width; n++) copies[n] = NAN;
    }
}

/* Projects only the vectors that the wanted frames depend on, after the iterations to come. */
static un_status iterate(filter *f, size_t iteration, un_error *err) {
    const un_series *series = f->series;
    size_t halo = (f->opt->iterations - 1 - iteration) * (f->window + f->span);
    size_t first = series->from - un_min(series->from, halo + f->span);
    size_t end = un_min(f->vectors, series->to + halo);
    advance_copies(f, 0, 0);
    for (f->start = first; f->start < end; f->start = f->end) {
        f->end = un_min(f->start + f->chunk, end);
        size_t count = f->end - f->start, runs = un_divide_up(count, f->stretch) * f->shape.delay;
        UN_TRY(un_parallel(&series->machine, runs, project_run, f, err));
        recombine(f, f->end == f->vectors ? count + f->span : count, iteration);
        advance_copies(f, count, f->span);
        double share = (double)(f->end - first) / (double)(end - first);
        un_series_progress(series, ((double)iteration + share) / f->opt->iterations);
    }
    return UN_OK;
}

static un_status run(filter *f, un_pool *pool, un_error *err) {
    const un_series *series = f->series;
    un_level *levels = un_pool_take(pool, series->channels, sizeof *levels);
    if (!allocate(f, pool)) return UN_OUT_OF_MEMORY(err);
    for (size_t c = 0; c < series->channels; c++) {
        levels[c] = un_measure_level(series->samples[c], series->frames, series->machine.isa);
        f->corrections[c].unit = levels[c].deviation;
    }
    bool has_radius = f->opt->radius > 0 && levels[0].deviation > 0;
    f->radius =
        has_radius ? (float)fmin(un_square(f->opt->radius / levels[0].deviation), FLT_MAX) : -1;
    bar_gaps(f);
    count_samples(f);
    for (size_t iteration = 0; iteration < f->opt->iterations; iteration++) {
        for (size_t c = 0; c < series->channels; c++) load_samples(f, c, levels[c]);
        UN_TRY(iterate(f, iteration, err));
    }
    return UN_OK;
}

un_status un_published_filter(const un_series *series, const un_project_options *opt,
                              un_corrections *corrections, un_error *err) {
    filter f = {.series = series, .opt = opt, .corrections = corrections};
    for (size_t c = 0; c < series->channels; c++)
        memcpy(series->cleaned[c], series->samples[c], series->frames * sizeof(double));
    plan(&f);
    un_pool pool = {0};
    un_status status = run(&f, &pool, err);
    un_pool_free(&pool);
    return status;
}
