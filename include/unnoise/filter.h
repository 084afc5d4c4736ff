/* The classic adaptive filters: LMS, ADALINE, NLMS, affine projection and RLS.
 *
 *     un_filter_options options;
 *     un_filter_defaults(&options, sizeof options);
 *     options.taps = 32;
 *     un_filter *filter;
 *     if (un_filter_create(&filter, &options, &err) != UN_OK) puts(err.text);
 *     un_filter_process_f32(filter, primary, &reference, cleaned, count, &err);
 *     un_filter_destroy(filter);
 *
 * With x the last `taps` samples of each reference, the cleaned sample is e = primary - w.x, and
 * then the weights w learn from it. There is no latency. Only un_filter_create needs a heap. */
#ifndef UNNOISE_FILTER_H
#define UNNOISE_FILTER_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    UN_FILTER_ADALINE = 0, /* w += 2 step e x, always with a bias */
    UN_FILTER_LMS = 1,     /* w += step e x */
    UN_FILTER_NLMS = 2,    /* w += step e x / (x.x + epsilon) */
    UN_FILTER_APA = 3,     /* w += step X (X'X + epsilon I)^-1 e, over the last `order` samples */
    UN_FILTER_RLS = 4      /* Least squares, from P = diag(forgetting^tap) / epsilon */
} un_filter_method;

typedef struct {
    uint32_t size;       /* Set by un_filter_defaults. Later versions only append fields. */
    uint32_t isa;        /* A un_isa. */
    uint32_t method;     /* A un_filter_method. Default NLMS. */
    uint32_t bits;       /* 32 to work in float, 64 in double. Default 32. */
    uint32_t taps;       /* For each reference, 1 to 65536. Default 64. */
    uint32_t references; /* 1 to 1024. Default 1. */
    uint32_t order;      /* APA: how many samples each step fits, 1 to 32. Default 4. */
    uint32_t bias;       /* 1 to learn a constant offset too. */
    /* 1 to start from weights that are uniform in -0.5 to 0.5, drawn from `seed`. */
    uint32_t random_start, seed;
    /* RLS on one reference is a lattice, whose cost grows as taps, but whose weights can only be
     * estimated and cannot be set. 1 asks for the matrix form, whose cost grows as taps^2. */
    uint32_t exact_weights;
    /* LMS, ADALINE, NLMS: 1 if samples come one at a time. That form is smaller, and several times
     * faster on single samples but slower on blocks. Its results differ in the last bits. */
    uint32_t one_by_one;
    uint32_t curve_points; /* Room for the learning curve: 0 (the default), or 2 to 4096. */
    uint32_t reserved;
    /* 0 applies the weights without learning, and is the only step that RLS takes. NLMS and APA
     * are stable below 2. The default, NaN, is 0.1 for them, and for LMS and ADALINE 0.1 over the
     * highest energy that the taps have held so far. */
    double step;
    double step_decay; /* At sample n the step is divided by 1 + n / step_decay. 0: constant. */
    double leakage;    /* The share of the weights lost at each sample, 0 to 0.1. Not for RLS. */
    double forgetting; /* RLS: 0.5 to 1. The default, NaN, is 1 - 1 / max(5000, 200 weights). */
    /* NLMS, APA, RLS: gives the plain recursion. The default, NaN, is a floor that follows the
     * signals' levels, with a guard that passes the primary in place of a burst. To learn the
     * levels, it lets up to 128 samples pass once the reference is first heard. */
    double epsilon;
} un_filter_options;

typedef struct un_filter un_filter;

UN_API void un_filter_defaults(un_filter_options *options, size_t sizeof_options);
UN_API un_status un_filter_create(un_filter **filter, const un_filter_options *options,
                                  un_error *err);
UN_API void un_filter_destroy(un_filter *filter); /* Accepts NULL. Never frees lent memory. */

/* Without a heap: lend un_filter_bytes bytes, at any alignment, while the filter is in use. */
UN_API size_t un_filter_bytes(const un_filter_options *options); /* 0 if they are invalid. */
UN_API un_status un_filter_init(un_filter **filter, void *memory, size_t bytes,
                                const un_filter_options *options, un_error *err);

/* Call the one that matches `bits`. `references` holds an array for each reference, and `cleaned`
 * may be `primary`. Any chunking gives the same bits. Never allocates or locks.
 *
 * A gap (NaN) in the primary stays a gap. One in a reference counts as zero. Neither teaches the
 * filter anything. After UN_EDIVERGED, whose message names a stable setting, the primary passes
 * unchanged until the filter is reset. */
UN_API un_status un_filter_process_f32(un_filter *filter, const float *primary,
                                       const float *const *references, float *cleaned, size_t count,
                                       un_error *err);
UN_API un_status un_filter_process_f64(un_filter *filter, const double *primary,
                                       const double *const *references, double *cleaned,
                                       size_t count, un_error *err);

/* One sample: `references` holds a value for each. Returns the cleaned sample, or the primary if
 * `bits` does not match. To save time, these leave the processor's subnormal mode as it is. */
UN_API float un_filter_sample_f32(un_filter *filter, float primary, const float *references);
UN_API double un_filter_sample_f64(un_filter *filter, double primary, const double *references);
/* UN_EDIVERGED if the filter has diverged since it was reset. */
UN_API un_status un_filter_status(const un_filter *filter, un_error *err);

UN_API void un_filter_reset(un_filter *filter); /* As new, with the same options. */

/* Weights are `taps` for each reference in turn, the newest sample's first, and then the offset if
 * there is a bias. Setting them resets the filter first. */
UN_API size_t un_filter_weight_count(const un_filter *filter);
UN_API void un_filter_get_weights(un_filter *filter, double *weights);
UN_API un_status un_filter_set_weights(un_filter *filter, const double *weights, un_error *err);

typedef struct {
    double primary, cleaned; /* Mean squares. */
} un_curve_point;

/* The learning curve: *count points, each of *interval samples. Whenever `curve_points` are full,
 * neighbours merge and the interval doubles. The points are valid until the filter's next use. */
UN_API const un_curve_point *un_filter_curve(const un_filter *filter, size_t *count,
                                             uint64_t *interval);

#ifdef __cplusplus
}
#endif
#endif
