/* One fixed filter for a whole recording, as long as it needs to be. Where the wanted signal never
 * pauses, the long filter's freedom only costs, and this comes nearer.
 *
 * It is solved by least squares, with each frequency weighted by one over the residue's power. */
#ifndef UN_CANCELLER_STEADY_H
#define UN_CANCELLER_STEADY_H

#include "adaptive/canceller/passes.h"
#include "adaptive/canceller/residue.h"

enum { UN_STEADY_MOST_REFERENCES = 8 }; /* Each needs two transforms of the whole in memory. */

typedef struct {
    un_residue residue;
    size_t references, lead, most_taps; /* The first `lead` taps look ahead. */
    size_t margin; /* Over which a reference fades, beyond the samples that the taps reach. */
    size_t *taps;  /* For each reference, how many are in use. */
    float present; /* How many samples of the primary are. */
    float *shares; /* For each reference, how much of it lies beside those. */
    float *x, *responses;     /* A spectrum for each reference. */
    float *weights, *product; /* A row and a spectrum. */
    double *own, *cross, *reversed, *solution, *work;
    un_isa isa;
} un_steady;

/* The memory must be zeroed. */
void un_steady_init(un_steady *s, un_arena *arena, size_t hop, size_t references, size_t blocks,
                    size_t most_taps, un_isa isa);

/* The first weights come from s->residue as it stands. Writes the noise estimate. */
un_status un_steady_fit(un_steady *s, const un_recording *recording, const float *present,
                        float *estimate, const un_machine *machine, un_error *err);

/* The most taps of any reference, and those of all. */
size_t un_steady_length(const un_steady *s);
size_t un_steady_weight_count(const un_steady *s);

#endif
