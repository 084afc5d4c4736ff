/* Active noise control: drives a loudspeaker so that a microphone hears less of a noise.
 *
 *     un_anc_options options;
 *     un_anc_defaults(&options, sizeof options);
 *     options.model_taps = 64;
 *     un_anc_init(&anc, memory, sizeof memory, &options, &err);
 *     un_anc_set_model(anc, secondary_path, &err);
 *     for (;;) {                                       once for each sample:
 *         play(un_anc_drive(anc, read_reference()));
 *         un_anc_listen(anc, read_microphone());
 *     }
 *
 * The secondary path leads from what un_anc_drive returns to what un_anc_listen gets, converters
 * and buffers included. To measure it, play white noise while the room is quiet, and give it as the
 * reference, and the microphone as the primary, to the un_wiener of unnoise/wiener.h.
 *
 * Scale the signals so that the noise is about as strong in the microphone as in the reference. */
#ifndef UNNOISE_ANC_H
#define UNNOISE_ANC_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct un_anc un_anc;

/* Both are modified filtered-x methods. */
typedef enum {
    /* Learns in a fraction of a second, and mends a model that is a little wrong. A sample costs
     * 1.5 taps^2 products, and up to 5 times that during the first 9 filter lengths. */
    UN_ANC_KALMAN = 0,
    UN_ANC_NLMS = 1 /* A sample costs 4 taps. */
} un_anc_method;

enum { UN_ANC_MOST_TAPS = 65536, UN_ANC_MOST_KALMAN_TAPS = 2048 };

typedef struct {
    uint32_t size;       /* Set by un_anc_defaults. Later versions only append fields. */
    uint32_t isa;        /* A un_isa. Default UN_ISA_BEST. */
    uint32_t model_taps; /* Of the secondary path's model. It has no default. */
    uint32_t method;     /* A un_anc_method. Default UN_ANC_KALMAN. */
    uint32_t taps;       /* Of the control filter. Default 128. */
    uint32_t reserved;
    double step;  /* NLMS: 1e-9 to 1.99. Default 0.1. */
    double limit; /* The most that the loudspeaker is driven either way. Default NaN: no limit. */
} un_anc_options;

UN_API void un_anc_defaults(un_anc_options *options, size_t sizeof_options);
UN_API un_status un_anc_create(un_anc **anc, const un_anc_options *options, un_error *err);
/* Without a heap: lend un_anc_bytes bytes (0 if the options are invalid), at any alignment, for as
 * long as the object is used. */
UN_API size_t un_anc_bytes(const un_anc_options *options);
UN_API un_status un_anc_init(un_anc **anc, void *memory, size_t bytes,
                             const un_anc_options *options, un_error *err);

/* Copies `model_taps` taps, and resets. Until then the loudspeaker stays silent. UN_EDATA if the
 * taps are all zero, or any is not finite. */
UN_API un_status un_anc_set_model(un_anc *anc, const double *taps, un_error *err);

/* Call these two in turn. They never allocate or lock, and to save time leave the processor's
 * subnormal mode as it is. A gap (NaN) in the reference counts as zero, and one in the microphone
 * teaches nothing. */
UN_API double un_anc_drive(un_anc *anc, double reference);
UN_API void un_anc_listen(un_anc *anc, double microphone);

/* The loudspeaker starts muted, while the controller learns. If it later makes the noise 6 dB
 * worse, a guard mutes it and starts afresh, after a silence that doubles each time. */
UN_API bool un_anc_is_muted(const un_anc *anc);
UN_API uint32_t un_anc_guard_trips(const un_anc *anc);
/* `taps` weights, the newest sample's first. The loudspeaker plays minus their output. */
UN_API void un_anc_get_weights(const un_anc *anc, double *weights);

UN_API void un_anc_reset(un_anc *anc);   /* As new, with the same options and model. */
UN_API void un_anc_destroy(un_anc *anc); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif
#endif
