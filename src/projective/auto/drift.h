/* The shifts of the baseline that come with bursts of noise, as when a muscle moves an electrode.
 */
#ifndef UN_PROJECTIVE_DRIFT_H
#define UN_PROJECTIVE_DRIFT_H

#include "projective/auto/colour.h"

/* Changes `estimate`, but not its mean. `white` is the estimate as it was found, whitened. */
un_status un_reduce_drift(const un_colour *colour, const float *white, double *estimate,
                          un_error *err);

#endif
