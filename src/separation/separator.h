/* What the parts of the separator share, and what its job needs beside the public calls. */
#ifndef UN_SEPARATION_SEPARATOR_H
#define UN_SEPARATION_SEPARATOR_H

#include "separation/room/room.h"
#include "unnoise/option.h"
#include "unnoise/separate.h"

struct un_separator {
    un_pool pool;
    un_isa isa;
    un_separation found;
    /* The arrays of `found`. */
    bool *used;
    double *mean, *rms, *unmixing, *mixing;
    uint32_t *heard_in;

    double *gain;      /* As in un_whitening. */
    double *precision; /* The inverse covariance of the channels times their gains, at any scale. */

    /* For IVA, which works on this many whitened components. */
    size_t components;
    double *white, *colour;
    un_room room;
    uint32_t *order; /* For each source: which of the room's it is. */
};

/* A job has options of its own for the first rows. */
enum { UN_SEPARATOR_LIBRARY_ROWS = 4 };
extern const un_option un_separator_table[];
extern const char *const un_separate_method_names[];

/* Whether options that are each in range suit this many channels. */
un_status un_separator_check(size_t channels, const un_separator_options *options, un_error *err);
/* `options` must have been checked; its `isa` and `threads` are not looked at. */
un_status un_separator_fit(un_separator **separator, const un_recording *recording,
                           const un_separator_options *options, const un_effort *effort,
                           un_error *err);

/* These give each source the amplitude and the sign that it has in `channel`, from 0, and put the
 * sources in order. `unmixing` acts on the first found.sources components. */
un_status un_place_instantaneous(un_separator *s, const un_whitening *whitening,
                                 const double *unmixing, uint32_t channel, un_error *err);
un_status un_place_in_room(un_separator *s, const un_whitening *whitening, uint32_t channel,
                           un_error *err);

/* The filter from the room's source k to a channel times its gain. */
void un_room_response(const un_separator *s, size_t k, size_t channel, float *spectrum);

#endif
