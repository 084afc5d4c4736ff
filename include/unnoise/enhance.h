/* The adaptive line enhancer: splits a signal into its tones and the rest.
 *
 * An NLMS filter predicts each sample from those `delay` and more before it. Only what repeats
 * itself can be predicted that far: the tones. To remove hum, unnoise/dehum.h does better.
 *
 * With UN_KEEP_BROADBAND and the default step, drift under about 25 Hz stays, and the prediction is
 * subtracted only while it fits the signal. */
#ifndef UNNOISE_ENHANCE_H
#define UNNOISE_ENHANCE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct un_enhancer un_enhancer;

typedef enum { UN_KEEP_BROADBAND = 0, UN_KEEP_TONES = 1 } un_enhancer_keep;

typedef struct {
    uint32_t size;  /* Set by un_enhancer_defaults. Later versions only append fields. */
    uint32_t isa;   /* A un_isa. Default UN_ISA_BEST. */
    double rate;    /* In Hz. It has no default, and serves only to choose those below. */
    uint32_t keep;  /* A un_enhancer_keep. Default UN_KEEP_BROADBAND. */
    uint32_t delay; /* In samples, 1 to 2^20. The default, 0, is 50 ms, but 50 or more. */
    uint32_t taps;  /* 1 to 65536. The default, 0, is 64 ms, but 64 to 8192. */
    uint32_t reserved;
    double step; /* Of the NLMS, 1e-9 to 1.99. The default, NaN, is 8 / rate, at most 0.008. */
} un_enhancer_options;

UN_API void un_enhancer_defaults(un_enhancer_options *options, size_t sizeof_options);
UN_API un_status un_enhancer_create(un_enhancer **enhancer, const un_enhancer_options *options,
                                    un_error *err);
/* Without a heap: lend un_enhancer_bytes bytes (0 if the options are invalid), at any alignment,
 * for as long as the object is used. */
UN_API size_t un_enhancer_bytes(const un_enhancer_options *options);
UN_API un_status un_enhancer_init(un_enhancer **enhancer, void *memory, size_t bytes,
                                  const un_enhancer_options *options, un_error *err);

/* Any count; `kept` may be `samples`. There is no latency. A constant offset stays with the
 * broadband part, and a gap (NaN) stays a gap, as digital silence stays silent.
 * Never allocates or locks. */
UN_API un_status un_enhancer_process_f64(un_enhancer *enhancer, const double *samples, double *kept,
                                         size_t count, un_error *err);

/* The options in force, with the defaults worked out. */
UN_API const un_enhancer_options *un_enhancer_settings(const un_enhancer *enhancer);
/* `taps` weights. The first multiplies the sample `delay` before the one that is predicted. */
UN_API void un_enhancer_get_weights(un_enhancer *enhancer, double *weights);

UN_API void un_enhancer_reset(un_enhancer *enhancer);   /* As new, with the same options. */
UN_API void un_enhancer_destroy(un_enhancer *enhancer); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
#endif
