/* Fits one family to a stretch of one channel, in pieces between its steps, and judges it. */
#ifndef UN_SPECTRAL_DEHUM_FAMILY_H
#define UN_SPECTRAL_DEHUM_FAMILY_H

#include "spectral/dehum/fit.h"
#include "spectral/dehum/search.h"

typedef struct {
    un_hum_fit fit;
    un_hum_span whole;
    double *phase; /* At each knot: first the guess, then the result. */
    double *guess;
    float *hum, *piece;
    bool is_member[UN_HUM_HARMONICS];

    un_hum_family family;
    double turns, seconds; /* In the pieces that hold hum. */
    bool is_accepted, may_be_a_note;
    int cuts_left;
} un_family_fitter;

void un_family_fitter_init(un_family_fitter *fitter, un_arena *arena, const un_hum_plan *plan,
                           size_t most);

/* Both return whether the family is there, and then leave fitter->family and fitter->hum. */
bool un_fit_candidate(un_family_fitter *fitter, const un_hum_candidate *candidate,
                      const float *samples, size_t count);
/* On another channel, with the phase of the last candidate. */
bool un_fit_follower(un_family_fitter *fitter, const float *samples);

/* The last candidate's mean frequency between two samples. */
double un_family_frequency(const un_family_fitter *fitter, size_t from, size_t to);

#endif
