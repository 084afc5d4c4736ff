/* The long filter in a stream: it sizes its own prior, holds back an early reference, grows with
 * the echo, and learns from the error of the response that is really applied. */
#ifndef UN_CANCELLER_LIVE_LONG_H
#define UN_CANCELLER_LIVE_LONG_H

#include "adaptive/canceller/follower.h"
#include "adaptive/canceller/inlet.h"
#include "adaptive/canceller/response.h"
#include "adaptive/canceller/tail.h"

typedef struct {
    un_frame_cache frames;
    un_follower follower;
    double power, cross_sum, square_sum; /* For the regression of the primary's power on this. */
    double gain, prior_gain;             /* Its result, and the one that the prior stands on. */
} un_live_reference;

typedef struct {
    size_t hop, reference_count, most_lags;
    un_stft stft;
    un_tracker tracker;
    un_tail tail;
    un_response response;
    un_live_reference *references;
    int64_t frame;
    size_t open_frames;    /* For so long the loop stays open. */
    double steady_ppm;     /* The drift, averaged over seconds. */
    double staleness;      /* How far the tracker has moved on from the response. */
    double response_delay; /* The tracker's delay when the response was made. */
    const float **x, **ends;
    int64_t *end_blocks;
    float *primary, *applied, *row;
} un_live_long;

/* How many blocks of each reference it needs to be kept. */
size_t un_live_long_reach(size_t most_lags);

/* The memory must be zeroed. Reset it before use. */
void un_live_long_init(un_live_long *f, un_arena *arena, size_t hop, size_t references,
                       size_t most_lags, un_isa isa);
void un_live_long_reset(un_live_long *f);

/* Works on the block before the inlets' newest; inlets[0] is the primary's. `present` marks the
 * samples of the frame that ends with that block, and is NULL if it teaches nothing. The noise in
 * the block comes twice: as forecast before learning from it, and as estimated after. Returns true
 * if the filter has had to start again. */
bool un_live_long_step(un_live_long *f, const un_inlet *inlets, const float *present,
                       float *forecast, float *estimate);

/* The lag of the strongest echo of a reference, in samples. */
un_delay un_live_long_delay(const un_live_long *f, size_t reference);

#endif
