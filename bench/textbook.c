#include "textbook.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

static const float EPSILON = 1e-6F;

static inline float dot(const float *a, const float *b, int count) {
    float sum = 0;
    for (int k = 0; k < count; k++) sum += a[k] * b[k];
    return sum;
}

/* The taps are a window that slides along the reference, which is faster than any delay line. */
static inline __attribute__((always_inline)) void descend(const textbook_job *job, bool normalise) {
    int taps = job->taps;
    float *restrict weights = __builtin_assume_aligned(job->memory, 64);
    memset(weights, 0, taps * sizeof *weights);
    const float *window = job->reference - taps, *primary = job->primary, step = (float)job->step;
    float *cleaned = job->cleaned;
    double energy = 0;
    for (size_t n = 0, count = job->count; n < count; n++) {
        double leaving = *window++, entering = window[taps - 1];
        energy += entering * entering - leaving * leaving;
        float error = cleaned[n] = primary[n] - dot(weights, window, taps);
        float gain = error * (normalise ? step / (fabsf((float)energy) + EPSILON) : step);
        for (int k = 0; k < taps; k++) weights[k] += gain * window[k];
    }
}

static void lms(void *job) { descend(job, false); }
static void nlms(void *job) { descend(job, true); }

typedef struct {
    float *weights, *line; /* The line is stored twice, so that it never wraps. */
    int taps, newest;
    float step;
    double energy;
    bool normalise;
} live_filter;

__attribute__((noinline)) static float one_sample(live_filter *f, float primary, float reference) {
    int taps = f->taps;
    f->newest = (f->newest ? f->newest : taps) - 1;
    float *restrict weights = f->weights, *restrict x = f->line + f->newest, step = f->step;
    if (f->normalise) {
        f->energy += (double)reference * reference - (double)x[0] * x[0];
        step /= fabsf((float)f->energy) + EPSILON;
    }
    x[0] = x[taps] = reference;
    float error = primary - dot(weights, x, taps), gain = step * error;
    for (int k = 0; k < taps; k++) weights[k] += gain * x[k];
    return error;
}

static void by_one(const textbook_job *job, bool normalise) {
    float *memory = memset(job->memory, 0, 3 * sizeof(float) * job->taps);
    live_filter f = {memory, memory + job->taps, job->taps, 0, (float)job->step, 0, normalise};
    for (size_t n = 0; n < job->count; n++)
        job->cleaned[n] = one_sample(&f, job->primary[n], job->reference[n]);
}

static void lms_by_one(void *job) { by_one(job, false); }
static void nlms_by_one(void *job) { by_one(job, true); }

/* P loses the square of one scaled vector, which keeps it symmetric to the bit. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define RLS(name, real, root)                                                                      \
    static void name(void *context) {                                                              \
        const textbook_job *job = context;                                                         \
        size_t taps = job->taps, size = taps * job->references, room = (size + 15) / 16 * 16;      \
        memset(job->memory, 0, (size * size + 3 * room) * sizeof(real));                           \
        real *restrict w = __builtin_assume_aligned(job->memory, 64);                              \
        real *restrict x = w + room, *restrict px = x + room, *restrict p = px + room;             \
        real lambda = (real)job->step, inverse = 1 / lambda;                                       \
        for (size_t i = 0; i < size; i++) p[i * (size + 1)] = 100;                                 \
        for (size_t n = 0; n < job->count; n++) {                                                  \
            for (size_t r = 0; r < (size_t)job->references; r++) {                                 \
                const float *window = job->reference + r * job->stride + n + 1 - taps;             \
                for (size_t k = 0; k < taps; k++) x[r * taps + k] = window[k];                     \
            }                                                                                      \
            real error = job->primary[n], divisor = lambda;                                        \
            for (size_t i = 0; i < size; i++) {                                                    \
                real sum = 0;                                                                      \
                for (size_t k = 0; k < size; k++) sum += p[i * size + k] * x[k];                   \
                px[i] = sum, divisor += sum * x[i], error -= w[i] * x[i];                          \
            }                                                                                      \
            job->cleaned[n] = (float)error;                                                        \
            real shrink = 1 / root(divisor);                                                       \
            for (size_t i = 0; i < size; i++) w[i] += error * shrink * (px[i] *= shrink);          \
            for (size_t i = 0; i < size; i++)                                                      \
                for (size_t k = 0; k < size; k++)                                                  \
                    p[i * size + k] = (p[i * size + k] - px[i] * px[k]) * inverse;                 \
        }                                                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RLS(rls_f32, float, sqrtf)
RLS(rls_f64, double, sqrt)

#ifdef __clang__
#define THIS_BUILD textbook_clang
#else
#define THIS_BUILD textbook_gcc
#endif
const textbook_build THIS_BUILD = {lms, nlms, lms_by_one, nlms_by_one, rls_f32, rls_f64};
