/* The streaming dehummer: a scout finds lines, and a tracker for each family predicts it. */
#include "spectral/dehum/live.h"

#include <string.h>

#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"
#include "base/status.h"
#include "kernels/convert.h"
#include "numeric/running_level.h"
#include "spectral/dehum/scout.h"
#include "spectral/dehum/tracker.h"
#include "spectral/stream_f32.h"

enum { TRACKERS = 5 /* The first is kept for the nominal frequencies. */, PIECE = 128 };
enum { FLAT_RUN = 8, LEVEL_HOPS = 64 };
static const double CORNER_HZ = 3;
static const double RIPPLE = 1e-5; /* What a tracker adds beside its line, over its power. */

struct un_dehummer {
    un_object object;
    un_hum_plan plan;
    un_scout scout;
    un_hum_tracker trackers[TRACKERS];
    un_hum_findings findings;

    un_running_level level;
    double power;      /* Of the scout's input, in units. */
    size_t power_hops; /* That it is the mean of. A family that is found starts it anew. */
    bool is_hop_stale; /* It began before that. */
    un_high_pass filter;
    double last;  /* The last sample that was not a gap, or NaN. */
    size_t equal; /* How many before it were the same. */
    size_t position;
    double *hop; /* For the scout: filtered, and less all that was found. */
    float *scaled;
};

static const un_option table[] = {
    UN_ISA_OPTION(un_dehummer_options),
    UN_RATE_OPTION(un_dehummer_options, 1e-6, UN_HUM_HIGHEST_RATE),
    UN_HUM_OPTIONS(un_dehummer_options),
    {.name = "is_audio", .type = UN_OPT_FLAG, .offset = offsetof(un_dehummer_options, is_audio)},
    {0},
};

static un_hum_plan plan_for(const un_dehummer_options *o) {
    return un_hum_plan_for(o->rate, o->frequency, o->lines, o->is_audio, o->isa);
}

static un_status check(const void *options, un_error *err) {
    un_hum_plan plan = plan_for(options);
    if (!un_hum_is_possible(&plan))
        return UN_FAIL(err, UN_EINVAL, "rate is %g, too low to search; name a frequency",
                       plan.rate);
    return un_hum_check_plan(&plan, err);
}

static void *lay_out(un_arena *arena, const void *options) {
    un_hum_plan plan = plan_for(options);
    un_scout scout;
    un_dehummer *d = un_arena_take(arena, 1, sizeof *d);
    un_scout_init(&scout, arena, &plan);
    size_t longest = un_hum_longest_hop(plan.rate);
    float *rows = un_arena_take(arena, 3 * longest * TRACKERS, sizeof(float));
    double *hop = un_arena_take(arena, scout.leveller.stft.hop, sizeof(double));
    float *scaled = un_arena_take(arena, scout.leveller.stft.hop, sizeof(float));
    if (!d) return NULL;
    d->plan = plan, d->scout = scout, d->hop = hop, d->scaled = scaled;
    d->scout.plan = &d->plan;
    for (un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++, rows += 3 * longest)
        t->plan = &d->plan, t->rise = rows, t->hum = rows + longest, t->rest = rows + 2 * longest;
    un_dehummer_reset(d);
    return d;
}

static const un_object_class kind = {table, sizeof(un_dehummer_options),
                                     offsetof(un_dehummer_options, isa), lay_out, check};
UN_DEFINE_OBJECT(un_dehummer, &kind)

static void forget(un_dehummer *d) {
    un_scout_reset(&d->scout);
    for (size_t i = 0; i < TRACKERS; i++) d->trackers[i].state = UN_HUM_TRACKER_IDLE;
    d->power = 0, d->power_hops = 0, d->is_hop_stale = false;
}

void un_dehummer_reset(un_dehummer *dehummer) {
    forget(dehummer);
    dehummer->level = un_running_level_start(LEVEL_HOPS, dehummer->plan.isa);
    dehummer->findings.count = dehummer->position = dehummer->equal = 0;
    dehummer->last = NAN;
}

static bool is_removing(const un_hum_tracker *t) {
    return t->state == UN_HUM_TRACKER_FOUND && t->fate == UN_HUM_REMOVED;
}

static void start(un_dehummer *d, un_hum_tracker *t, double frequency) {
    if (!un_hum_is_in_view(frequency, d->plan.rate)) return;
    t->filter = d->filter;
    un_hum_tracker_start(t, frequency);
    un_scout_ignore(&d->scout, frequency);
}

static double power_left_by(const un_hum_tracker *t) {
    bool is_left = t->state == UN_HUM_TRACKER_FOUND && !is_removing(t);
    return is_left ? un_hum_tracker_describe(t).power : 0;
}

static double power_left(const un_dehummer *d) {
    double sum = 0;
    for (size_t i = 0; i < TRACKERS; i++) sum += power_left_by(&d->trackers[i]);
    return sum;
}

/* The ripple of a line that is left is heard by the others, but is not in the output. */
static void drop_ripples(un_dehummer *d) {
    double least = RIPPLE * power_left(d);
    for (un_hum_tracker *t = d->trackers + 1; least > 0 && t < d->trackers + TRACKERS; t++)
        if (t->state != UN_HUM_TRACKER_IDLE && un_hum_tracker_describe(t).power < least)
            t->state = UN_HUM_TRACKER_IDLE;
}

static void note_findings(un_dehummer *d) {
    double output = d->power + power_left(d);
    for (un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++) {
        if (t->state != UN_HUM_TRACKER_FOUND) continue;
        t->rest_power = fmax(d->power, output - power_left_by(t));
        un_hum_family family = un_hum_tracker_describe(t);
        if (family.power > 0) un_hum_findings_add(&d->findings, &family);
    }
}

static void drop_overtone(un_dehummer *d) {
    un_hum_tracker *nominal = d->trackers;
    for (const un_hum_tracker *t = nominal + 1; t < d->trackers + TRACKERS; t++)
        if (nominal->state != UN_HUM_TRACKER_IDLE && t->state != UN_HUM_TRACKER_IDLE &&
            un_hum_tracker_is_overtone(nominal, t))
            nominal->state = UN_HUM_TRACKER_IDLE;
}

static void send_trackers(un_dehummer *d) {
    un_hum_tracker *idle = NULL, *nominal = d->trackers;
    for (un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++) {
        if (t->state != UN_HUM_TRACKER_IDLE)
            un_scout_ignore(&d->scout, un_hum_tracker_frequency(t));
        else if (t != nominal)
            idle = t;
    }
    if (nominal->state == UN_HUM_TRACKER_IDLE) start(d, nominal, un_scout_nominal(&d->scout));
    if (idle) start(d, idle, un_scout_other(&d->scout));
}

static void scout_hop(un_dehummer *d) {
    size_t hop = d->scout.leveller.stft.hop;
    d->position = 0;
    if (un_running_level_add(&d->level, d->hop, hop)) forget(d);
    un_convert_f64(d->plan.isa)->to_float(d->scaled, d->hop, 0, 1 / d->level.unit, hop);
    double power = un_vector_f32(d->plan.isa)->dot(d->scaled, d->scaled, hop) / (double)hop;
    if (!d->is_hop_stale) {
        d->power_hops = un_min(d->power_hops + 1, LEVEL_HOPS);
        d->power += (power - d->power) / (double)d->power_hops;
    }
    d->is_hop_stale = false;
    if (!un_scout_hear(&d->scout, d->scaled)) return;
    drop_overtone(d);
    drop_ripples(d);
    note_findings(d);
    send_trackers(d);
}

/* Copies the samples, with NaN for gaps and digital silence. */
static void mark_unheard(un_dehummer *d, const double *samples, double *heard, size_t count) {
    for (size_t n = 0; n < count; n++) {
        heard[n] = NAN;
        if (!isfinite(samples[n])) continue;
        if (isnan(d->last)) d->filter = un_high_pass_start(CORNER_HZ, d->plan.rate, samples[n]);
        d->equal = samples[n] == d->last ? d->equal + 1 : 0;
        d->last = samples[n];
        if (d->equal < FLAT_RUN) heard[n] = samples[n];
    }
}

/* The filter stands still in a gap. */
static void filter(un_high_pass *state, const double *samples, double *out, size_t count) {
    un_high_pass local = *state;
    for (size_t n = 0; n < count; n++)
        out[n] = isnan(samples[n]) ? NAN : un_high_pass_step(&local, samples[n]);
    *state = local;
}

/* A tracker on trial hears what would be left if it were right. */
static void feed_trackers(un_dehummer *d, const double *rest, size_t count) {
    double own[PIECE], scale = 1 / d->level.unit;
    for (un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++) {
        if (t->state == UN_HUM_TRACKER_IDLE) continue;
        const double *filtered = d->hop + d->position;
        bool is_on_trial = t->state == UN_HUM_TRACKER_TRYING;
        if (is_on_trial) {
            un_convert_f64(d->plan.isa)
                ->subtract(own, rest, d->level.unit, t->hum + t->position, count);
            filter(&t->filter, own, own, count);
            filtered = own;
        }
        for (size_t n = 0; n < count; n++) t->rest[t->position + n] = (float)(filtered[n] * scale);
        t->position += count;
        if (t->position == t->hop) un_hum_tracker_step(t);
        if (is_on_trial && t->state == UN_HUM_TRACKER_FOUND)
            d->power = t->rest_power, d->power_hops = 0, d->is_hop_stale = true;
    }
}

static void process_piece(un_dehummer *d, const double *samples, double *cleaned, size_t count) {
    const un_convert_kernels *convert = un_convert_f64(d->plan.isa);
    double rest[PIECE];
    mark_unheard(d, samples, rest, count);
    memmove(cleaned, samples, count * sizeof *cleaned);
    for (const un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++) {
        if (t->state != UN_HUM_TRACKER_FOUND) continue;
        const float *hum = t->hum + t->position;
        convert->subtract(rest, rest, d->level.unit, hum, count);
        for (size_t n = 0; is_removing(t) && n < count; n++)
            if (!isnan(rest[n])) cleaned[n] -= d->level.unit * hum[n];
    }
    filter(&d->filter, rest, d->hop + d->position, count);
    feed_trackers(d, rest, count);
    d->position += count;
    if (d->position == d->scout.leveller.stft.hop) scout_hop(d);
}

/* No piece crosses the end of anyone's hop. */
static void run(void *object, const double *samples, double *cleaned, size_t count) {
    un_dehummer *d = object;
    for (size_t done = 0, piece; done < count; done += piece) {
        piece = un_min(un_min(PIECE, count - done), d->scout.leveller.stft.hop - d->position);
        for (const un_hum_tracker *t = d->trackers; t < d->trackers + TRACKERS; t++)
            if (t->state != UN_HUM_TRACKER_IDLE) piece = un_min(piece, t->hop - t->position);
        process_piece(d, samples + done, cleaned + done, piece);
    }
}

void un_dehummer_process_f64(un_dehummer *dehummer, const double *samples, double *cleaned,
                             size_t count) {
    uint64_t mode = un_flush_subnormals();
    run(dehummer, samples, cleaned, count);
    un_restore_subnormals(mode);
}

void un_dehummer_process(un_dehummer *dehummer, const float *samples, float *cleaned,
                         size_t count) {
    un_stream_f32(run, dehummer, samples, cleaned, count, dehummer->plan.isa);
}

size_t un_dehummer_latency(const un_dehummer *dehummer) {
    (void)dehummer;
    return 0;
}

double un_dehummer_frequency(const un_dehummer *dehummer, size_t index) {
    for (const un_hum_tracker *t = dehummer->trackers; t < dehummer->trackers + TRACKERS; t++)
        if (is_removing(t) && index-- == 0)
            return un_hum_tracker_frequency(t) / dehummer->plan.speed_up;
    return 0;
}

const un_hum_findings *un_dehummer_findings(const un_dehummer *dehummer) {
    return &dehummer->findings;
}
