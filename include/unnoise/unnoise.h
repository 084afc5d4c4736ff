/* unnoise: removes noise from sound, ECG/EEG and sensor recordings. This header brings in all. */
#ifndef UNNOISE_UNNOISE_H
#define UNNOISE_UNNOISE_H

#include "base.h"
#include "job.h"
#include "option.h"
#include "stream.h"

#endif
