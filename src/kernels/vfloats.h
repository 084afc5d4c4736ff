/* For kernels that compute in double on arrays of floats. */
#ifndef UN_KERNELS_VFLOATS_H
#define UN_KERNELS_VFLOATS_H

#include "kernels/vec.h"

typedef float floats
    __attribute__((vector_size(UN_VEC_BYTES / 2), aligned(sizeof(float)), may_alias));

#define WIDENED(i, from) (from)[i]
UN_INLINE vec load_floats(const float *from) { return (vec){EACH_LANE(WIDENED, from)}; }
UN_INLINE void store_floats(float *to, vec v) {
    *(floats *)to = __builtin_convertvector(v, floats);
}

#endif
