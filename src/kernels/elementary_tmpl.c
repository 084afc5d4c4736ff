#include "kernels/elementary.h"
#include "kernels/vmath.h"

UN_INLINE void apply(vec (*function)(vec), real *out, const real *x, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) vstore(out + i, function(vload(x + i)));
    for (; i < count; i++) out[i] = function(vsplat(x[i]))[0];
}

static void logarithms(real *out, const real *x, size_t count) { apply(vlog, out, x, count); }
static void exponentials(real *out, const real *x, size_t count) { apply(vexp, out, x, count); }

static void cos_sin(real *cosine, real *sine, const real *turns, size_t count) {
    size_t i = 0;
    for (; i + LANES <= count; i += LANES) cstore(cosine + i, sine + i, vturn(vload(turns + i)));
    for (; i < count; i++) {
        cvec z = vturn(vsplat(turns[i]));
        cosine[i] = z.re[0], sine[i] = z.im[0];
    }
}

const UN_PRECISION(un_elementary_kernels)
    UN_TABLE(un_elementary) = {.log = logarithms, .exp = exponentials, .cos_sin = cos_sin};
