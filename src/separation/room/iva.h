/* Independent vector analysis at one frame length: an unmixing matrix for each bin. */
#ifndef UN_SEPARATION_ROOM_IVA_H
#define UN_SEPARATION_ROOM_IVA_H

#include "kernels/iva.h"
#include "numeric/stft.h"
#include "separation/effort.h"

/* Rows of floats with at least a frame of zeros on both sides. */
typedef struct {
    float *samples;
    size_t count, length, stride;
} un_signals;

/* What one source needs to go to the time domain and back, on a thread of its own. */
typedef struct {
    un_stft stft;
    float *re, *im, *power, *gain;
} un_iva_lane;

typedef struct {
    const un_machine *machine;
    const un_iva_kernels *kernels;
    size_t count, inputs; /* Sources, and the signals that they are made from. */
    size_t size, bins, bands, frames;
    float *sources, *mixing, *weights; /* Band by band. */
    un_iva_lane *lanes;
    un_pool pool;
} un_iva;

/* How a source's variance is estimated from its spectrogram: see `weigh` and `scatter_power`. */
typedef struct {
    size_t bins;
    bool three_frames;
    float leak, floor;
} un_smoothing;

/* Test pool->failed afterwards. */
un_signals un_signals_take(un_pool *pool, size_t count, size_t length, size_t longest_frame);

/* Starts with the sources equal to the input. Call un_iva_free even after a failure. */
un_status un_iva_init(un_iva *iva, const un_signals *input, size_t size, const un_machine *machine,
                      un_error *err);
void un_iva_free(un_iva *iva);
un_band un_iva_band(const un_iva *iva, size_t index);

/* An iteration of AuxIVA: a source's variance is that of its whole frame. */
un_status un_iva_sweep_by_frames(un_iva *iva, un_error *err);
/* Iterations with the variances that `guide` has around each point of its spectrogram. */
un_status un_iva_sweep_by_guide(un_iva *iva, const un_signals *guide, un_smoothing smoothing,
                                unsigned sweeps, un_error *err);
/* The sources as they are heard in the sum of the inputs times `listener`. */
un_status un_iva_resynthesise(un_iva *iva, const float *listener, const un_signals *output,
                              un_error *err);

/* Puts each bin's sources in the order in which their shares of the power rise and fall together.
 */
un_status un_iva_align(un_iva *iva, un_error *err);

#endif
