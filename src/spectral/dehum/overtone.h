/* Tells mains hum from a harmonic of a machine that happens to lie near 50 or 60 Hz. */
#ifndef UN_SPECTRAL_DEHUM_OVERTONE_H
#define UN_SPECTRAL_DEHUM_OVERTONE_H

#include "spectral/dehum/family.h"

/* Whether the family just fitted would be removed as mains, but keeps in step with a slower line
 * that is to be left. Overwrites fitter->guess. */
bool un_is_overtone(un_family_fitter *fitter);

#endif
