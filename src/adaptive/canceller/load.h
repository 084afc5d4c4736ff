/* Conditions whole signals for the passes: see condition.h. */
#ifndef UN_CANCELLER_LOAD_H
#define UN_CANCELLER_LOAD_H

#include "adaptive/canceller/condition.h"
#include "adaptive/canceller/passes.h"
#include "numeric/forecast.h"

typedef struct {
    size_t hop;
    un_isa isa;
    un_forecaster forecaster;
    double *block;
} un_loader;

void un_loader_init(un_loader *loader, un_arena *arena, size_t hop, un_isa isa);

/* Fills the recording's `primary` and `teaches`, and `present`. Returns the primary's unit. */
double un_load_primary(un_loader *loader, const double *primary, size_t frames,
                       un_recording *recording, float *present);

/* out[0] stands for reference[start], which need not exist. Where the reference ends within the
 * blocks or their margins, it is carried on. Returns false if it is constant there. */
bool un_load_reference(un_loader *loader, const double *reference, size_t frames, ptrdiff_t start,
                       size_t blocks, float *out);

#endif
