/* The classic adaptive filters, in one precision and instruction set. */
#ifndef UN_KERNELS_FILTER_H
#define UN_KERNELS_FILTER_H

#include "base/arena.h"
#include "kernels/dispatch.h"
#include "kernels/filter_curve.h"

enum { UN_MOST_TINY_TAPS = 4, UN_MOST_TINY_TAPS_IN_BLOCKS = 2 };

typedef enum {
    UN_FORM_LMS_BLOCK,
    UN_FORM_LMS_SAMPLE,
    UN_FORM_LMS_TINY,
    UN_FORM_APA,
    UN_FORM_RLS_LATTICE,
    UN_FORM_RLS_MATRIX
} un_filter_form;

/* What keeps a step from growing without bound as the reference fades. */
typedef enum {
    UN_FLOOR_NONE,    /* The step is not divided by anything. */
    UN_FLOOR_EPSILON, /* A given constant. */
    UN_FLOOR_RECENT,  /* The signals' recent levels. */
    UN_FLOOR_PEAK     /* The reference's highest level so far, which makes NLMS an LMS. */
} un_filter_floor;

/* The options, with nothing left open. */
typedef struct {
    un_filter_form form;
    un_filter_floor floor;
    size_t taps, references, order, curve_points;
    bool bias;
    double step, step_decay, leakage, forgetting, epsilon;
} un_filter_plan;

static inline size_t un_plan_weights(const un_filter_plan *plan) {
    return plan->taps * plan->references + plan->bias;
}

static inline bool un_plan_is_plain(const un_filter_plan *plan) {
    return plan->references == 1 && !plan->bias && plan->leakage == 0;
}

static inline bool un_plan_follows_levels(const un_filter_plan *plan) {
    return plan->floor == UN_FLOOR_RECENT || plan->floor == UN_FLOOR_PEAK;
}

/* The start of a filter's state, which is the same in both precisions. */
typedef struct un_filter_state un_filter_state;
struct un_filter_state {
    union { /* The fastest way to take one sample under this plan. */
        float (*sample_f32)(un_filter_state *state, float primary, const float *references);
        double (*sample_f64)(un_filter_state *state, double primary, const double *references);
    };
    un_filter_plan plan;
    un_curve curve;
    bool diverged;
    double energy_bound; /* Once diverged: no x.x in the taps at that time was above this. */
};

typedef struct {
    /* The arena's memory must be zeroed. With a measuring arena this returns NULL. */
    un_filter_state *(*lay_out)(un_arena *arena, const un_filter_plan *plan);
    /* Arrays are of the table's precision; `references` points to an array of them. */
    void (*process)(un_filter_state *state, const void *primary, const void *references,
                    void *cleaned, size_t count);
    void (*get_weights)(un_filter_state *state, double *weights);
    /* Only before the first sample, and not for the lattice. */
    void (*set_weight)(un_filter_state *state, size_t index, double weight);
} un_filter_kernels;

UN_KERNELS(un_filter_kernels, un_filter_f32)
UN_KERNELS(un_filter_kernels, un_filter_f64)

#endif
