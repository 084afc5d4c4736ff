/* The steps that live and whole-file suppression share. Each works on one frame. */
#ifndef UN_SPECTRAL_SUPPRESS_STEPS_H
#define UN_SPECTRAL_SUPPRESS_STEPS_H

#include "kernels/convert.h"
#include "numeric/stft.h"
#include "spectral/suppress/ceiling.h"
#include "unnoise/option.h"

enum { UN_SUPPRESS_OVERLAP = 4 }; /* Hops in a frame. */
enum { UN_SUPPRESS_HIGHEST_RATE = 1000000, UN_SUPPRESS_MOST_DEPTH = 60 };

#define UN_DEPTH_OPTION(owner)                                                                     \
    {                                                                                              \
        .name = "depth", .type = UN_OPT_REAL, .offset = offsetof(owner, depth), .def = 25,         \
        .max = UN_SUPPRESS_MOST_DEPTH, .value_name = "DB",                                         \
        .help = "the most that the noise is lowered, in dB",                                       \
        .advice = "Lower it for a more natural background; raise it for quieter pauses."           \
    }

typedef struct {
    float *cepstrum, *memory; /* For each lag. */
    bool has_begun;           /* Clear it to start afresh. */
} un_speech_smoother;

/* Spectra and cepstra are arrays of stft.stride floats. */
typedef struct {
    un_stft stft;
    const un_suppress_kernels *kernels;
    const un_convert_kernels *convert;
    un_noise_ceiling ceiling;
    float least_gain;

    size_t frames_learnt;
    float *noise, *stuck; /* The tracker. */

    size_t first_pitch, end_pitch, peak_width, peak_reach; /* In lags. */
    un_speech_smoother speech;
    float *usual_memory;

    float *power, *zeros, *scratch[2], *folded;
} un_suppress_steps;

size_t un_suppress_frame_size(double rate);

void un_speech_smoother_init(un_speech_smoother *smoother, un_arena *arena, size_t stride);
/* The memory must come zeroed. */
void un_suppress_steps_init(un_suppress_steps *steps, un_arena *arena, double rate, double depth,
                            un_isa isa);
void un_suppress_steps_reset(un_suppress_steps *steps);
void un_suppress_set_depth(un_suppress_steps *steps, double depth);

/* Writes a hop of (samples - centre) scale, with zeros for gaps. A hop of digital silence or of
 * mostly gaps says nothing of the noise: it gives zeros and false. */
bool un_suppress_load_hop(const un_suppress_steps *steps, const double *samples, double centre,
                          double scale, float *hop);

/* Moves steps->noise on by the frame in steps->power. */
void un_suppress_track(un_suppress_steps *steps);
/* The cepstrum of what `noise` leaves of steps->power: stft.size lags, of which half matter. */
void un_suppress_cepstrum(un_suppress_steps *steps, const float *noise, float *cepstrum);
/* The lag of the voice's pitch, or 0. */
size_t un_suppress_pitch(const un_suppress_steps *steps, const float *cepstrum);
void un_suppress_smooth(const un_suppress_steps *steps, un_speech_smoother *smoother,
                        const float *cepstrum, size_t pitch);
/* Adds the part of a spectrum that is to be removed to a frame of samples. Spoils the spectrum.
 * The speech is taken to be the mean of two smoothed cepstra. */
void un_suppress_add_noise(un_suppress_steps *steps, const float *one, const float *other,
                           const float *noise, float *re, float *im, float *sum);

#endif
