/* The public streaming object: options, memory, and turning calls of any length into blocks. */
#include "adaptive/canceller/canceller.h"

#include <string.h>

#include "adaptive/canceller/live.h"
#include "base/common.h"
#include "base/cpu.h"
#include "base/object.h"
#include "base/options.h"

_Static_assert(offsetof(un_canceller_options, rate) + sizeof(double) ==
                   sizeof(un_canceller_options),
               "a later field could hide in the tail padding");

static const un_option option_table[] = {
    {.name = "references",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_canceller_options, references),
     .def = 1,
     .min = 1,
     .max = UN_CANCELLER_MAX_REFERENCES},
    {.name = "longest",
     .type = UN_OPT_COUNT,
     .offset = offsetof(un_canceller_options, longest),
     .def = 36,
     .min = 4,
     .max = 64},
    UN_RATE_OPTION(un_canceller_options, 1e-9, 1e12),
    UN_ISA_OPTION(un_canceller_options),
    {0},
};

struct un_canceller {
    un_object object;
    un_live live;
    size_t hop, filled;
    double *filling; /* A block of the primary, then one of each reference. */
    double *waiting; /* The primary's block before that. */
    double *ready;   /* The cleaned block before that. */
};

static void *lay_out(un_arena *arena, const void *checked) {
    const un_canceller_options *options = checked;
    un_canceller measuring, *real = un_arena_take(arena, 1, sizeof *real);
    un_canceller *c = real ? real : &measuring;
    size_t hop = c->hop = un_canceller_hop(options->rate);
    un_live_init(&c->live, arena, hop, options->references, options->longest, (un_isa)options->isa);
    c->filling = un_arena_take(arena, (options->references + 1) * hop, sizeof(double));
    c->waiting = un_arena_take(arena, hop, sizeof(double));
    c->ready = un_arena_take(arena, hop, sizeof(double));
    if (real) un_canceller_reset(real);
    return real;
}

static const un_object_class kind = {.table = option_table,
                                     .options_size = sizeof(un_canceller_options),
                                     .isa_offset = offsetof(un_canceller_options, isa),
                                     .lay_out = lay_out};
UN_DEFINE_OBJECT(un_canceller, &kind)

un_status un_canceller_create_unmapped(un_canceller **canceller,
                                       const un_canceller_options *options, un_error *err) {
    void *object;
    un_status status = un_object_create(&kind, &object, options, false, err);
    *canceller = object;
    return status;
}

void un_canceller_reset(un_canceller *canceller) {
    un_live_reset(&canceller->live);
    canceller->filled = 0;
    memset(canceller->waiting, 0, canceller->hop * sizeof(double));
    memset(canceller->ready, 0, canceller->hop * sizeof(double));
}

size_t un_canceller_latency(const un_canceller *canceller) { return 2 * canceller->hop - 1; }

static void load(double *to, const void *from, size_t at, size_t count, bool is_double) {
    if (is_double) memcpy(to, (const double *)from + at, count * sizeof *to);
    for (size_t n = 0; !is_double && n < count; n++) to[n] = ((const float *)from)[at + n];
}

static void store(void *to, size_t at, const double *from, size_t count, bool is_double) {
    if (is_double) memcpy((double *)to + at, from, count * sizeof *from);
    for (size_t n = 0; !is_double && n < count; n++) ((float *)to)[at + n] = (float)from[n];
}

static void finish_block(un_canceller *c) {
    uint64_t mode = un_flush_subnormals();
    un_live_step(&c->live, c->filling, c->waiting);
    un_restore_subnormals(mode);
    double *spent = c->ready;
    c->ready = c->waiting;
    c->waiting = memcpy(spent, c->filling, c->hop * sizeof(double));
    c->filled = 0;
}

/* The sample that fills a block brings out the first one of the block before. */
static void process(un_canceller *c, const void *primary, const void *references, void *cleaned,
                    size_t count, bool is_double) {
    for (size_t at = 0, taken; at < count; at += taken) {
        size_t from = c->filled;
        taken = un_min(count - at, c->hop - from);
        load(c->filling + from, primary, at, taken, is_double);
        for (size_t r = 0; r < c->live.references; r++) {
            const void *reference = is_double ? (const void *)((const double *const *)references)[r]
                                              : (const void *)((const float *const *)references)[r];
            load(c->filling + (r + 1) * c->hop + from, reference, at, taken, is_double);
        }
        c->filled += taken;
        bool is_full = c->filled == c->hop;
        store(cleaned, at, c->ready + from + 1, taken - is_full, is_double);
        if (!is_full) return;
        finish_block(c);
        store(cleaned, at + taken - 1, c->ready, 1, is_double);
    }
}

void un_canceller_process_f32(un_canceller *canceller, const float *primary,
                              const float *const *references, float *cleaned, size_t count) {
    process(canceller, primary, references, cleaned, count, false);
}

void un_canceller_process_f64(un_canceller *canceller, const double *primary,
                              const double *const *references, double *cleaned, size_t count) {
    process(canceller, primary, references, cleaned, count, true);
}

un_canceller_findings un_canceller_found(const un_canceller *canceller) {
    const un_tracker *tracker = &canceller->live.long_filter.tracker;
    un_canceller_findings findings = un_tally_findings(&canceller->live.tally);
    findings.drift_ppm = un_tracker_drift_ppm(tracker);
    findings.length = tracker->lags * canceller->hop;
    return findings;
}

bool un_canceller_delay(const un_canceller *canceller, size_t reference, ptrdiff_t *lag) {
    const un_live *live = &canceller->live;
    un_delay delay = {0};
    if (reference < live->references && live->belief.of[UN_SHORT] > 0.5)
        delay = (un_delay){true, un_short_peak(&live->short_filter, reference)};
    else if (reference < live->references)
        delay = un_live_long_delay(&live->long_filter, reference);
    *lag = delay.found ? delay.lag : 0;
    return delay.found;
}
