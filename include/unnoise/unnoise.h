/* unnoise: removes noise from sound, ECG/EEG and sensor recordings. This header brings in all. */
#ifndef UNNOISE_UNNOISE_H
#define UNNOISE_UNNOISE_H

#include "anc.h"
#include "base.h"
#include "canceller.h"
#include "dehum.h"
#include "enhance.h"
#include "filter.h"
#include "job.h"
#include "option.h"
#include "project.h"
#include "refine.h"
#include "report.h"
#include "separate.h"
#include "stream.h"
#include "suppress.h"
#include "wiener.h"

#endif
