/* The Wiener filter: the fixed weights that leave the least error in a recording.
 *
 *     un_wiener_create(&wiener, &options, &err);
 *     un_wiener_add_f32(wiener, primary, &reference, count);      as often as needed
 *     un_wiener_solve(wiener, weights, &fit, &err);
 *     un_filter_set_weights(filter, weights, &err);               a un_filter with step 0
 *
 * A sample costs about 2 taps multiply-adds; the solution costs taps^3 / 6, and taps^2 doubles. */
#ifndef UNNOISE_WIENER_H
#define UNNOISE_WIENER_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { UN_WIENER_MOST_TAPS = 8192 }; /* Of all references together. */

typedef struct {
    uint32_t size;       /* Set by un_wiener_defaults. Later versions only append fields. */
    uint32_t isa;        /* A un_isa. */
    uint32_t taps;       /* For each reference. Default 64. */
    uint32_t references; /* 1 to 1024. Default 1. */
    uint32_t bias;       /* 1 to fit a constant offset too. */
} un_wiener_options;

typedef struct {
    double least_error; /* The mean square that the weights leave. */
    uint64_t samples;   /* That were fitted: those free of gaps. */
    size_t rank;        /* If it is less than the number of weights, others fit as well. */
} un_wiener_fit;

typedef struct un_wiener un_wiener;

UN_API void un_wiener_defaults(un_wiener_options *options, size_t sizeof_options);
UN_API un_status un_wiener_create(un_wiener **wiener, const un_wiener_options *options,
                                  un_error *err);
UN_API void un_wiener_destroy(un_wiener *wiener); /* Accepts NULL. Never frees lent memory. */
/* Without a heap: lend un_wiener_bytes bytes, at any alignment, while the object is in use. */
UN_API size_t un_wiener_bytes(const un_wiener_options *options); /* 0 if they are invalid. */
UN_API un_status un_wiener_init(un_wiener **wiener, void *memory, size_t bytes,
                                const un_wiener_options *options, un_error *err);

/* As for un_filter, the taps start at zero, and a sample whose primary or taps hold a gap (NaN) is
 * left out. Sums are kept in double for both. Any chunking gives the same bits. */
UN_API void un_wiener_add_f32(un_wiener *wiener, const float *primary,
                              const float *const *references, size_t count);
UN_API void un_wiener_add_f64(un_wiener *wiener, const double *primary,
                              const double *const *references, size_t count);

/* Gives the best weights, and of several such the shortest, in the order of un_filter_get_weights.
 * That uses up the sums, so the object is then as new. UN_EDATA if they have overflowed. */
UN_API un_status un_wiener_solve(un_wiener *wiener, double *weights, un_wiener_fit *fit,
                                 un_error *err);
UN_API void un_wiener_reset(un_wiener *wiener); /* As new, with the same options. */

#ifdef __cplusplus
}
#endif
#endif
