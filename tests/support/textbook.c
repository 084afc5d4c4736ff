#include "support/textbook.h"

#include <string.h>

#include "support/check.h"

typedef long double wide;

enum { MOST_ORDER = 32 };

typedef struct {
    const un_filter_options *options;
    const double *primary, *const *references;
    size_t size, order;
    wide *w, *x, *p, *u; /* x holds the taps of the last `order` samples, the newest first. */
} book;

static wide dot(const wide *a, const wide *b, size_t count) {
    wide sum = 0;
    for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
    return sum;
}

/* The taps at sample n. Returns whether that sample exists and is free of gaps. */
static bool read_taps(const book *b, ptrdiff_t n, wide *x) {
    bool whole = n >= 0 && isfinite(b->primary[n]);
    x[b->size - 1] = 1;
    for (uint32_t r = 0; r < b->options->references; r++) {
        for (ptrdiff_t tap = 0; tap < b->options->taps; tap++) {
            double value = n >= tap ? b->references[r][n - tap] : 0;
            whole &= isfinite(value) != 0;
            *x++ = isfinite(value) ? value : 0;
        }
    }
    return whole;
}

static void eliminate(wide a[MOST_ORDER][MOST_ORDER + 1], size_t order) {
    for (size_t i = 0; i < order; i++) {
        for (size_t k = 0; k < order; k++) {
            wide ratio = k == i ? 0 : a[k][i] / a[i][i];
            for (size_t j = 0; j <= order; j++) a[k][j] -= ratio * a[i][j];
        }
    }
}

/* LMS and NLMS are affine projection of order 1. */
static void descend(book *b, ptrdiff_t n) {
    const un_filter_options *o = b->options;
    wide a[MOST_ORDER][MOST_ORDER + 1],
        step = o->method == UN_FILTER_ADALINE ? 2 * o->step : o->step;
    if (o->step_decay > 0) step /= 1 + n / (wide)o->step_decay;
    for (size_t i = 0; i < b->order; i++) {
        wide *x = b->x + i * b->size;
        bool whole = read_taps(b, n - (ptrdiff_t)i, x);
        a[i][b->order] = whole ? b->primary[n - i] - dot(b->w, x, b->size) : 0;
        if (!whole) memset(x, 0, b->size * sizeof *x);
        if (!whole && i == 0) step = 0;
    }
    for (size_t i = 0; i < b->order; i++) {
        for (size_t j = 0; j < b->order; j++)
            a[i][j] = dot(b->x + i * b->size, b->x + j * b->size, b->size);
        a[i][i] = o->method >= UN_FILTER_NLMS ? a[i][i] + o->epsilon : 1;
    }
    eliminate(a, b->order);
    for (size_t k = 0; k < b->size; k++) {
        b->w[k] *= 1 - (wide)o->leakage;
        for (size_t i = 0; i < b->order; i++)
            b->w[k] += step * a[i][b->order] / a[i][i] * b->x[i * b->size + k];
    }
}

static void least_squares(book *b, wide error) {
    size_t size = b->size;
    if (dot(b->x, b->x, size) == 0) return;
    for (size_t i = 0; i < size; i++) b->u[i] = dot(b->p + i * size, b->x, size);
    wide lambda = b->options->forgetting, gain = 1 / (lambda + dot(b->u, b->x, size));
    for (size_t i = 0; i < size; i++) {
        b->w[i] += gain * error * b->u[i];
        for (size_t j = 0; j < size; j++)
            b->p[i * size + j] = (b->p[i * size + j] - b->u[i] * b->u[j] * gain) / lambda;
    }
}

void textbook_filter(const un_filter_options *options, const double *primary,
                     const double *const *references, size_t count, double *cleaned,
                     double *weights) {
    bool rls = options->method == UN_FILTER_RLS;
    size_t size = (size_t)options->taps * options->references +
                  (options->bias || options->method == UN_FILTER_ADALINE);
    book b = {options, primary, references, .size = size,
              .order = options->method == UN_FILTER_APA ? options->order : 1};
    b.w = test_array(size, sizeof(wide)), b.u = test_array(size, sizeof(wide));
    b.x = test_array(size * b.order, sizeof(wide));
    b.p = test_array(rls ? size * size : 0, sizeof(wide));
    for (size_t i = 0; i < size; i++) {
        b.w[i] = weights[i];
        if (rls)
            b.p[i * size + i] = powl(options->forgetting, i % options->taps) / options->epsilon;
    }
    for (ptrdiff_t n = 0; n < (ptrdiff_t)count; n++) {
        bool whole = read_taps(&b, n, b.x);
        wide error = primary[n] - dot(b.w, b.x, size);
        cleaned[n] = (double)error;
        if (rls)
            least_squares(&b, whole ? error : 0);
        else
            descend(&b, n);
    }
    for (size_t i = 0; i < size; i++) weights[i] = (double)b.w[i];
}
