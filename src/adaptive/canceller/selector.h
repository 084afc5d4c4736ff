/* Chooses among no filter, the short one and the long one, as a Markov chain that rarely switches.
 * A filter must earn its place, so a primary with nothing to remove is left alone. */
#ifndef UN_CANCELLER_SELECTOR_H
#define UN_CANCELLER_SELECTOR_H

#include "numeric/stft.h"
#include "unnoise/canceller.h"

enum { UN_UNTOUCHED, UN_SHORT, UN_LONG, UN_CANDIDATES };

/* A number for each candidate. */
typedef struct {
    double of[UN_CANDIDATES];
} un_ballot;

typedef struct {
    size_t hop;
    un_stft stft;
    float *residual, *spectrum;
    float *easing;      /* How much of the last block's blend is left at each sample. */
    un_ballot blend;    /* At the end of the last block. */
    double loudest;     /* The energy of the primary's loudest recent block. */
    double offset_cost; /* The part of the last cost that came from the lowest band. */
    bool started;
} un_selector;

extern const un_ballot un_first_belief;

/* The memory must be zeroed. */
void un_selector_init(un_selector *s, un_arena *arena, size_t hop, un_isa isa);

/* The mean log power, over bands, of what `estimate` (or NULL) leaves of the primary in a block and
 * the one before it. `present` is 0 at the primary's gaps and 1 elsewhere. `mean` is taken from
 * what is left. */
double un_selector_cost(un_selector *s, const float *primary, const float *estimate,
                        const float *present, float mean);

/* The belief after a block with these costs. */
un_ballot un_selector_update(const un_selector *s, un_ballot belief, un_ballot costs);
/* Joins the belief from the past with the one from the future. */
un_ballot un_selector_join(un_ballot past, un_ballot future);

/* What the filters have done over many blocks. Start from {0}. */
typedef struct {
    un_ballot use;
    double drop;
} un_selector_tally;

void un_tally_block(un_selector_tally *tally, un_ballot belief, un_ballot costs);
/* Fills in the shares and the drop. */
un_canceller_findings un_tally_findings(const un_selector_tally *tally);

/* Blends one block of the two estimates, easing toward `belief`. A share near 0 or 1 is made exact.
 * Returns false if there is nothing to subtract, or if that would make a burst. */
bool un_selector_blend(un_selector *s, un_ballot belief, const float *primary,
                       const float *by_short, const float *by_long, const float *present,
                       float *out);

#endif
