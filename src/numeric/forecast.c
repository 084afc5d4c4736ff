#include "numeric/forecast.h"

#include <string.h>

#include "base/common.h"
#include "kernels/vector.h"
#include "numeric/toeplitz.h"
#include "numeric/window.h"

void un_forecaster_init(un_forecaster *f, un_arena *arena, size_t order, size_t history,
                        un_isa isa) {
    *f = (un_forecaster){.order = order, .history = history, .isa = isa};
    f->samples = un_arena_take(arena, history + order, sizeof(double));
    f->correlation = un_arena_take(arena, order + 1, sizeof(double));
    f->taps = un_arena_take(arena, order, sizeof(double));
    f->work = un_arena_take(arena, 3 * order, sizeof(double));
}

/* The autocorrelation method, whose predictor is always stable. */
static size_t learn(un_forecaster *f, const float *next, ptrdiff_t direction, size_t known) {
    const double white_floor = 1e-9;
    size_t order = un_min(f->order, known / 2);
    for (size_t n = 0; n < known; n++)
        f->samples[n] = un_hann(n, known) * next[-direction * (ptrdiff_t)(n + 1)];
    for (size_t lag = 0; lag <= order; lag++)
        f->correlation[lag] = un_vector_f64(f->isa)->dot(f->samples, f->samples + lag, known - lag);
    f->correlation[0] *= 1 + white_floor;
    return un_toeplitz_solve(f->correlation, f->correlation + 1, order, f->taps, f->work, f->isa);
}

void un_forecast(un_forecaster *f, float *next, ptrdiff_t direction, size_t known, size_t count) {
    size_t order = learn(f, next, direction, un_min(known, f->history));
    double *top = f->samples + f->history, *line = top; /* The newest sample comes first. */
    for (size_t j = 0; j < order; j++) line[j] = next[-direction * (ptrdiff_t)(j + 1)];
    for (size_t n = 0; n < count; n++) {
        if (line == f->samples) line = memmove(top, line, order * sizeof *line);
        double value = un_vector_f64(f->isa)->dot(f->taps, line, order);
        *--line = value;
        next[direction * (ptrdiff_t)n] = (float)value;
    }
}
