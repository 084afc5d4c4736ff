/* The default canceller, for live signals. It has nothing to tune.
 *
 *     un_canceller_options options;
 *     un_canceller_defaults(&options, sizeof options);
 *     options.rate = 48000;
 *     un_canceller *canceller;
 *     if (un_canceller_create(&canceller, &options, &err) != UN_OK) return puts(err.text);
 *     while (capture(primary, reference, count)) {
 *         un_canceller_process_f32(canceller, primary, &reference, cleaned, count);
 *         play(cleaned, count);
 *     }
 *     un_canceller_destroy(canceller);
 *
 * A reference may come up to a second early, but not late. For whole recordings the job "cancel"
 * (job.h) is cleaner, since it can look both ways. */
#ifndef UNNOISE_CANCELLER_H
#define UNNOISE_CANCELLER_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { UN_CANCELLER_MAX_REFERENCES = 64 };

typedef struct un_canceller un_canceller;

typedef struct {
    uint32_t size;       /* Set by un_canceller_defaults. Later versions only append fields. */
    uint32_t references; /* 1 to 64. Default 1. */
    uint32_t isa;        /* A un_isa. Default UN_ISA_BEST. */
    /* The filter starts with 12 blocks (16 ms each, or 16 samples under 1 kHz) and grows up to this
     * many if the echo is longer. Time and memory go with the square. 4 to 64. Default 36. */
    uint32_t longest;
    double rate; /* Samples a second, 1e-9 to 1e12. There is no default. */
} un_canceller_options;

UN_API void un_canceller_defaults(un_canceller_options *options, size_t sizeof_options);
UN_API un_status un_canceller_create(un_canceller **canceller, const un_canceller_options *options,
                                     un_error *err);
/* Or lend un_canceller_bytes(options) bytes, at any alignment, for as long as it is used. */
UN_API size_t un_canceller_bytes(const un_canceller_options *options); /* 0 if they are invalid. */
UN_API un_status un_canceller_init(un_canceller **canceller, void *memory, size_t bytes,
                                   const un_canceller_options *options, un_error *err);
UN_API void un_canceller_reset(un_canceller *canceller);   /* As new, with the same options. */
UN_API void un_canceller_destroy(un_canceller *canceller); /* Accepts NULL. Frees no lent memory. */

/* By how many samples `cleaned` lags: under 32 ms, or 31 samples at rates under 1 kHz. The first
 * that many are zero. To get the last ones out, feed that many gaps. */
UN_API size_t un_canceller_latency(const un_canceller *canceller);

/* cleaned = primary minus what the references predict of it. `references` holds a pointer for each.
 * Any count and any scale; `cleaned` may be one of the inputs. A gap (NaN) teaches nothing and
 * stays a gap. Never allocates or locks. The work is done a block at a time, in the call that fills
 * it. */
UN_API void un_canceller_process_f32(un_canceller *canceller, const float *primary,
                                     const float *const *references, float *cleaned, size_t count);
UN_API void un_canceller_process_f64(un_canceller *canceller, const double *primary,
                                     const double *const *references, double *cleaned,
                                     size_t count);

/* What it has found so far. */
typedef struct {
    double short_share, long_share; /* Of the time that each filter was in use, 0 to 1. */
    /* How far the level fell, averaged in dB over time and frequency. Unlike the fall in power, it
     * shows noise that was removed under a much louder signal. */
    double mean_drop_db;
    double drift_ppm; /* How fast the delay grows, in samples a million. */
    size_t length;    /* Of the long filter, in samples. */
} un_canceller_findings;

UN_API un_canceller_findings un_canceller_found(const un_canceller *canceller);
/* By how many samples the noise now reaches the primary after a reference, counted from 0. False
 * if no lag stands out. */
UN_API bool un_canceller_delay(const un_canceller *canceller, size_t reference, ptrdiff_t *lag);

#ifdef __cplusplus
}
#endif
#endif
