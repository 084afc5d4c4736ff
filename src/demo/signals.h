/* Seeded synthetic signals for demonstrations, benchmarks and tests. Rates are in Hz. */
#ifndef UN_DEMO_SIGNALS_H
#define UN_DEMO_SIGNALS_H

#include "unnoise/base.h"

/* These fill `count` samples with a mean square of 1. Each kind draws its own sequence from a seed,
 * so a voice and a noise of one seed are unrelated. */
void un_make_white(double *out, size_t count, uint64_t seed); /* Gaussian. */
void un_make_pink(double *out, size_t count, uint64_t seed);  /* Level below rate / 1000. */
/* Vowels and hisses in words, with pauses 60 dB down. Odd seeds speak higher than even ones. */
void un_make_voice(double *out, size_t count, double rate, uint64_t seed);
/* A plucked tune over chords and a bass. */
void un_make_music(double *out, size_t count, double rate, uint64_t seed);
/* The harmonics of a firing rate that swings between 50 and 70 Hz, over a rumble. */
void un_make_engine(double *out, size_t count, double rate, uint64_t seed);

/* Uniform from -peak to peak. */
void un_make_uniform(double *out, size_t count, double peak, uint64_t seed);

/* A room's response of unit energy: a direct sound after 2 ms, then a diffuse tail as strong, which
 * falls by 60 dB in `t60` seconds. un_room_length gives the taps that hold 45 dB of that fall. */
size_t un_room_length(double rate, double t60);
void un_make_room(double *out, size_t taps, double rate, double t60, uint64_t seed);

/* The first `count` samples of `in` through `path`. `out` must not overlap `in`. */
un_status un_convolve(double *out, const double *in, size_t count, const double *path, size_t taps,
                      un_error *err);

/* Silence stays as it is. */
void un_scale_to_rms(double *samples, size_t count, double rms);
void un_scale_to_peak(double *samples, size_t count, double peak);
double un_peak(const double *samples, size_t count);

/* For the makers: the sequence of a seed that each draws from. Other numbers would give
 * other signals, and change the documented figures. */
enum {
    UN_DRAW_WHITE = 101,
    UN_DRAW_PINK,
    UN_DRAW_UNIFORM,
    UN_DRAW_ROOM,
    UN_DRAW_VOICE = 106,
    UN_DRAW_MUSIC
};

#endif
