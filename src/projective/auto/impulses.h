/* Finds single samples that are far from what similar places predict, and mends them. */
#ifndef UN_PROJECTIVE_IMPULSES_H
#define UN_PROJECTIVE_IMPULSES_H

#include "projective/auto/record.h"

/* Marks the impulses, and puts a prediction in their place and in that of each short gap. Spikes
 * that are very few, that similar places have too, or that form a regular train, are taken to
 * belong to the signal. */
un_status un_mend_impulses(un_record *record, un_error *err);

#endif
