#include "kernels/evidence.h"
#include "kernels/vmath.h"

static void power(float *out, const float *re, const float *im, size_t count) {
    for (size_t k = 0; k < count; k += LANES) vstore(out + k, cpower(cload(re + k, im + k)));
}

static void level(float *re, float *im, float *const frames[3], float floor, size_t count) {
    for (size_t k = 0; k < count; k += LANES) {
        vec local = vsplat(floor);
        UNROLL for (int d = -2; d <= 2; d++) {
            local += vload(frames[0] + k + d) + vload(frames[1] + k + d) + vload(frames[2] + k + d);
        }
        cstore(re + k, im + k, cscale(cload(re + k, im + k), 1 / vsqrt(local)));
    }
}

static void score(float *out, const float *re, const float *im, float gain, size_t count) {
    for (size_t k = 0; k < count; k += LANES)
        vstore(out + k, vlog(1 + gain * cpower(cload(re + k, im + k))));
}

static void climb(float *total, const float *last, const float *scores, float cost, size_t count) {
    for (size_t k = 0; k < count; k += LANES) {
        vec best = vload(last + k);
        UNROLL for (int d = 1; d <= UN_RIDGE_REACH; d++) {
            best = vmax(best, vmax(vload(last + k - d), vload(last + k + d)) - cost * (float)d);
        }
        vstore(total + k, best + vload(scores + k));
    }
}

const un_evidence_kernels UN_TABLE(un_evidence) = {
    .power = power, .level = level, .score = score, .climb = climb};
