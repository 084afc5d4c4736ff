/* What the job needs of a streaming dehummer, beyond unnoise/dehum.h. */
#ifndef UN_SPECTRAL_DEHUM_LIVE_H
#define UN_SPECTRAL_DEHUM_LIVE_H

#include "spectral/dehum/hum.h"

/* All the families that have been found since the start. */
const un_hum_findings *un_dehummer_findings(const un_dehummer *dehummer);

#endif
