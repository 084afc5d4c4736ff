/* The float interface of a streaming object that works on doubles. */
#ifndef UN_SPECTRAL_STREAM_F32_H
#define UN_SPECTRAL_STREAM_F32_H

#include "unnoise/base.h"

/* `cleaned` may be `samples`. */
typedef void un_stream_fn(void *object, const double *samples, double *cleaned, size_t count);

void un_stream_f32(un_stream_fn *run, void *object, const float *samples, float *cleaned,
                   size_t count, un_isa isa);

#endif
