/* The parts of cancel --method. */
#ifndef UN_JOBS_CANCEL_CLASSIC_H
#define UN_JOBS_CANCEL_CLASSIC_H

#include "jobs/cancel.h"
#include "jobs/run_stream.h"
#include "unnoise/wiener.h"

enum { UN_OPENING_FRAMES = 1 << 16 };

/* The start of some targets and every reference, from where a reference is first heard. */
typedef struct {
    double **targets, **references;
    uint32_t target_count, reference_count;
    size_t frames, capacity;
} un_opening;

typedef struct {
    un_feed *feed;
    uint32_t method; /* A un_cancel_method. */
    un_filter_options options;
    double **weights;    /* For each target: those to start from, or NULL; later, the final ones. */
    un_wiener_fit *fits; /* For each target, if the method is wiener. */
    un_opening preview;  /* Of every target, read ahead for the settings. Empty if causal. */
    un_opening opening;  /* Of the first target, kept as it passes for the verdict. */
} un_classic_run;

static inline size_t un_classic_weight_count(const un_classic_run *run) {
    return (size_t)run->options.taps * run->options.references + run->options.bias;
}

/* cancel_opening.c */
typedef void un_scan_fn(void *context, const un_block *block, bool *enough);
/* Shows the input to `look` until that has seen enough, and rewinds it. */
un_status un_classic_scan(un_feed *feed, un_scan_fn *look, void *context, un_error *err);
/* Makes room for up to `frames` of the first `targets`. */
un_status un_opening_take(un_opening *opening, const un_feed *feed, uint32_t targets, size_t frames,
                          un_error *err);
un_scan_fn un_opening_add;

/* cancel_survey.c */
typedef struct {
    size_t taps; /* The most that any pair of a target and a reference needs. */
    double left; /* The least share of a target's power that they leave. */
} un_taps_needed;

un_status un_classic_survey(const un_classic_run *run, size_t longest, un_taps_needed *need,
                            un_error *err);

/* cancel_choose.c: fills the preview, and settles the taps (if 0), the step and the precision. */
un_status un_classic_choose(un_classic_run *run, bool is_causal, un_error *err);

/* cancel_channel.c */
typedef struct un_filled_reference un_filled_reference;
typedef struct {
    const un_classic_run *run;
    un_filter *filter;
    float **narrow; /* If it works in float: a piece of each reference, then of the primary. */
    /* The rest serves gaps in the references, if there is a bias. */
    un_filled_reference *filled;
    const double **references;
    double *weights; /* As they were when the gap began. */
    size_t held;     /* Samples until the last gap has left the taps. */
    bool was_in_gap;
} un_classic_channel;

un_status un_classic_channel_init(un_classic_channel *c, const un_classic_run *run, uint32_t target,
                                  un_error *err);
un_status un_classic_channel_process(un_classic_channel *c, const un_block *block, uint32_t target,
                                     un_error *err);

/* cancel_wiener.c: sets the weights and the fits. */
un_status un_classic_fit(un_classic_run *run, un_error *err);

/* cancel_weights.c */
un_status un_classic_load(un_classic_run *run, const char *json, un_error *err);
un_status un_classic_save(const un_classic_run *run, un_document *document, un_error *err);
/* Adds "weights", of at most `most_taps` for each reference, and "offset" to an object. */
void un_classic_describe(const un_classic_run *run, un_verdict *verdict, cJSON *object,
                         const double *weights, size_t most_taps);

/* cancel_classic_verdict.c. `filter` is the first target's. */
un_status un_classic_verdict(const un_classic_run *run, const un_outlet *outlet, un_filter *filter,
                             un_error *err);

#endif
