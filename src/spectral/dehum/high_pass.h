/* A fourth-order Butterworth high-pass, which keeps drift and slow waves out of the fits. */
#ifndef UN_SPECTRAL_DEHUM_HIGH_PASS_H
#define UN_SPECTRAL_DEHUM_HIGH_PASS_H

#include <math.h>

#include "base/common.h"

typedef struct {
    double gain, feedback[2];
    double in[2], out[2]; /* The newest first. */
} un_biquad;

typedef struct {
    un_biquad stages[2];
} un_high_pass;

/* As if the input had always been `first`. */
static inline un_high_pass un_high_pass_start(double corner, double rate, double first) {
    un_high_pass filter;
    double k = tan(UN_PI * corner / rate);
    for (int i = 0; i < 2; i++) {
        double damping = 2 * cos(UN_PI * (2 * i + 1) / 8), gain = 1 / (1 + damping * k + k * k);
        filter.stages[i] = (un_biquad){
            .gain = gain, .feedback = {2 * (1 - k * k) * gain, (damping * k - 1 - k * k) * gain}};
    }
    filter.stages[0].in[0] = filter.stages[0].in[1] = first;
    return filter;
}

static inline double un_biquad_step(un_biquad *f, double x) {
    double y = f->gain * ((x - f->in[0]) - (f->in[0] - f->in[1])) + f->feedback[1] * f->out[1] +
               f->feedback[0] * f->out[0];
    f->in[1] = f->in[0], f->in[0] = x;
    f->out[1] = f->out[0], f->out[0] = y;
    return y;
}

static inline double un_high_pass_step(un_high_pass *filter, double x) {
    return un_biquad_step(&filter->stages[1], un_biquad_step(&filter->stages[0], x));
}

#endif
