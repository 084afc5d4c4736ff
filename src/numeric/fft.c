#include "numeric/fft.h"

#include <math.h>

#include "base/common.h"

enum { SMALLEST = 32, SIZE_STEP = 8, FAST_STEP = 32 };

bool un_fft_size_is_valid(size_t size) {
    if (size < SMALLEST || size % SIZE_STEP) return false;
    for (size_t factor = 2; factor <= 5; factor++)
        while (size % factor == 0) size /= factor;
    return size == 1;
}

size_t un_fft_size_at_least(size_t size) {
    size = un_round_up(un_max(size, SMALLEST), FAST_STEP);
    while (!un_fft_size_is_valid(size)) size += FAST_STEP;
    return size;
}

/* A size too short or too odd for the widest vectors takes narrower ones. */
static const un_fft_kernels *widest_that_fits(size_t half, size_t element, un_isa isa) {
    for (;; isa = isa == UN_ISA_AVX512 ? UN_ISA_AVX2 : UN_ISA_SSE2) {
        const un_fft_kernels *kernels =
            element == sizeof(float) ? un_fft_f32(isa) : un_fft_f64(isa);
        if (half % kernels->lanes == 0 && half / kernels->lanes >= kernels->lanes) return kernels;
    }
}

static void choose_radices(un_fft_plan *plan) {
    static const uint8_t preferred[] = {8, 4, 5, 3, 2};
    size_t left = plan->rows, passes = 0;
    for (size_t i = 0; i < UN_COUNT(preferred); i++) {
        uint8_t radix = preferred[i];
        /* Two passes of 4 beat one of 8 and one of 2. */
        while (left % radix == 0 && !(radix == 8 && left % 32 == 16)) {
            plan->radices[passes++] = radix;
            left /= radix;
        }
    }
}

typedef struct {
    void *re, *im;
    size_t element, first, stride;
} destination;

static void store(void *array, size_t element, size_t index, double value) {
    if (element == sizeof(float))
        ((float *)array)[index] = (float)value;
    else
        ((double *)array)[index] = value;
}

/* Writes exp(-2 pi j k turns) for k below `count`, as products of a coarse and a fine angle: a
 * sine and a cosine for each would take longer than a long transform does. */
static void write_roots(destination to, size_t count, double turns) {
    enum { FINE = 64 };
    double fine_re[FINE], fine_im[FINE], angle = -2 * UN_PI * turns;
    for (size_t k = 0; k < un_min(count, FINE); k++) {
        fine_re[k] = cos(angle * (double)k);
        fine_im[k] = sin(angle * (double)k);
    }
    for (size_t coarse = 0; coarse < count; coarse += FINE) {
        double re = cos(angle * (double)coarse), im = sin(angle * (double)coarse);
        for (size_t k = 0; k < un_min(count - coarse, FINE); k++) {
            size_t at = to.first + (coarse + k) * to.stride;
            store(to.re, to.element, at, re * fine_re[k] - im * fine_im[k]);
            store(to.im, to.element, at, re * fine_im[k] + im * fine_re[k]);
        }
    }
}

static void write_twiddles(const un_fft_plan *plan, size_t lanes, size_t element) {
    destination to = {plan->pass_twiddles, (char *)plan->pass_twiddles + element, element, 0, 0};
    size_t length = plan->rows, start = 0;
    for (const uint8_t *radix = plan->radices; *radix; length /= *radix++) {
        to.stride = 2 * (size_t)(*radix - 1);
        for (size_t leg = 1; leg < *radix; leg++) {
            to.first = start + 2 * (leg - 1);
            write_roots(to, length / *radix, (double)leg / (double)length);
        }
        start += length / *radix * to.stride;
    }
    to = (destination){plan->lane_twiddles[0], plan->lane_twiddles[1], element, 0, 1};
    for (size_t lane = 1; lane < lanes; lane++) {
        to.first = lane * plan->rows;
        write_roots(to, plan->rows, 2 * (double)lane / (double)plan->size);
    }
    to = (destination){plan->real_twiddles[0], plan->real_twiddles[1], element, 0, 1};
    write_roots(to, plan->size / 4 + lanes, 1 / (double)plan->size);
}

static void init(un_fft *fft, un_arena *arena, size_t size, size_t element, un_isa isa) {
    size_t half = size / 2;
    fft->kernels = widest_that_fits(half, element, isa);
    size_t lanes = fft->kernels->lanes;
    un_fft_plan *plan = &fft->plan;
    *plan = (un_fft_plan){.size = size, .rows = half / lanes};
    choose_radices(plan);
    plan->pass_twiddles = un_arena_take(arena, 2 * plan->rows, element);
    for (int part = 0; part < 2; part++) {
        plan->lane_twiddles[part] = un_arena_take(arena, half, element);
        plan->real_twiddles[part] = un_arena_take(arena, size / 4 + lanes, element);
        plan->work[0][part] = un_arena_take(arena, half + 1, element);
        plan->work[1][part] = un_arena_take(arena, half + 1, element);
    }
    if (arena->base) write_twiddles(plan, lanes, element);
}

void un_fft_init_f32(un_fft *fft, un_arena *arena, size_t size, un_isa isa) {
    init(fft, arena, size, sizeof(float), isa);
}

void un_fft_init_f64(un_fft *fft, un_arena *arena, size_t size, un_isa isa) {
    init(fft, arena, size, sizeof(double), isa);
}

un_fft un_pool_fft_f64(un_pool *pool, size_t size, un_isa isa) {
    un_fft fft;
    un_arena arena = {0};
    un_fft_init_f64(&fft, &arena, size, isa);
    arena = un_pool_arena(pool, &arena);
    un_fft_init_f64(&fft, &arena, size, isa);
    return fft;
}
