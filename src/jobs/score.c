/* unnoise score: reads the files once, in step, and pairs their channels. */
#include "jobs/score.h"

#include <inttypes.h>
#include <math.h>

#include "base/common.h"
#include "base/layout.h"
#include "jobs/channels.h"
#include "jobs/rates.h"
#include "numeric/assignment.h"

enum { CLEAN, ESTIMATE, NOISY, FILES };
enum { BLOCK_SAMPLES = 1 << 17 }; /* Of the clean file's channels together. */
/* Channels that are much alike, such as those of a panned voice, keep their order. */
static const double SAME_PLACE_DB = 0.5;
static const double UNDEFINED_DB = -200, IMPOSSIBLE_DB = -1e6;

typedef struct {
    un_source *noisy;
} score_settings;

static const un_option options[] = {
    {.name = "noisy",
     .type = UN_OPT_SOURCE,
     .offset = offsetof(score_settings, noisy),
     .value_name = "FILE",
     .help = "the recording before it was cleaned, to score the improvement"},
    {0},
};

typedef struct {
    un_source *source;
    uint32_t count, *signals; /* The channels that take part. */
    double **rows;
    un_score_tally *tallies; /* For each clean signal, against each of these. */
    size_t got;
} side;

typedef struct {
    un_task *task;
    side sides[FILES];
    size_t files, segment, block, frames; /* The last three in frames. */
    bool noisy_in_order;
} scorer;

static uint32_t per_frame(const side *s, uint32_t signal) {
    return s->source->layout.channel[s->signals[signal]].per_frame;
}

static un_status choose_signals(scorer *sc, side *s, un_error *err) {
    const un_layout *layout = &s->source->layout, *clean = &sc->sides[CLEAN].source->layout;
    if (layout->rate > 0 && clean->rate > 0 && un_rate_beside(layout, clean) != clean->rate)
        return UN_FAIL(err, UN_EDATA, "%s is at %g Hz, but %s is at %g Hz; resample one of them",
                       s->source->name, layout->rate, sc->sides[CLEAN].source->name, clean->rate);
    const un_list *named = &sc->task->common.channels;
    bool chosen[UN_MAX_CHANNELS] = {0}, by_name = s == &sc->sides[CLEAN] && named->count;
    if (by_name) UN_TRY(un_choose_channels(s->source, named, chosen, err));
    s->signals = un_pool_take(&sc->task->pool, layout->channels, sizeof *s->signals);
    if (!s->signals) return UN_OUT_OF_MEMORY(err);
    for (uint32_t c = 0; c < layout->channels; c++)
        if (by_name ? chosen[c] : !layout->channel[c].auxiliary) s->signals[s->count++] = c;
    return s->count ? UN_OK : UN_FAIL(err, UN_EDATA, "%s holds no signal", s->source->name);
}

static un_status prepare(scorer *sc, un_error *err) {
    un_pool *pool = &sc->task->pool;
    for (size_t f = 0; f < sc->files; f++) UN_TRY(choose_signals(sc, &sc->sides[f], err));
    const un_layout *clean = &sc->sides[CLEAN].source->layout;
    double rate = un_frame_rate(sc->task);
    size_t fastest = un_most_per_frame(clean);
    sc->segment = un_divide_up(un_score_segment_length(rate * (double)fastest), fastest);
    sc->block = sc->segment * (1 + BLOCK_SAMPLES / (sc->segment * un_frame_samples(clean)));
    sc->noisy_in_order =
        sc->files > NOISY && sc->sides[NOISY].source->layout.channels == clean->channels;

    for (side *s = sc->sides; s < sc->sides + sc->files; s++) {
        const un_layout *layout = &s->source->layout;
        s->rows = un_pool_take(pool, layout->channels, sizeof *s->rows);
        for (uint32_t c = 0; s->rows && c < layout->channels; c++)
            s->rows[c] =
                un_pool_take(pool, sc->block * layout->channel[c].per_frame, sizeof(double));
        if (s > sc->sides)
            s->tallies =
                un_pool_take(pool, (size_t)sc->sides[CLEAN].count * s->count, sizeof *s->tallies);
    }
    return pool->failed ? UN_OUT_OF_MEMORY(err) : UN_OK;
}

static bool may_pair(const scorer *sc, uint32_t clean, size_t file, uint32_t other) {
    const side *c = &sc->sides[CLEAN], *s = &sc->sides[file];
    if (file == NOISY && sc->noisy_in_order && c->signals[clean] != s->signals[other]) return false;
    return per_frame(c, clean) == per_frame(s, other);
}

static un_status tally_signal(void *context, size_t index, uint32_t worker, un_error *err) {
    (void)worker, (void)err;
    const scorer *sc = context;
    const side *c = &sc->sides[CLEAN];
    const double *clean = c->rows[c->signals[index]];
    size_t each = per_frame(c, (uint32_t)index), count = sc->frames * each,
           step = sc->segment * each;
    for (size_t f = ESTIMATE; f < sc->files; f++) {
        const side *s = &sc->sides[f];
        for (uint32_t k = 0; k < s->count; k++) {
            if (!may_pair(sc, (uint32_t)index, f, k)) continue;
            un_score_add(&s->tallies[index * s->count + k], clean, s->rows[s->signals[k]], count,
                         step, sc->task->machine.isa);
        }
    }
    return UN_OK;
}

/* Up to the end of the shortest file. */
static un_status tally_files(scorer *sc, int64_t *total, un_error *err) {
    const un_layout *clean = &sc->sides[CLEAN].source->layout;
    do {
        sc->frames = sc->block;
        for (side *s = sc->sides; s < sc->sides + sc->files; s++) {
            UN_TRY(s->source->read(s->source, s->rows, sc->block, &s->got, err));
            sc->frames = un_min(sc->frames, s->got);
        }
        UN_TRY(un_parallel(&sc->task->machine, sc->sides[CLEAN].count, tally_signal, sc, err));
        *total += (int64_t)sc->frames;
        UN_TRY(un_report_frames(sc->task, clean, *total, err));
    } while (sc->frames == sc->block);
    return UN_OK;
}

static double merit(const scorer *sc, uint32_t clean, size_t file, uint32_t other) {
    const side *s = &sc->sides[file];
    const un_score_tally *tally = &s->tallies[(size_t)clean * s->count + other];
    if (tally->samples == 0) return IMPOSSIBLE_DB;
    bool same_place = sc->sides[CLEAN].signals[clean] == s->signals[other];
    return fmax(un_score_result(tally).si_sdr_db, UNDEFINED_DB) + (same_place ? SAME_PLACE_DB : 0);
}

/* match[c] is the estimate's signal for clean signal c. Where the estimate has too few, the columns
 * past its own stand for no match. NULL if memory runs out. */
static uint32_t *match_estimate(const scorer *sc) {
    un_pool *pool = &sc->task->pool;
    uint32_t rows = sc->sides[CLEAN].count, offered = sc->sides[ESTIMATE].count;
    size_t columns = un_max(rows, offered);
    double *merits = un_pool_take(pool, rows * columns, sizeof *merits);
    uint32_t *match = un_pool_take(pool, rows, sizeof *match);
    void *scratch = un_pool_take(pool, un_assignment_bytes(columns), 1);
    if (pool->failed) return NULL;
    for (uint32_t r = 0; r < rows; r++)
        for (uint32_t k = 0; k < offered; k++) merits[r * columns + k] = merit(sc, r, ESTIMATE, k);
    un_assign(merits, rows, columns, match, scratch);
    return match;
}

/* One noisy channel may hold several of the clean signals, so they need not each have their own. */
static un_scores noisy_scores(const scorer *sc, uint32_t clean) {
    const side *s = &sc->sides[NOISY];
    if (sc->files <= NOISY) return (un_scores){0};
    uint32_t best = 0;
    for (uint32_t k = 1; k < s->count; k++)
        if (merit(sc, clean, NOISY, k) > merit(sc, clean, NOISY, best)) best = k;
    return un_score_result(&s->tallies[(size_t)clean * s->count + best]);
}

static un_status tell_scores(const scorer *sc, un_error *err) {
    const side *clean = &sc->sides[CLEAN], *estimate = &sc->sides[ESTIMATE];
    un_channel_scores *channels = un_pool_take(&sc->task->pool, clean->count, sizeof *channels);
    const uint32_t *match = match_estimate(sc);
    if (!match || !channels) return UN_OUT_OF_MEMORY(err);
    uint32_t count = 0;
    for (uint32_t c = 0; c < clean->count; c++) {
        if (match[c] >= estimate->count || merit(sc, c, ESTIMATE, match[c]) == IMPOSSIBLE_DB)
            continue;
        channels[count++] = (un_channel_scores){
            .channel = clean->signals[c],
            .estimate_channel = estimate->signals[match[c]],
            .label = clean->source->layout.channel[clean->signals[c]].label,
            .estimate = un_score_result(&estimate->tallies[(size_t)c * estimate->count + match[c]]),
            .noisy = noisy_scores(sc, c)};
    }
    if (count == 0)
        return UN_FAIL(err, UN_EDATA, "%s and %s have no samples at the same times to compare",
                       clean->source->name, estimate->source->name);
    un_score_tell(&sc->task->verdict, channels, count, sc->files > NOISY);
    if (count < clean->count)
        un_say(&sc->task->verdict, "%u of the %u clean channels had no match in the estimate.",
               clean->count - count, clean->count);
    return UN_OK;
}

static un_status run(un_task *task, void *values, un_error *err) {
    un_source *noisy = ((score_settings *)values)->noisy;
    scorer sc = {
        .task = task,
        .sides = {{.source = task->inputs[0]}, {.source = task->inputs[1]}, {.source = noisy}},
        .files = noisy ? FILES : NOISY};
    int64_t total = 0;
    UN_TRY(prepare(&sc, err));
    UN_TRY(tally_files(&sc, &total, err));
    UN_TRY(tell_scores(&sc, err));
    un_fact(&task->verdict, "frames", cJSON_CreateNumber((double)total));
    for (const side *s = sc.sides; s < sc.sides + sc.files; s++)
        if (s->got > sc.frames)
            un_say(&task->verdict, "%s is longer: only its first %" PRId64 " samples were scored.",
                   s->source->name, total);
    return UN_OK;
}

const un_job_definition un_score_job = {
    .job = {.name = "score",
            .inputs = "CLEAN ESTIMATE",
            .summary = "measure how close a result is to the known clean signal",
            .description = "Prints the SNR, the scale-invariant SDR, the segmental SNR and the "
                           "correlation, and with --noisy the noise reduction factor. Several "
                           "channels are matched by the permutation with the best SI-SDR. The "
                           "files must not be shifted against each other in time.",
            .min_inputs = 2,
            .max_inputs = 2},
    .groups = {{options, 0}},
    .settings_size = sizeof(score_settings),
    .run = run,
};
