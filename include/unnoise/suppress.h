/* Suppresses steady noise, such as hiss or a fan, under live speech.
 *
 *     un_suppressor_options options;
 *     un_suppressor_defaults(&options, sizeof options);
 *     options.rate = 48000;
 *     un_suppressor *suppressor;
 *     if (un_suppressor_create(&suppressor, &options, &err) != UN_OK) return;
 *     un_suppressor_process(suppressor, microphone, cleaned, count);
 *     un_suppressor_destroy(suppressor);
 *
 * An object serves one channel. For whole recordings the job "suppress" is a little better. */
#ifndef UNNOISE_SUPPRESS_H
#define UNNOISE_SUPPRESS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct un_suppressor un_suppressor;

typedef struct {
    uint32_t size; /* Set by un_suppressor_defaults. Later versions only append fields. */
    uint32_t isa;  /* A un_isa. Default UN_ISA_BEST. */
    double rate;   /* In Hz, 1 to 1e6. It has no default. */
    double depth;  /* The most that noise is lowered, in dB, 0 to 60. Default 25. */
} un_suppressor_options;

UN_API void un_suppressor_defaults(un_suppressor_options *options, size_t sizeof_options);
UN_API un_status un_suppressor_create(un_suppressor **suppressor,
                                      const un_suppressor_options *options, un_error *err);
/* Without a heap: lend un_suppressor_bytes bytes (0 if the options are invalid), at any alignment,
 * for as long as the object is used. */
UN_API size_t un_suppressor_bytes(const un_suppressor_options *options);
UN_API un_status un_suppressor_init(un_suppressor **suppressor, void *memory, size_t bytes,
                                    const un_suppressor_options *options, un_error *err);

/* Any count, at any scale; `cleaned` may be `samples`. Until steady noise is heard, the output is
 * the delayed input, bit for bit. A gap (NaN) stays a gap. Never allocates or locks. */
UN_API void un_suppressor_process(un_suppressor *suppressor, const float *samples, float *cleaned,
                                  size_t count);
UN_API void un_suppressor_process_f64(un_suppressor *suppressor, const double *samples,
                                      double *cleaned, size_t count);

/* By how many samples the output lags: about 32 ms. That many gaps flush it. */
UN_API size_t un_suppressor_latency(const un_suppressor *suppressor);
/* Whether steady noise has been heard and lowered since the start. */
UN_API bool un_suppressor_has_acted(const un_suppressor *suppressor);
/* Changes the depth while running. It is held to its range. */
UN_API void un_suppressor_set_depth(un_suppressor *suppressor, double depth);

UN_API void un_suppressor_reset(un_suppressor *suppressor);   /* As new, with the same options. */
UN_API void un_suppressor_destroy(un_suppressor *suppressor); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
#endif
