/* Finds hum and whistles in a live signal, follows them, and subtracts them.
 *
 *     un_dehummer_options options;
 *     un_dehummer_defaults(&options, sizeof options);
 *     options.rate = 48000;
 *     un_dehummer *dehummer;
 *     if (un_dehummer_create(&dehummer, &options, &err) != UN_OK) return;
 *     un_dehummer_process(dehummer, microphone, cleaned, count);
 *     un_dehummer_destroy(dehummer);
 *
 * An object serves one channel. For whole recordings the job "dehum" removes more. */
#ifndef UNNOISE_DEHUM_H
#define UNNOISE_DEHUM_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct un_dehummer un_dehummer;

/* Which lines are removed. In sensor data a steady line may be the very thing being measured. */
typedef enum {
    UN_DEHUM_AUTO = 0,  /* Mains hum; and from sound at 8 kHz or more, lines unlike a held note. */
    UN_DEHUM_MAINS = 1, /* Only 50 or 60 Hz and its harmonics. */
    UN_DEHUM_ALL = 2
} un_dehum_lines;

typedef struct {
    uint32_t size;     /* Set by un_dehummer_defaults. Later versions only append fields. */
    uint32_t isa;      /* A un_isa. Default UN_ISA_BEST. */
    double rate;       /* In Hz, up to 1e6. It has no default. */
    double frequency;  /* Remove only the family within 1% of this, in Hz. Default NaN: search. */
    uint32_t lines;    /* A un_dehum_lines. Default UN_DEHUM_AUTO. */
    uint32_t is_audio; /* 1 if the samples are sound. Default 0. */
} un_dehummer_options;

UN_API void un_dehummer_defaults(un_dehummer_options *options, size_t sizeof_options);
UN_API un_status un_dehummer_create(un_dehummer **dehummer, const un_dehummer_options *options,
                                    un_error *err);
/* Without a heap: lend un_dehummer_bytes bytes (0 if the options are invalid), at any alignment,
 * for as long as the object is used. */
UN_API size_t un_dehummer_bytes(const un_dehummer_options *options);
UN_API un_status un_dehummer_init(un_dehummer **dehummer, void *memory, size_t bytes,
                                  const un_dehummer_options *options, un_error *err);

/* Any count, at any scale; `cleaned` may be `samples`. Until a line is found, the output is the
 * input, bit for bit. A gap (NaN) stays a gap. Never allocates or locks. */
UN_API void un_dehummer_process(un_dehummer *dehummer, const float *samples, float *cleaned,
                                size_t count);
UN_API void un_dehummer_process_f64(un_dehummer *dehummer, const double *samples, double *cleaned,
                                    size_t count);

/* By how many samples the output lags. It is 0, since the hum is predicted. */
UN_API size_t un_dehummer_latency(const un_dehummer *dehummer);
/* The fundamental, in Hz, of each family that is being removed now; 0 past the last. */
UN_API double un_dehummer_frequency(const un_dehummer *dehummer, size_t index);

UN_API void un_dehummer_reset(un_dehummer *dehummer);   /* As new, with the same options. */
UN_API void un_dehummer_destroy(un_dehummer *dehummer); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
#endif
